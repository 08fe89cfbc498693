// The bit patterns of the float formats: encoding one value in any rounding mode, and decoding it. C++17.
#pragma once

#include <cstdint>

#include "tilehost/numeric/dtype.hpp"
#include "tilehost/numeric/rounding.hpp"

namespace tilehost::numeric {

// Sign, biased exponent and mantissa, with subnormals. The three codes leave out the sign.
struct FloatFormat {
  int bits;
  int mantissa_bits;
  int bias;
  std::uint32_t largest;
  std::uint32_t infinity;  // What stands in for it, where there is none.
  std::uint32_t nan;       // 0 where there is none.

  constexpr std::uint32_t sign() const { return std::uint32_t{1} << (bits - 1); }
  constexpr int min_exponent() const { return 1 - bias; }
  // Whether the top exponent is kept for infinity and for NaNs with a payload.
  constexpr bool is_ieee() const { return nan > infinity; }
};

// For a packed pair, the format of each half. HiF8 and E8M0 are not of this kind.
constexpr FloatFormat format_of(DType type) {
  switch (type) {
    case DType::kF8E4M3:
      return {8, 3, 7, 0x7e, 0x7f, 0x7f};
    case DType::kF8E5M2:
      return {8, 2, 15, 0x7b, 0x7c, 0x7e};
    case DType::kF4E2M1x2:
      return {4, 1, 1, 7, 7, 0};
    case DType::kF4E1M2x2:
      return {4, 2, 1, 7, 7, 0};
    case DType::kF16:
      return {16, 10, 15, 0x7bff, 0x7c00, 0x7e00};
    case DType::kBF16:
      return {16, 7, 127, 0x7f7f, 0x7f80, 0x7fc0};
    default:
      return {32, 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000};
  }
}

constexpr std::uint32_t bits_of(float value) { return __builtin_bit_cast(std::uint32_t, value); }
constexpr float float_of(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

// For exponents from -126 to 127.
constexpr float power_of_two(int exponent) { return float_of(static_cast<std::uint32_t>(exponent + 127) << 23); }

constexpr std::uint32_t encode(const FloatFormat& format, const Exact& value, RoundingRule rule = {}) {
  const std::uint32_t sign = value.negative ? format.sign() : 0;
  if (value.kind == Exact::kNaN) {
    if (format.nan == 0) return 0;
    const auto payload = static_cast<std::uint32_t>(value.significand >> (64 - format.mantissa_bits));
    return sign | format.nan | (format.bits > 8 ? payload : 0);
  }
  if (value.kind == Exact::kInfinite) {
    return sign | (rule.overflow == Overflow::kSaturate ? format.largest : format.infinity);
  }
  if (value.significand == 0) return sign;
  const int above_min = value.magnitude_exponent() - format.min_exponent();
  const int binade = above_min > 0 ? above_min : 0;
  const std::uint64_t code = (static_cast<std::uint64_t>(binade) << format.mantissa_bits) +
                             round_to_steps(value, binade + format.min_exponent() - format.mantissa_bits, rule);
  if (code <= format.largest) return sign | static_cast<std::uint32_t>(code);
  return sign | (overflows_to_infinity(rule, value.negative) ? format.infinity : format.largest);
}

// Rounds to nearest even at bit `place`, and leaves anything below it.
constexpr std::uint32_t rounded_at(int place, std::uint32_t bits) {
  return bits + (1U << (place - 1)) - 1 + (bits >> place & 1);
}

// The same as encode() with the default rule, in a few operations.
constexpr std::uint32_t encode_nearest(const FloatFormat& format, float value) {
  const int shift = 23 - format.mantissa_bits;
  const std::uint32_t magnitude = bits_of(value) & 0x7fffffff;
  if (format.bias == 127) {
    // With f32's own exponent, a carry out of the mantissa is the whole of overflow.
    return (__builtin_isnan(value) ? bits_of(value) | format.nan << shift : rounded_at(shift, bits_of(value))) >> shift;
  }
  // A loop over lanes computes every branch, so limits take their place: one of the two terms is the least normal code.
  const std::uint32_t least = bits_of(power_of_two(format.min_exponent()));
  const std::uint32_t rebiased =
      (magnitude > least ? magnitude : least) - (static_cast<std::uint32_t>(127 - format.bias) << 23);
  // Next to this number, floats are one subnormal step apart, so the addition does the rounding.
  const float anchor = power_of_two(format.min_exponent() + shift);
  const std::uint32_t subnormal = bits_of(float_of(magnitude < least ? magnitude : least) + anchor) - bits_of(anchor);
  const std::uint32_t code = (rounded_at(shift, rebiased) >> shift) + subnormal - (1U << format.mantissa_bits);
  const std::uint32_t sign = bits_of(value) >> (32 - format.bits) & format.sign();
  const std::uint32_t number = code < format.infinity ? code : format.infinity;
  if (format.nan == 0) return magnitude > 0x7f800000 ? 0 : sign | number;
  const std::uint32_t nan = format.nan | (format.bits > 8 ? (magnitude & 0x7fffff) >> shift : 0);
  return sign | (format.nan != format.infinity && magnitude > 0x7f800000 ? nan : number);
}

constexpr float decode(const FloatFormat& format, std::uint32_t code) {
  if (format.bias == 127) return float_of(code << (32 - format.bits));
  const std::uint32_t sign = (code & format.sign()) << (32 - format.bits);
  const std::uint32_t magnitude = code & (format.sign() - 1);
  const std::uint32_t aligned = magnitude << (23 - format.mantissa_bits);
  const float step = power_of_two(format.min_exponent() - format.mantissa_bits);
  const std::uint32_t number = magnitude >> format.mantissa_bits == 0
                                   ? bits_of(static_cast<float>(static_cast<std::int32_t>(magnitude)) * step)
                                   : aligned + (static_cast<std::uint32_t>(127 - format.bias) << 23);
  const std::uint32_t special =
      !format.is_ieee() ? 0x7fc00000 : aligned | (magnitude == format.infinity ? 0x7f800000 : 0x7fc00000);
  return float_of(sign | (magnitude > format.largest ? special : number));
}

// HiF8 tapers: a prefix says how wide the exponent is, and the mantissa gets what is left. It has one zero and one NaN.
namespace hif8 {

inline constexpr int kMinExponent = -22;
inline constexpr std::uint32_t kLargest = 0x6e;
inline constexpr std::uint32_t kInfinity = 0x6f;
inline constexpr std::uint32_t kNaN = 0x80;

constexpr int mantissa_bits(int exponent) {
  const int distance = exponent < 0 ? -exponent : exponent;
  return distance < 4 ? 3 : distance < 8 ? 2 : distance < 16 ? 1 : 0;
}

// The code of 2^exponent, for exponents from -22 to 15.
constexpr int first_code(int exponent) {
  if (exponent < -15) return exponent + 23;
  const int distance = exponent < 0 ? -exponent : exponent;
  if (distance < 2) return exponent == 0 ? 0x08 : exponent > 0 ? 0x10 : 0x18;
  const int prefix = distance < 4 ? 0x20 : distance < 8 ? 0x40 : 0x60;
  return prefix | (exponent < 0 ? 0x10 : 0) | (distance << mantissa_bits(exponent) & 0x0f);
}

constexpr std::uint32_t encode(const Exact& value, RoundingRule rule = {}) {
  const std::uint32_t sign = value.negative ? 0x80 : 0;
  if (value.kind == Exact::kNaN) return kNaN;
  if (value.kind == Exact::kInfinite) return sign | (rule.overflow == Overflow::kSaturate ? kLargest : kInfinity);
  if (value.significand == 0) return 0;
  int exponent = value.magnitude_exponent() < kMinExponent ? kMinExponent : value.magnitude_exponent();
  const int width = mantissa_bits(exponent);
  const auto steps = static_cast<std::uint32_t>(round_to_steps(value, exponent - width, rule));
  if (steps == 0) return 0;
  const std::uint32_t mantissa = steps & ((1U << width) - 1);
  if (steps >> width == 2) ++exponent;
  if (exponent > 15 || (exponent == 15 && mantissa != 0)) {
    return sign | (overflows_to_infinity(rule, value.negative) ? kInfinity : kLargest);
  }
  return sign | (static_cast<std::uint32_t>(first_code(exponent)) + mantissa);
}

constexpr float decode(std::uint32_t code) {
  const std::uint32_t sign = (code & 0x80) << 24;
  const int magnitude = static_cast<int>(code & 0x7f);
  if (magnitude == 0) return float_of(sign == 0 ? 0 : 0x7fc00000);
  if (magnitude == kInfinity) return float_of(sign | 0x7f800000);
  if (magnitude < 0x08) return float_of(sign | bits_of(power_of_two(magnitude - 23)));
  const int width = magnitude < 0x40 ? 3 : magnitude < 0x60 ? 2 : 1;
  int exponent = magnitude < 0x10 ? 0 : magnitude < 0x18 ? 1 : -1;
  if (magnitude >= 0x20) exponent = ((magnitude & 0x0f) | 0x10) >> width;
  if (magnitude >= 0x20 && (magnitude & 0x10) != 0) exponent = -exponent;
  return float_of(sign | bits_of(power_of_two(exponent)) | (code << (23 - width) & 0x7fffff));
}

}  // namespace hif8

// The MX scale: a power of two from 2^-127 to 2^127, or NaN. Encoding ignores the sign, and stops at 2^-127.
namespace e8m0 {

inline constexpr std::uint32_t kLargest = 0xfe;
inline constexpr std::uint32_t kNaN = 0xff;

constexpr std::uint32_t encode(const Exact& value, RoundingRule rule = {}) {
  if (value.kind == Exact::kNaN) return kNaN;
  if (value.kind == Exact::kInfinite) return rule.overflow == Overflow::kSaturate ? kLargest : kNaN;
  if (value.significand == 0 || value.magnitude_exponent() < -127) return 0;
  const int exponent = value.magnitude_exponent();
  const auto code = static_cast<std::uint32_t>(exponent + 126 + round_to_steps(value, exponent, rule));
  return code <= kLargest ? code : overflows_to_infinity(rule, value.negative) ? kNaN : kLargest;
}

constexpr float decode(std::uint32_t code) {
  return float_of(code == 0 ? 0x00400000 : code == kNaN ? 0x7fc00000 : code << 23);
}

}  // namespace e8m0

// For any float type; for a packed pair, one half.
constexpr std::uint32_t encode(DType type, const Exact& value, RoundingRule rule = {}) {
  if (type == DType::kHiF8) return hif8::encode(value, rule);
  return type == DType::kF8E8M0 ? e8m0::encode(value, rule) : encode(format_of(type), value, rule);
}

constexpr float decode(DType type, std::uint32_t code) {
  if (type == DType::kHiF8) return hif8::decode(code);
  return type == DType::kF8E8M0 ? e8m0::decode(code) : decode(format_of(type), code);
}

constexpr float largest_finite(DType type) {
  return decode(type, type == DType::kHiF8     ? hif8::kLargest
                      : type == DType::kF8E8M0 ? e8m0::kLargest
                                               : format_of(type).largest);
}

}  // namespace tilehost::numeric
