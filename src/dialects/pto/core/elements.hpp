// Element types, and their run-time names.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/dialects/ascend/cce_types.hpp"
#include "tilehost/dialects/pto/core/chip.hpp"
#include "tilehost/numeric/dtype.hpp"

namespace pto {

// In a tile, each byte holds two of these.
struct int4b_t {
  std::uint8_t storage;

  int4b_t() = default;
  constexpr explicit int4b_t(std::int32_t value) : storage(value & 15) {}
  constexpr operator std::int8_t() const { return static_cast<std::int8_t>(((storage & 15) ^ 8) - 8); }
};

}  // namespace pto

namespace tilehost::pto {

using numeric::DType;

template <typename T, typename... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

// A type with no arithmetic of its own is plain bits.
template <typename T>
constexpr DType dtype_of() {
  if (kIsOneOf<T, float>) return DType::kF32;
  if (kIsOneOf<T, half>) return DType::kF16;
  if (kIsOneOf<T, bfloat16_t>) return DType::kBF16;
  if (kIsOneOf<T, float8_e4m3_t>) return DType::kF8E4M3;
  if (kIsOneOf<T, float8_e5m2_t>) return DType::kF8E5M2;
  if (kIsOneOf<T, float8_e8m0_t>) return DType::kF8E8M0;
  if (kIsOneOf<T, hifloat8_t>) return DType::kHiF8;
  if (kIsOneOf<T, float4_e2m1x2_t>) return DType::kF4E2M1x2;
  if (kIsOneOf<T, float4_e1m2x2_t>) return DType::kF4E1M2x2;
  if (kIsOneOf<T, int4b_t>) return DType::kI4x2;
  if (std::is_integral_v<T> && std::is_signed_v<T>) {
    return sizeof(T) == 1 ? DType::kI8 : sizeof(T) == 2 ? DType::kI16 : sizeof(T) == 4 ? DType::kI32 : DType::kI64;
  }
  return numeric::bits_of_size(sizeof(T));
}

// A scalar travels to the library as its bits, zero-extended.
template <typename T>
constexpr std::uint64_t bits_of(T value) {
  if constexpr (sizeof(T) == 1)
    return __builtin_bit_cast(std::uint8_t, value);
  else if constexpr (sizeof(T) == 2)
    return __builtin_bit_cast(std::uint16_t, value);
  else if constexpr (sizeof(T) == 4)
    return __builtin_bit_cast(std::uint32_t, value);
  else
    return __builtin_bit_cast(std::uint64_t, value);
}

template <typename T>
constexpr T from_bits(std::uint64_t bits) {
  if constexpr (sizeof(T) == 1)
    return __builtin_bit_cast(T, static_cast<std::uint8_t>(bits));
  else if constexpr (sizeof(T) == 2)
    return __builtin_bit_cast(T, static_cast<std::uint16_t>(bits));
  else if constexpr (sizeof(T) == 4)
    return __builtin_bit_cast(T, static_cast<std::uint32_t>(bits));
  else
    return __builtin_bit_cast(T, bits);
}

}  // namespace tilehost::pto
