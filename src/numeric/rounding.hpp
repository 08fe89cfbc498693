// Rounding one value, in every mode. This is the definition that the SIMD engine matches, and it inlines into
// register-level kernel code. C++17.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilehost::numeric {

enum class Rounding : std::uint8_t {
  kNearestEven,
  kHalfAway,
  kTowardZero,
  kUp,
  kDown,
  kOdd,
  // Away from zero when the first 32 dropped bits are at least a random word. Exact values never change.
  kStochastic,
};

// What becomes of a result that the type cannot hold. NaN stays NaN where the type has one, and is 0 elsewhere.
enum class Overflow : std::uint8_t {
  kNatural,   // Integers saturate. Floats follow IEEE 754, with NaN for infinity if that is all they have.
  kSaturate,  // Everything, infinity included, stops at the largest finite value.
  kWrap,      // Integers keep their low bits, after a float has saturated to int64. Floats as kNatural.
};

struct RoundingRule {
  Rounding mode = Rounding::kNearestEven;
  Overflow overflow = Overflow::kNatural;
  std::uint32_t random = 0;
};

// A number with no format: significand * 2^exponent.
struct Exact {
  enum Kind : std::uint8_t { kFinite, kInfinite, kNaN };

  std::uint64_t significand;  // For a NaN, its payload, left-aligned.
  int exponent;
  bool negative;
  Kind kind = kFinite;

  // floor(log2(magnitude)) of a finite number other than zero.
  constexpr int magnitude_exponent() const { return exponent + 63 - __builtin_clzll(significand); }
};

template <typename T>
constexpr Exact exact(T value) {
  if constexpr (std::is_integral_v<T>) {
    const bool negative = value < T{1} && value != T{0};
    const auto bits = static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
    return {negative ? 0 - bits : bits, 0, negative};
  } else {
    const auto bits = __builtin_bit_cast(std::uint64_t, static_cast<double>(value));
    const bool negative = bits >> 63 != 0;
    const int field = static_cast<int>(bits >> 52 & 0x7ff);
    const std::uint64_t fraction = bits << 12 >> 12;
    if (field == 0x7ff) return {fraction << 12, 0, negative, fraction == 0 ? Exact::kInfinite : Exact::kNaN};
    if (field == 0) return {fraction, -1074, negative};
    return {fraction | std::uint64_t{1} << 52, field - 1075, negative};
  }
}

// Whether a cut-off magnitude goes up by one. `dropped` holds the lost bits, left-aligned.
constexpr bool rounds_away(RoundingRule rule, bool negative, bool odd, std::uint64_t dropped) {
  constexpr std::uint64_t kHalf = std::uint64_t{1} << 63;
  switch (rule.mode) {
    case Rounding::kNearestEven:
      return dropped > kHalf - (odd ? 1 : 0);
    case Rounding::kHalfAway:
      return dropped >= kHalf;
    case Rounding::kTowardZero:
      return false;
    case Rounding::kUp:
      return dropped != 0 && !negative;
    case Rounding::kDown:
      return dropped != 0 && negative;
    case Rounding::kOdd:
      return dropped != 0 && !odd;
    case Rounding::kStochastic:
      return dropped != 0 && dropped >> 32 >= rule.random;
  }
  return false;
}

// The magnitude of a finite value as a whole number of steps of 2^step_exponent, modulo 2^64.
constexpr std::uint64_t round_to_steps(const Exact& value, int step_exponent, RoundingRule rule) {
  const int shift = step_exponent - value.exponent;
  if (shift <= 0) return shift > -64 ? value.significand << -shift : 0;
  const std::uint64_t kept = shift < 64 ? value.significand >> shift : 0;
  std::uint64_t dropped = value.significand != 0 ? 1 : 0;
  if (shift <= 64) {
    dropped = value.significand << (64 - shift);
  } else if (shift < 128) {
    dropped |= value.significand >> (shift - 64);
  }
  return kept + (rounds_away(rule, value.negative, (kept & 1) != 0, dropped) ? 1 : 0);
}

// Whether a finite value beyond a float format's range becomes infinite.
constexpr bool overflows_to_infinity(RoundingRule rule, bool negative) {
  const Rounding inward = negative ? Rounding::kUp : Rounding::kDown;
  return rule.overflow != Overflow::kSaturate && rule.mode != Rounding::kTowardZero && rule.mode != Rounding::kOdd &&
         rule.mode != inward;
}

template <typename Integer>
constexpr Integer round_to_integer(const Exact& value, RoundingRule rule = {}) {
  constexpr bool kSigned = std::is_signed_v<Integer>;
  constexpr std::uint64_t kMax = ~std::uint64_t{0} >> (64 - 8 * sizeof(Integer) + (kSigned ? 1 : 0));
  if (value.kind == Exact::kNaN) return 0;
  const int top = value.kind == Exact::kInfinite ? 64 : value.significand == 0 ? 0 : value.magnitude_exponent();
  std::uint64_t magnitude = top > 63 ? ~std::uint64_t{0} : round_to_steps(value, 0, rule);
  std::uint64_t limit = !value.negative ? kMax : kSigned ? kMax + 1 : 0;
  if (rule.overflow == Overflow::kWrap) {
    const bool from_float = value.kind == Exact::kInfinite || value.exponent != 0;
    limit = from_float ? (std::uint64_t{1} << 63) - (value.negative ? 0 : 1) : magnitude;
  }
  if (magnitude > limit) magnitude = limit;
  return static_cast<Integer>(value.negative ? 0 - magnitude : magnitude);
}

}  // namespace tilehost::numeric
