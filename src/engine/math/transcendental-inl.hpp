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

// exp(x + tail...), for x from kExpLowest to kExpHighest and a tail below its last bit.
template <typename V, typename... Tail>
HWY_INLINE V exp_in_range(V x, Tail... tail) {
  const V rounder = like(x, 0x1.8p23);
  const V twos = fused(x, like(x, 1 / kLn2), rounder) - rounder;
  constexpr float kLn2High = kLn2;
  const V rest = (fused(twos, like(x, kLn2High - kLn2), fused(twos, like(x, -kLn2High), x)) + ... + tail);
  // On [-ln 2 / 2, ln 2 / 2].
  return scale(polynomial(rest, 0.0013820742F, 0.0083686756F, 0.0416682661F, 0.166665211F, 0.49999994F, 1, 1), twos);
}

template <typename V>
HWY_INLINE V clamp_for_exp(V x) {
  return hn::Min(hn::Max(x, like(x, kExpLowest)), like(x, kExpHighest));
}

template <typename V>
HWY_INLINE V exp_of(V x) {
  return hn::IfThenElse(hn::IsNaN(x), quiet_nan<V>(), exp_in_range(clamp_for_exp(x)));
}

// Writes x >= 0 as fraction * 2^twos, with the fraction in [least, 2 * least). For 0 and infinity, `twos` is infinite.
template <typename V>
HWY_INLINE V split_twos(V x, float least, V& twos) {
  const hn::DFromV<V> d;
  const auto subnormal = x < like(x, 0x1p-126);
  const auto bits = hn::BitCast(hn::RebindToSigned<decltype(d)>(), hn::IfThenElse(subnormal, x * like(x, 0x1p23), x));
  const auto exponent = hn::ShiftRight<23>(bits - hn::BitCast(hn::DFromV<decltype(bits)>(), like(x, least)));
  twos = hn::ConvertTo(d, exponent);
  twos = hn::IfThenElse(subnormal, twos - like(x, 23), twos);
  twos = hn::IfThenElse(x == hn::Zero(d), like(x, -kInfinity), hn::IfThenElse(x < like(x, kInfinity), twos, x));
  return hn::BitCast(d, bits - hn::ShiftLeft<23>(exponent));
}

template <typename V>
HWY_INLINE V log_of(V x) {
  V twos;
  const V f = split_twos(x, 2.0F / 3, twos) - like(x, 1);
  // (log(1 + f) - f) / f^2 on [-1/3, 1/3].
  const V curve = polynomial(f, -0.128890693F, 0.139868975F, -0.121848933F, 0.140053064F, -0.166804388F, 0.20010446F,
                             -0.249997988F, 0.333332151F, -0.5F);
  return hn::IfThenElse(x >= like(x, 0), fused(twos, like(x, kLn2), fused(curve * f, f, f)), quiet_nan<V>());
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

// y * log(fraction * 2^twos) in doubles, since exp magnifies the error of its argument a hundredfold.
template <typename Doubles>
HWY_INLINE Doubles log_of_power(Doubles fraction, Doubles twos, Doubles y) {
  const Doubles s = (fraction - like(y, 1)) / (fraction + like(y, 1));
  const Doubles square = s * s;
  // 2 atanh(s) / s on [0, 0.1716], in s^2.
  Doubles sum = like(y, 0.23621279105234672) * square + like(y, 0.28534784002333596);
  sum = (sum * square + like(y, 0.40000389167064504)) * square + like(y, 0.6666666522351017);
  sum = sum * square + like(y, 2.0000000000085563);
  return clamp_for_exp(y * (twos * like(y, kLn2) + sum * s));
}

template <typename V>
HWY_INLINE V pow_of(V x, V y) {
  const V one = like(x, 1);
  V twos;
  const V fraction = split_twos(hn::Abs(x), 0.70710678F, twos);
  const auto lower = log_of_power(lower_doubles(fraction), lower_doubles(twos), lower_doubles(y));
  const auto upper = log_of_power(upper_doubles(fraction), upper_doubles(twos), upper_doubles(y));
  const V head = to_floats(upper, lower);
  V result = exp_in_range(head, to_floats(upper - upper_doubles(head), lower - lower_doubles(head)));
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
