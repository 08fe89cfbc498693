// Plain scalar definitions of the element-wise operations and reductions, on bit patterns, sharing no code with them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include "tilehost/engine/map/op.hpp"
#include "tilehost/numeric/dtype.hpp"

namespace tilehost::definition {

using engine::Comparison;
using engine::MapOp;
using engine::Reduction;
using numeric::DType;
using Bits = std::uint64_t;
using Wide = __int128_t;

inline constexpr DType kTypes[] = {DType::kF32, DType::kF16, DType::kBF16, DType::kI8,  DType::kU8, DType::kI16,
                                   DType::kU16, DType::kI32, DType::kU32,  DType::kI64, DType::kU64};

inline int width(DType type) { return 8 * numeric::size_of(type); }
inline Bits sign_bit(DType type) { return Bits{1} << (width(type) - 1); }
inline Bits wrap(DType type, Wide value) { return static_cast<Bits>(value) & (2 * sign_bit(type) - 1); }
inline Wide integer(DType type, Bits bits) {
  return !numeric::is_unsigned(type) && bits >= sign_bit(type) ? Wide{bits} - 2 * Wide{sign_bit(type)} : Wide{bits};
}

inline int fraction_bits(DType type) { return type == DType::kF32 ? 23 : type == DType::kF16 ? 10 : 7; }
inline int least_exponent(DType type) { return type == DType::kF16 ? -14 : -126; }
inline Bits infinity(DType type) { return sign_bit(type) - (Bits{1} << fraction_bits(type)); }

inline double real(DType type, Bits bits) {
  const Bits size = bits & ~sign_bit(type);
  const int field = std::max(static_cast<int>(size >> fraction_bits(type)), 1) - 1;
  const auto digits = static_cast<double>(size - (Bits(field) << fraction_bits(type)));
  double value = std::ldexp(digits, field + least_exponent(type) - fraction_bits(type));
  if (size >= infinity(type)) value = size == infinity(type) ? INFINITY : NAN;
  return size == bits ? value : -value;
}

inline int exponent(DType type, double value) { return std::max(std::ilogb(value), least_exponent(type)); }

// To nearest even; a NaN becomes the positive quiet one.
inline Bits rounded(DType type, double value) {
  if (std::isnan(value)) return infinity(type) | Bits{1} << (fraction_bits(type) - 1);
  const Bits sign = std::signbit(value) ? sign_bit(type) : 0;
  if (std::isinf(value)) return sign | infinity(type);
  const int power = exponent(type, value);
  const auto digits = static_cast<Bits>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits(type) - power)));
  return sign | std::min((Bits(power - least_exponent(type)) << fraction_bits(type)) + digits, infinity(type));
}

inline Bits number(DType type, double value) {
  return numeric::is_integer(type) ? wrap(type, static_cast<Wide>(value)) : rounded(type, value);
}

inline double largest(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

// Exact, or close enough to round correctly, unless the operation itself rounds on the way.
inline double on_reals(MapOp op, DType type, double a, double b, double c) {
  const auto stored = [&](double value) { return real(type, rounded(type, static_cast<float>(value))); };
  // clang-format off
  switch (op) {
    case MapOp::kRelu: return largest(a, 0);
    case MapOp::kReciprocal: return 1 / a;
    case MapOp::kSqrt: return std::sqrt(a);
    case MapOp::kRsqrt: return 1 / stored(std::sqrt(a));
    case MapOp::kExp: return std::exp(a);
    case MapOp::kLog: return std::log(a);
    case MapOp::kTanh: return std::tanh(a);
    case MapOp::kAdd: return a + b;
    case MapOp::kSubtract: return a - b;
    case MapOp::kMultiply: return a * b;
    case MapOp::kDivide: return a / b;
    case MapOp::kMin: return -largest(-a, -b);
    case MapOp::kMax: return largest(a, b);
    case MapOp::kRemainder: return std::fmod(a, b);
    case MapOp::kModulo: {
      const double rest = std::fmod(a, b);
      return rest == 0 ? std::copysign(0, b) : (rest < 0) == (b < 0) ? rest : rest + b;
    }
    case MapOp::kPow: return std::pow(a, b);
    case MapOp::kLeakyRelu: return a > 0 ? a : a * b;
    case MapOp::kAddRelu: return largest(a + b, 0);
    case MapOp::kSubtractRelu: return largest(a - b, 0);
    case MapOp::kExpOfSum: return std::exp(stored(a + b));
    case MapOp::kExpOfDifference: return std::exp(stored(a - b));
    case MapOp::kFusedMultiplyAdd: return std::fmaf(a, b, c);
    case MapOp::kMultiplyAdd: return stored(a * b) + c;
    case MapOp::kMultiplyAddRelu: return largest(stored(a * b) + c, 0);
    case MapOp::kAddAdd: return stored(a + b) + c;
    case MapOp::kSubtractAdd: return stored(a - b) + c;
    case MapOp::kAddMultiply: return stored(a + b) * c;
    case MapOp::kMultiplyMultiply: return stored(a * b) * c;
    default: std::abort();
  }
  // clang-format on
}

inline Bits power(Wide base, Wide exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const Bits root = power(base, exponent / 2);
  return root * root * static_cast<Bits>(exponent % 2 == 0 ? 1 : base);
}

inline Wide on_integers(MapOp op, DType type, Wide a, Wide b, Wide c) {
  const int count = static_cast<int>(std::min<Bits>(wrap(type, b), 64));
  const int modulo_count = static_cast<int>(wrap(type, b) % width(type));
  const Bits product = static_cast<Bits>(a) * static_cast<Bits>(b);
  // clang-format off
  switch (op) {
    case MapOp::kCopy: return a;
    case MapOp::kAbs: return a < 0 ? -a : a;
    case MapOp::kNegate: return -a;
    case MapOp::kNot: return ~a;
    case MapOp::kRelu: return std::max<Wide>(a, 0);
    case MapOp::kAdd: return a + b;
    case MapOp::kSubtract: return a - b;
    case MapOp::kMultiply: return product;
    case MapOp::kDivide: return b == 0 ? 0 : a / b;
    case MapOp::kMin: return std::min(a, b);
    case MapOp::kMax: return std::max(a, b);
    case MapOp::kAnd: return a & b;
    case MapOp::kOr: return a | b;
    case MapOp::kXor: return a ^ b;
    case MapOp::kShiftLeft: return a << count;
    case MapOp::kShiftRight: return a >> count;
    case MapOp::kShiftLeftModulo: return a << modulo_count;
    case MapOp::kShiftRightModulo: return a >> modulo_count;
    case MapOp::kShiftLeftKeepingSign: {
      const Wide sign = Wide{1} << (8 * size_of(type) - 1);
      return (a & sign) | (a << count & (sign - 1));
    }
    case MapOp::kRemainder: return b == 0 ? 0 : a % b;
    case MapOp::kModulo: return b == 0 ? 0 : (a % b + b) % b;
    case MapOp::kPow: return power(a, b);
    case MapOp::kAddRelu: return std::max<Wide>(integer(type, wrap(type, a + b)), 0);
    case MapOp::kSubtractRelu: return std::max<Wide>(integer(type, wrap(type, a - b)), 0);
    case MapOp::kMultiplyAdd: return product + c;
    case MapOp::kAddAdd: return a + b + c;
    case MapOp::kSubtractAdd: return a - b + c;
    default: std::abort();
  }
  // clang-format on
}

inline Bits apply(MapOp op, DType type, Bits a, Bits b = 0, Bits c = 0) {
  if (numeric::is_integer(type) || op == MapOp::kCopy || op == MapOp::kNot ||
      (op >= MapOp::kAnd && op <= MapOp::kXor)) {
    return wrap(type, on_integers(op, type, integer(type, a), integer(type, b), integer(type, c)));
  }
  if (op == MapOp::kAbs) return a & ~sign_bit(type);
  if (op == MapOp::kNegate) return a ^ sign_bit(type);
  return rounded(type, on_reals(op, type, real(type, a), real(type, b), real(type, c)));
}

// In ULP, as map/op.hpp states them; 0 where the result is exact.
inline double error_bound(MapOp op, DType type) {
  if (numeric::is_integer(type)) return 0;
  if (op == MapOp::kExp || op == MapOp::kLog || op == MapOp::kExpOfSum || op == MapOp::kExpOfDifference) return 1;
  if (op == MapOp::kPow) return 0.51;
  if (op == MapOp::kTanh) return type == DType::kF32 ? 1.5 : 1;
  return 0;
}

inline bool accepts(Bits result, MapOp op, DType type, Bits a, Bits b = 0, Bits c = 0) {
  const Bits nearest = apply(op, type, a, b, c);
  if (result == nearest) return true;
  if (error_bound(op, type) == 0 || ((result ^ nearest) & sign_bit(type)) != 0) return false;
  const double exact = on_reals(op, type, real(type, a), real(type, b), real(type, c));
  if (exact == 0 || !std::isfinite(exact)) return false;
  const double unit = std::ldexp(1, exponent(type, exact) - fraction_bits(type));
  return std::abs(real(type, result) - exact) <= error_bound(op, type) * unit;
}

inline bool holds(Comparison comparison, DType type, Bits a, Bits b) {
  const auto test = [&](auto x, auto y) {
    const bool results[] = {x == y, x != y, (x < y), x <= y, (x > y), x >= y};
    return results[static_cast<int>(comparison)];
  };
  return numeric::is_integer(type) ? test(integer(type, a), integer(type, b)) : test(real(type, a), real(type, b));
}

inline MapOp step_of(Reduction reduction) {
  constexpr MapOp kSteps[] = {MapOp::kAdd, MapOp::kMultiply, MapOp::kMin, MapOp::kMax};
  return kSteps[static_cast<int>(reduction)];
}

inline Bits reduce_in_order(Reduction reduction, DType type, const std::vector<Bits>& values) {
  Bits result = numeric::is_integer(type) ? values[0] : rounded(type, real(type, values[0]));
  for (std::size_t at = 1; at < values.size(); ++at) result = apply(step_of(reduction), type, result, values[at]);
  return result;
}

inline Bits reduce_interleaved(Reduction reduction, DType type, std::vector<Bits> values) {
  if (numeric::is_integer(type)) return reduce_in_order(reduction, type, values);
  for (Bits& value : values) value = rounded(DType::kF32, real(type, value));
  const auto join = [&](std::size_t to, std::size_t from) {
    if (from < values.size()) values[to] = apply(step_of(reduction), DType::kF32, values[to], values[from]);
  };
  for (std::size_t at = 64; at < values.size(); ++at) join(at % 64, at);
  for (std::size_t half = 32; half > 0; half /= 2) {
    for (std::size_t at = 0; at < half; ++at) join(at, at + half);
  }
  return rounded(type, real(DType::kF32, values[0]));
}

inline Bits sum_pairwise(DType type, const std::vector<Bits>& values, bool odd_joins_last) {
  if (values.size() == 1) return values[0];
  std::vector<Bits> sums;
  for (std::size_t at = 1; at < values.size(); at += 2)
    sums.push_back(apply(MapOp::kAdd, type, values[at - 1], values[at]));
  Bits& host = odd_joins_last ? sums.back() : sums.front();
  if (values.size() % 2 != 0) host = apply(MapOp::kAdd, type, host, values.back());
  return sum_pairwise(type, sums, odd_joins_last);
}

inline Bits index_of_extreme(Reduction extreme, DType type, const std::vector<Bits>& values) {
  const Comparison better = extreme == Reduction::kMax ? Comparison::kGreater : Comparison::kLess;
  std::size_t best = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (holds(Comparison::kNotEqual, type, values[at], values[at])) return at;
    if (holds(better, type, values[at], values[best])) best = at;
  }
  return best;
}

// Zeros, ones, shift counts, the ends of each range, and for floats the subnormals, infinities and NaNs.
inline std::vector<Bits> edge_values(DType type) {
  std::vector<Bits> values = {0, 1, sign_bit(type) - 1};
  for (const double value : {1.0, 2.0, 3.0, 7.0, width(type) - 1.0, width(type) + 0.0})
    values.push_back(number(type, value));
  if (!numeric::is_integer(type)) {
    const Bits least_normal = Bits{1} << fraction_bits(type);
    values.insert(values.end(), {least_normal - 1, least_normal, number(type, 0.5), number(type, 88.5),
                                 number(type, 100), infinity(type) - 1, infinity(type), infinity(type) + 1});
  }
  for (std::size_t at = values.size(); at-- > 0;) {
    values.push_back(numeric::is_integer(type) && at > 0 ? wrap(type, -Wide{values[at]}) : values[at] ^ sign_bit(type));
  }
  return values;
}

// Ordinary numbers, of which one in `odd_one_in` is an edge value or any bit pattern.
inline std::vector<Bits> sample(DType type, std::size_t count, unsigned seed, unsigned odd_one_in = 2) {
  const std::vector<Bits> edges = edge_values(type);
  std::mt19937_64 random(seed);
  std::vector<Bits> values(count);
  for (Bits& value : values) {
    const double ordinary = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
    value = number(type, ordinary * (numeric::is_integer(type) ? 40 : 3));
    if (random() % odd_one_in == 0) value = random() % 2 == 0 ? edges[random() % edges.size()] : wrap(type, random());
  }
  return values;
}

}  // namespace tilehost::definition
