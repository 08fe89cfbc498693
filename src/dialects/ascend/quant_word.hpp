// The 64-bit word that holds one channel's quantization parameters.
#pragma once

#include <bit>
#include <cstdint>

namespace tilehost::ascend {

struct QuantWord {
  std::uint64_t bits;

  static QuantWord of(float scale, std::int32_t offset, bool is_signed) {
    return {std::bit_cast<std::uint32_t>(scale) | static_cast<std::uint64_t>(offset & 0x1ff) << 37 |
            static_cast<std::uint64_t>(is_signed) << 46};
  }

  // Only ten bits of its fraction count.
  float scale() const { return std::bit_cast<float>(static_cast<std::uint32_t>(bits) & 0xffffe000); }
  std::int32_t shift() const { return static_cast<std::int32_t>(bits >> 32 & 15) + 1; }
  bool asks_for_shift() const { return (bits >> 36 & 1) != 0; }
  std::int32_t offset() const { return static_cast<std::int32_t>(bits >> 14) >> 23; }
  bool is_signed() const { return (bits >> 46 & 1) != 0; }
};

}  // namespace tilehost::ascend
