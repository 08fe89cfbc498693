// Element types as the dialects' templates handle them. C++17.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/numeric/dtype.hpp"

namespace tilehost::ascend {

// In memory, each byte holds two of these.
struct Int4 {
  static constexpr auto kDType = numeric::DType::kI4x2;
  std::uint8_t storage;

  Int4() = default;
  constexpr explicit Int4(std::int32_t value) : storage(value & 15) {}
  constexpr operator std::int8_t() const { return static_cast<std::int8_t>(((storage & 15) ^ 8) - 8); }
};

template <typename T, typename... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                                     std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

// A scalar travels to the library as its bits, zero-extended.
template <typename T>
constexpr std::uint64_t bits_of(T value) {
  return __builtin_bit_cast(BitsOf<T>, value);
}

template <typename T>
constexpr T from_bits(std::uint64_t bits) {
  return __builtin_bit_cast(T, static_cast<BitsOf<T>>(bits));
}

}  // namespace tilehost::ascend
