// Value types for the element formats that C++ lacks, and the DType of any element type. C++17.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/numeric/dtype.hpp"
#include "tilehost/numeric/formats.hpp"
#include "tilehost/numeric/rounding.hpp"

namespace tilehost::numeric {

// A storage format, like __fp16: arithmetic on it is done in float, and storing rounds to nearest even.
template <DType kType>
struct SmallFloat {
  static constexpr DType kDType = kType;
  using Bits = std::conditional_t<size_of(kType) == 1, std::uint8_t, std::uint16_t>;

  Bits bits;

  SmallFloat() = default;
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  constexpr SmallFloat(T value) : bits(static_cast<Bits>(nearest(value))) {}
  template <DType kOther>
  constexpr SmallFloat(const SmallFloat<kOther>& other) : SmallFloat(static_cast<float>(other)) {}

  // Templates, so that the type stays trivial.
  template <DType kOther>
  SmallFloat(const volatile SmallFloat<kOther>& other) : SmallFloat(SmallFloat<kOther>::from_bits(other.bits)) {}
  template <typename T, std::enable_if_t<std::is_volatile_v<T>, int> = 0>
  SmallFloat& operator=(T& other) {
    return *this = SmallFloat(other);
  }
  template <typename = void>
  void operator=(const SmallFloat& other) volatile {
    bits = other.bits;
  }

  static constexpr SmallFloat from_bits(Bits pattern) { return __builtin_bit_cast(SmallFloat, pattern); }

  [[gnu::always_inline]] constexpr operator float() const {
    if constexpr (kRegular) {
      return decode(format_of(kType), bits);
    } else {
      return decode(kType, bits);
    }
  }

  constexpr SmallFloat operator-() const { return -static_cast<float>(*this); }
  constexpr SmallFloat& operator+=(float other) { return *this = *this + other; }
  constexpr SmallFloat& operator-=(float other) { return *this = *this - other; }
  constexpr SmallFloat& operator*=(float other) { return *this = *this * other; }
  constexpr SmallFloat& operator/=(float other) { return *this = *this / other; }

 private:
  static constexpr bool kRegular = kType != DType::kHiF8 && kType != DType::kF8E8M0;

  template <typename T>
  [[gnu::flatten]] static constexpr std::uint32_t nearest(T value) {
    if constexpr (std::is_enum_v<T>) {
      return nearest(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (kRegular && (std::is_same_v<T, float> || (std::is_integral_v<T> && kType != DType::kBF16))) {
      // An integer that float cannot hold overflows these formats anyway.
      return encode_nearest(format_of(kType), static_cast<float>(value));
    } else if constexpr (kRegular && std::is_integral_v<T> && sizeof(T) <= 4) {
      // Where float would round, the low byte only matters if it is not 0. That much fits in the bit above it.
      const auto word = +value;
      const decltype(word) odd = (word | ((word & 0xff) + 0xff)) & ~0xff;
      const bool is_exact = (word < 0 ? ~word : word) < 1 << 24;
      return encode_nearest(format_of(kType), static_cast<float>(is_exact ? word : odd));
    } else {
      return encode(kType, exact(value));
    }
  }
};

using Half = SmallFloat<DType::kF16>;
using BFloat16 = SmallFloat<DType::kBF16>;
using Float8E4M3 = SmallFloat<DType::kF8E4M3>;
using Float8E5M2 = SmallFloat<DType::kF8E5M2>;
using Float8E8M0 = SmallFloat<DType::kF8E8M0>;
using HiFloat8 = SmallFloat<DType::kHiF8>;

// For a loop over lanes: the compiler does not vectorize a copy of a class.
template <typename T>
[[gnu::always_inline]] constexpr void put(T& lane, T value) {
  lane = value;
}
template <DType kType>
[[gnu::always_inline]] constexpr void put(SmallFloat<kType>& lane, SmallFloat<kType> value) {
  lane.bits = value.bits;
}

// Two 4-bit values, the first in the low nibble. It converts to and from integers as the byte that it is.
template <DType kType>
struct PackedPair {
  static constexpr DType kDType = kType;

  std::uint8_t bits;

  PackedPair() = default;
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr PackedPair(T byte) : bits(static_cast<std::uint8_t>(byte)) {}

  static constexpr PackedPair from_bits(std::uint8_t pattern) { return pattern; }
  constexpr operator std::uint8_t() const { return bits; }

  constexpr float operator[](int half) const {
    const int code = bits >> (4 * half) & 0xf;
    return kType == DType::kI4x2 ? static_cast<float>((code ^ 8) - 8) : decode(kType, code);
  }
};

using Int4x2 = PackedPair<DType::kI4x2>;
using Float4E2M1x2 = PackedPair<DType::kF4E2M1x2>;
using Float4E1M2x2 = PackedPair<DType::kF4E1M2x2>;

template <typename T>
constexpr DType find_dtype() {
  if constexpr (std::is_class_v<T>) {
    return T::kDType;
  } else if constexpr (std::is_same_v<T, float>) {
    return DType::kF32;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "an accelerator has no such element type");
    if (!std::is_signed_v<T>) return bits_of_size(sizeof(T));
    return sizeof(T) == 1 ? DType::kI8 : sizeof(T) == 2 ? DType::kI16 : sizeof(T) == 4 ? DType::kI32 : DType::kI64;
  }
}

// A dialect's own element class joins in with a `static constexpr DType kDType`.
template <typename T>
inline constexpr DType dtype_of = find_dtype<std::remove_cv_t<T>>();

}  // namespace tilehost::numeric
