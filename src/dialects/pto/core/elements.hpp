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
  static constexpr auto kDType = tilehost::numeric::DType::kI4x2;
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

template <typename T>
constexpr DType dtype_of() {
  return numeric::dtype_of<T>;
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
