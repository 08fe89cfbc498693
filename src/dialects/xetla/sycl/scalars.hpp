// SYCL's number formats and scalar functions.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/numeric/floats.hpp"

namespace tilehost::xetla {

// An f32 whose fraction is rounded to 10 bits, to nearest even.
class TensorFloat {
 public:
  static constexpr numeric::DType kDType = numeric::DType::kF32;

  TensorFloat() = default;
  template <typename T>
  requires std::is_convertible_v<T, float>
  constexpr TensorFloat(T value) : value_(shorten(static_cast<float>(value))) {}

  constexpr operator float() const { return value_; }
  template <numeric::DType kType>
  constexpr operator numeric::SmallFloat<kType>() const {
    return value_;
  }

 private:
  static constexpr float shorten(float value) {
    constexpr std::uint32_t kDropped = (1 << 13) - 1;
    const auto bits = __builtin_bit_cast(std::uint32_t, value);
    const std::uint32_t rounded = __builtin_isnan(value) ? bits | 1 << 22 : bits + kDropped / 2 + (bits >> 13 & 1);
    return __builtin_bit_cast(float, rounded & ~kDropped);
  }

  float value_;
};

}  // namespace tilehost::xetla

namespace sycl {

using half = tilehost::numeric::Half;

namespace ext::oneapi {
using bfloat16 = tilehost::numeric::BFloat16;
}  // namespace ext::oneapi

namespace ext::intel::experimental::esimd {
using tfloat32 = tilehost::xetla::TensorFloat;
}  // namespace ext::intel::experimental::esimd

// Deduced in two steps, so that std::max and std::min win where a program has both in scope.
template <typename T, typename U>
constexpr T max(T a, U b) requires std::is_same_v<T, U> {
  return a < b ? b : a;
}
template <typename T, typename U>
constexpr T min(T a, U b) requires std::is_same_v<T, U> {
  return b < a ? b : a;
}

}  // namespace sycl
