// The value that fills a tile outside its valid region.
#pragma once

#include "tilehost/dialects/pto/core/elements.hpp"
#include "tilehost/dialects/pto/core/enums.hpp"

namespace pto {

constexpr bool isCustomPadValue(PadValue pad) { return pad >= PadValue::CustomBase; }
constexpr std::uint32_t getCustomPadBits(PadValue pad) { return static_cast<std::uint32_t>(pad); }

template <typename T>
constexpr PadValue PadValueCustom(T value) {
  static_assert(sizeof(T) <= 4, "PadValueCustom: the value must have the tile's element type, of at most 4 bytes");
  return static_cast<PadValue>(static_cast<std::uint64_t>(PadValue::CustomBase) | detail::bits_of(value));
}
constexpr PadValue PadValueCustom16(std::uint16_t bits) { return PadValueCustom(bits); }

template <auto Value>
inline constexpr PadValue PadCustom =
    PadValueCustom(static_cast<std::conditional_t<std::is_integral_v<decltype(Value)>, std::uint32_t, float>>(Value));

}  // namespace pto

namespace tilehost::pto {

// One element's bits. The 64-bit and 4-bit types have no extremes, and pad with zero.
constexpr std::uint32_t pad_bits(DType type, PadValue pad) {
  const int size = numeric::size_of(type);
  const std::uint32_t ones = size >= 4 ? ~0U : (1U << 8 * size) - 1;
  if (isCustomPadValue(pad)) return getCustomPadBits(pad) & ones;
  if (pad == PadValue::Null || pad == PadValue::Zero || size == 8 || numeric::is_packed_pair(type)) return 0;
  const bool max = pad == PadValue::Max;
  const std::uint32_t sign = ones / 2 + 1;
  if (numeric::is_unsigned(type)) return max ? ones : 0;
  if (numeric::is_integer(type)) return max ? sign - 1 : sign;
  if (type == DType::kF8E8M0) return max ? 0xfe : 0;
  const std::uint32_t largest = type == DType::kF32      ? 0x7f800000
                                : type == DType::kF16    ? 0x7c00
                                : type == DType::kBF16   ? 0x7f80
                                : type == DType::kF8E5M2 ? 0x7c
                                : type == DType::kF8E4M3 ? 0x7e
                                                         : 0x6f;
  return max ? largest : largest | sign;
}

}  // namespace tilehost::pto

namespace pto {

template <typename T, PadValue Pad>
struct PadValueMap {
  static constexpr std::uint32_t value = detail::pad_bits(detail::dtype_of<T>(), Pad);
};

template <typename TileData>
constexpr std::uint32_t GetPadValue() {
  return PadValueMap<typename TileData::DType, TileData::PadVal>::value;
}

}  // namespace pto
