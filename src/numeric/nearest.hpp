// Conversions to integers that vectorize, for lane loops that inline into a kernel. They agree with rounding.hpp.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "tilehost/numeric/formats.hpp"
#include "tilehost/numeric/host_register.hpp"

namespace tilehost::numeric {

// What a conversion to T gives: no narrower than its input, or the compiler would shuffle lanes to fewer bits at once.
template <typename T>
using AtLeastWord = std::conditional_t<sizeof(T) < 4, std::int32_t, T>;

// For a number, or a register of them. std::clamp would make the compiler branch.
template <typename T>
[[gnu::always_inline]] inline T within(T value, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  const T raised = value > low ? value : low;
  return raised < high ? raised : high;
}

#ifdef __AVX__
// Against constants, GCC makes a comparison and a blend of each step.
[[gnu::always_inline]] inline HostFloats within(HostFloats value, HostFloats low, HostFloats high) {
  __asm__("vmaxps{ %2, %1, %0| %0, %1, %2}" : "=v"(value) : "v"(value), "vm"(low));
  __asm__("vminps{ %2, %1, %0| %0, %1, %2}" : "=v"(value) : "v"(value), "vm"(high));
  return value;
}
#endif

template <typename T, typename Wide>
[[gnu::always_inline]] inline Wide clamp_to(Wide value) {
  constexpr auto kHigh = static_cast<Wide>((std::int64_t{1} << (8 * sizeof(T) - std::is_signed_v<T>)) - 1);
  return within(value, std::is_signed_v<T> && std::is_signed_v<Wide> ? -kHigh - 1 : 0, kHigh);
}

// A float, or a register of them, whose low bits are its `nearest_integer` for a T of up to 16. A loop over single
// floats would branch for each choice, and vectorize badly.
template <typename T, typename Floats>
[[gnu::always_inline]] inline Floats anchored(Floats value) {
  constexpr float kAnchor = 3 << 22;  // Near it, floats are 1 apart.
  const Floats zero = {};
  const Floats number = value == value ? value : zero;  // NOLINT(misc-redundant-expression)
  return within(number, zero + std::numeric_limits<T>::min(), zero + std::numeric_limits<T>::max()) + kAnchor;
}

// The same for `kLanes` floats that fill registers.
template <typename T, int kLanes>
[[gnu::always_inline]] inline void quantize_registers(void* words, const void* floats) {
  using Words [[gnu::vector_size(kHostRegisterBytes)]] = std::uint32_t;
  map_registers<HostFloats, kLanes>(
      words, floats,
      [](auto lanes) __attribute__((always_inline)) { return __builtin_bit_cast(Words, anchored<T>(lanes)); });
}

// To nearest even, for up to 32 bits. It saturates, and NaN becomes 0.
template <typename T>
[[gnu::always_inline]] inline AtLeastWord<T> nearest_integer(float value) {
  if constexpr (sizeof(T) < 4) {
    return static_cast<T>(bits_of(anchored<T>(value)));
  } else {
    // Adding 0 makes a zero positive. GCC 12 would keep its sign through a conversion back to float.
    const float whole = __builtin_rintf(__builtin_isnan(value) ? 0.0F : value) + 0.0F;
    constexpr T kHigh = ~0U >> std::is_signed_v<T>;
    constexpr auto kLimit = static_cast<float>(std::int64_t{kHigh} + 1);
    constexpr float kLow = std::is_signed_v<T> ? -kLimit : 0;
    return whole >= kLimit ? kHigh : static_cast<T>(whole < kLow ? kLow : whole);
  }
}

enum class ShiftRounding : std::uint8_t { kNearestEven, kHalfUp, kDown, kUp, kTowardZero };

// An integer times 2^exponent, rounded and saturated. Both types have up to 32 bits, and T has From's sign if it
// has 32.
template <typename T, typename From>
[[gnu::always_inline]] inline AtLeastWord<T> scaled_integer(From value, int exponent, ShiftRounding rounding) {
  using Word = decltype(+value);
  constexpr bool kSigned = std::is_signed_v<Word>;
  const int up = within(exponent, 0, 31);
  const Word shifted = static_cast<Word>(static_cast<std::uint32_t>(value) << up);
  const Word limit = kSigned ? (value >> 31) ^ std::numeric_limits<Word>::max() : -Word{value != 0};
  const Word raised = (shifted >> up == value) & (kSigned || exponent < 32) ? shifted : limit;

  const int down = within(-1 - exponent, 0, 31);
  const Word halves = value >> down & -Word{kSigned || exponent >= -32};
  const Word has_rest = halves << down != value;
  const Word goes_up = rounding == ShiftRounding::kNearestEven ? halves & (has_rest | halves >> 1)
                       : rounding == ShiftRounding::kHalfUp    ? halves
                       : rounding == ShiftRounding::kUp        ? halves | has_rest
                       : rounding == ShiftRounding::kDown      ? 0
                                                               : (halves | has_rest) & Word{value < 0};
  const Word result = exponent < 0 ? (halves >> 1) + (goes_up & 1) : raised;
  if constexpr (sizeof(T) < 4) return static_cast<std::int32_t>(clamp_to<T>(result));
  return static_cast<AtLeastWord<T>>(result);
}

}  // namespace tilehost::numeric
