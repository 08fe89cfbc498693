// Arithmetic on sizes, and on packed words. C++17.
#pragma once

#include <cstdint>

namespace tilehost::numeric {

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t step) { return (value + step - 1) / step; }

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) { return divide_up(value, step) * step; }

// `count` is below 32.
constexpr std::int32_t bit_field(std::uint64_t word, int first, int count) {
  return static_cast<std::int32_t>(word >> first & ((1U << count) - 1));
}

}  // namespace tilehost::numeric
