// Element types as the dialects' templates handle them. C++17.
#pragma once

#include <cstdint>

#include "tilehost/numeric/dtype.hpp"
#include "tilehost/numeric/traits.hpp"

namespace tilehost::ascend {

// In memory, each byte holds two of these.
struct Int4 {
  static constexpr auto kDType = numeric::DType::kI4x2;
  std::uint8_t storage;

  Int4() = default;
  constexpr explicit Int4(std::int32_t value) : storage(value & 15) {}
  constexpr operator std::int8_t() const { return static_cast<std::int8_t>(((storage & 15) ^ 8) - 8); }
};

using numeric::kIsOneOf;

template <typename T>
using BitsOf = numeric::Unsigned<sizeof(T)>;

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
