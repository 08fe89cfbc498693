// exp, log, tanh and pow on f32 lanes; map/op.hpp states their error bounds.
//
// Every step is a correctly rounded operation, so all targets agree bit for bit. The polynomials are minimax fits for
// relative error on the intervals named beside them.
#if defined(TILEHOST_ENGINE_MATH_TRANSCENDENTAL_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATH_TRANSCENDENTAL_INL_HPP
#undef TILEHOST_ENGINE_MATH_TRANSCENDENTAL_INL_HPP
#else
#define TILEHOST_ENGINE_MATH_TRANSCENDENTAL_INL_HPP
#endif

#include <hwy/highway.h>

#include <limits>

#include "tilehost/engine/math/lanewise-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr double kLn2 = 0.6931471805599453;
// Beyond these, exp is 0 or infinite in f32.
inline constexpr float kExpLowest = -104;
inline constexpr float kExpHighest = 89;

// Coefficients run from the highest power down.
template <typename V, typename... Rest>
HWY_INLINE V polynomial(V x, float highest, Rest... rest) {
  V sum = like(x, highest);
  ((sum = fused(sum, x, like(x, rest))), ...);
  return sum;
}

// x * 2^power with one rounding, for x near 1 and a whole power within 250 of 0.
template <typename V>
HWY_INLINE V scale(V x, V power) {
#if TILEHOST_AVX512
  return V{_mm512_scalef_ps(x.raw, power.raw)};
#else
  const auto whole = hn::NearestInt(power);
  const auto half = hn::ShiftRight<1>(whole);
  const auto two_to = [](auto n) HWY_ATTR { return hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<23>(n + like(n, 127))); };
  return x * two_to(half) * two_to(whole - half);
#endif
}

// For x from kExpLowest to kExpHighest.
template <typename V>
HWY_INLINE V exp_in_range(V x) {
  const V rounder = like(x, 0x1.8p23);
  const V twos = fused(x, like(x, 1 / kLn2), rounder) - rounder;
  constexpr float kLn2High = kLn2;
  const V rest = fused(twos, like(x, kLn2High - kLn2), fused(twos, like(x, -kLn2High), x));
  // On [-ln 2 / 2, ln 2 / 2].
  return scale(polynomial(rest, 0.0013820742F, 0.0083686756F, 0.0416682661F, 0.166665211F, 0.49999994F, 1, 1), twos);
}

template <typename V>
HWY_INLINE V exp_of(V x) {
  const V clamped = hn::Min(hn::Max(x, like(x, kExpLowest)), like(x, kExpHighest));
  return hn::IfThenElse(hn::IsNaN(x), quiet_nan<V>(), exp_in_range(clamped));
}

// Whether every lane is positive, finite and not subnormal, so that special cases can be skipped.
template <typename V>
HWY_INLINE bool all_normal(V x) {
  const hn::RebindToUnsigned<hn::DFromV<V>> d;
  return hn::AllTrue(d, hn::BitCast(d, x) - hn::Set(d, 0x00800000) < hn::Set(d, 0x7f000000));
}

// Writes x as fraction * 2^twos, with the fraction in [least, 2 * least).
template <typename V>
HWY_INLINE V split_normal(V x, float least, V& twos) {
  const hn::DFromV<V> d;
  const hn::RebindToSigned<decltype(d)> bits;
  const auto exponent = hn::ShiftRight<23>(hn::BitCast(bits, x) - hn::BitCast(bits, like(x, least)));
  twos = hn::ConvertTo(d, exponent);
  return hn::BitCast(d, hn::BitCast(bits, x) - hn::ShiftLeft<23>(exponent));
}

// The same for any x. For 0 and infinity, `twos` is infinite; below 0 it is a NaN.
template <typename V>
HWY_INLINE V split_twos(V x, float least, V& twos) {
  if (HWY_LIKELY(all_normal(x))) return split_normal(x, least, twos);
  const auto subnormal = x < like(x, 0x1p-126);
  const V fraction = split_normal(hn::IfThenElse(subnormal, x * like(x, 0x1p23), x), least, twos);
  twos = hn::IfThenElse(subnormal, twos - like(x, 23), twos);
  twos = hn::IfThenElse(x == like(x, 0), like(x, -kInfinity), hn::IfThenElse(x == like(x, kInfinity), x, twos));
  twos = hn::IfThenElse(x >= like(x, 0), twos, quiet_nan<V>());
  return hn::IfThenElse(hn::IsFinite(twos), fraction, like(x, 1));
}

template <typename V>
HWY_INLINE V log_of(V x) {
  V twos;
  const V f = split_twos(x, 2.0F / 3, twos) - like(x, 1);
  // (log(1 + f) - f) / f^2 on [-1/3, 1/3].
  const V curve = polynomial(f, -0.128890693F, 0.139868975F, -0.121848933F, 0.140053064F, -0.166804388F, 0.20010446F,
                             -0.249997988F, 0.333332151F, -0.5F);
  return fused(twos, like(x, kLn2), fused(curve * f, f, f));
}

template <typename V>
HWY_INLINE V tanh_of(V x) {
  const V size = hn::Abs(x);
  const V square = x * x;
  // (tanh(x) - x) / x^3 on [0, 0.625], in x^2.
  const V curve = polynomial(square, -0.00571620278F, 0.0206497088F, -0.0537431724F, 0.133314863F, -0.333332837F);
  const V far = like(x, 1) - like(x, 2) / (exp_of(size + size) + like(x, 1));
  return hn::CopySign(hn::IfThenElse(size < like(x, 0.625), fused(curve * square, size, size), far), x);
}

// On doubles, where not every target can fuse. The even and odd powers run side by side to shorten the chain.
template <typename Doubles, std::size_t kCount>
HWY_INLINE Doubles wide_polynomial(Doubles x, const double (&highest_first)[kCount]) {
  static_assert(kCount % 2 == 1);
  const Doubles square = x * x;
  Doubles even = like(x, highest_first[0]);
  Doubles odd = like(x, highest_first[1]);
#pragma GCC unroll 4
  for (std::size_t at = 2; at < kCount; at += 2) {
    even = even * square + like(x, highest_first[at]);
    if (at + 1 < kCount) odd = odd * square + like(x, highest_first[at + 1]);
  }
  return odd * x + even;
}

// (fraction * 2^twos)^y in doubles, since the exponential magnifies the logarithm's error a hundredfold.
template <typename Doubles>
HWY_INLINE Doubles wide_power(Doubles fraction, Doubles twos, Doubles y) {
  // 2 atanh(s) / (s ln 2) on [0, 0.1716], in s^2; and (2^r - 1) / r on [-1/2, 1/2].
  constexpr double kLog2[] = {0.34078302774725094, 0.4116699133664621, 0.5770836308583058, 0.9617966731055432,
                              2.885390081790271};
  constexpr double kExp2[] = {1.5196150618513694e-05, 0.00015466756697088283, 0.0013333935083083314,
                              0.009618038130640492,   0.05550410365954025,    0.2402265106657347,
                              0.6931471807045454};
  const Doubles one = like(y, 1);
  const Doubles s = (fraction - one) / (fraction + one);
  const Doubles power = hn::Min(hn::Max(y * (twos + s * wide_polynomial(s * s, kLog2)), like(y, -160)), like(y, 130));
  // The low bits of this sum are the exponent field of the nearest whole power.
  const Doubles rounder = like(y, 0x1.8p52 + 1023);
  const Doubles shifted = power + rounder;
  const Doubles rest = power - (shifted - rounder);
  const hn::DFromV<Doubles> d;
  const Doubles whole = hn::BitCast(d, hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), shifted)));
  return (rest * wide_polynomial(rest, kExp2) + one) * whole;
}

template <typename V>
HWY_INLINE V pow_of(V x, V y) {
  const hn::DFromV<V> d;
  const V one = like(x, 1);
  V twos;
  const V fraction = split_twos(hn::Abs(x), 0.70710678F, twos);
  V result = to_floats(wide_power(upper_doubles(fraction), upper_doubles(twos), upper_doubles(y)),
                       wide_power(lower_doubles(fraction), lower_doubles(twos), lower_doubles(y)));
  if (HWY_LIKELY(all_normal(x) && hn::AllTrue(d, hn::IsFinite(y)))) return result;

  result = hn::IfThenElse(hn::Abs(x) == one, one, result);

  const V half_y = y * like(y, 0.5);
  const auto whole = hn::Trunc(y) == y;
  result = hn::IfThenElse(hn::AndNot(hn::Trunc(half_y) == half_y, whole), hn::CopySign(result, x), result);
  const auto complex = hn::AndNot(whole, hn::And(x<like(x, 0), x> like(x, -kInfinity)));
  result = hn::IfThenElse(hn::Or(complex, hn::Or(hn::IsNaN(x), hn::IsNaN(y))), quiet_nan<V>(), result);
  return hn::IfThenElse(hn::Or(x == one, y == like(y, 0)), one, result);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
