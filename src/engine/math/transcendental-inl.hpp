// exp, log and tanh on f32 lanes; map/op.hpp states their error bounds.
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

#include "tilehost/engine/math/abreast-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr double kLn2 = 0.6931471805599453;
// Further from 0 than this, exp is 0 or infinite in f32.
inline constexpr float kExpReach = 104;
// Nearer than this, it is a normal number.
inline constexpr float kNormalExpReach = 87;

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

// Clamps to [-reach, reach]. A NaN may become anything.
template <typename V>
HWY_INLINE V within(V x, float reach) {
#if TILEHOST_AVX512
  constexpr int kLesserMagnitude = 2;
  return V{_mm512_range_ps(x.raw, like(x, reach).raw, kLesserMagnitude)};
#else
  return hn::Min(hn::Max(x, like(x, -reach)), like(x, reach));
#endif
}

// For x within kExpReach of 0, or within kNormalExpReach if `kNormal`. The coarse form is enough for f16 and bf16.
template <bool kCoarse, bool kNormal = false, typename V>
HWY_INLINE V exp_in_range(V x) {
  const V rounder = like(x, 0x1.8p23);
  const V shifted = fused(x, like(x, 1 / kLn2), rounder);
  const V twos = shifted - rounder;
  constexpr float kLn2High = kLn2;
  const V near = fused(twos, like(x, -kLn2High), x);
  // Both on [-ln 2 / 2, ln 2 / 2].
  const V fraction = kCoarse ? polynomial(near, 0.008290314F, 0.04189793F, 0.1666764F, 0.4999915F, 0.9999997F, 1)
                             : polynomial(fused(twos, like(x, kLn2High - kLn2), near), 0.0013820742F, 0.0083686756F,
                                          0.0416682661F, 0.166665211F, 0.49999994F, 1, 1);
  if constexpr (kNormal) {
    const auto add_to_exponent = []<typename One>(One number, One low_bits) HWY_ATTR {
      const hn::RebindToUnsigned<hn::DFromV<One>> bits;
      return hn::BitCast(hn::DFromV<One>(), hn::BitCast(bits, number) + hn::ShiftLeft<23>(hn::BitCast(bits, low_bits)));
    };
    return each(add_to_exponent, fraction, shifted);
  } else {
    return scale(fraction, twos);
  }
}

template <bool kCoarse = false, typename V>
HWY_INLINE V exp_of(V x) {
  // With no instruction to scale by, the limits and a subnormal result take half of all the steps.
  if (!TILEHOST_AVX512 && HWY_LIKELY(hn::AllTrue(hn::DFromV<V>(), hn::Abs(x) < like(x, kNormalExpReach)))) {
    return exp_in_range<kCoarse, true>(x);
  }
  return hn::IfThenElse(hn::Eq(x, x), exp_in_range<kCoarse>(within(x, kExpReach)), quiet_nan<V>());
}

// One test of several vectors for whether exp_in_range() may take them as `kNormal`.
template <typename V, int kCount>
HWY_INLINE bool have_normal_exps(const V (&x)[kCount]) {
  const hn::RebindToSigned<hn::DFromV<V>> bits;
  auto furthest = hn::BitCast(bits, hn::Abs(x[0]));
#pragma GCC unroll 4
  for (int k = 1; k < kCount; ++k) furthest = hn::Max(furthest, hn::BitCast(bits, hn::Abs(x[k])));
  return hn::AllFalse(bits, furthest > hn::Set(bits, numeric::bits_of(kNormalExpReach) - 1));
}

// The lanes that are positive, finite and not subnormal, and so no special case.
template <typename V>
HWY_INLINE auto is_normal(V x) {
  const hn::DFromV<V> d;
  const hn::RebindToUnsigned<decltype(d)> bits;
  return hn::RebindMask(d, hn::BitCast(bits, x) - hn::Set(bits, 0x00800000) < hn::Set(bits, 0x7f000000));
}

inline constexpr float kExponentUnit = 0x1p23;

// Writes x as fraction * 2^(twos / kExponentUnit), with the fraction in [least, 2 * least).
template <typename V>
HWY_INLINE V split_normal(V x, float least, V& twos) {
  const hn::DFromV<V> d;
  const hn::RebindToSigned<decltype(d)> bits;
  const auto exponent = hn::And(hn::BitCast(bits, x) - hn::BitCast(bits, like(x, least)), hn::Set(bits, -(1 << 23)));
  twos = hn::ConvertTo(d, exponent);
  return hn::BitCast(d, hn::BitCast(bits, x) - exponent);
}

// The same for any x. For 0 and infinity, `twos` is infinite; below 0 it is a NaN.
template <typename V>
HWY_INLINE V split_twos(V x, float least, V& twos) {
  const auto subnormal = x < like(x, 0x1p-126);
  const V fraction = split_normal(hn::IfThenElse(subnormal, x * like(x, 0x1p23), x), least, twos);
  twos = hn::IfThenElse(subnormal, twos - like(x, 23 * kExponentUnit), twos);
  twos = hn::IfThenElse(x == like(x, 0), like(x, -kInfinity), hn::IfThenElse(x == like(x, kInfinity), x, twos));
  twos = hn::IfThenElse(x >= like(x, 0), twos, quiet_nan<V>());
  return hn::IfThenElse(hn::IsFinite(twos), fraction, like(x, 1));
}

inline constexpr float kLeastLogFraction = 2.0F / 3;

// The coarse polynomial is enough for f16 and bf16.
template <bool kCoarse, typename V>
HWY_INLINE V log_of_parts(V fraction, V twos) {
  const V f = fraction - like(twos, 1);
  // (log(1 + f) - f) / f^2 on [-1/3, 1/3].
  const V curve = kCoarse ? polynomial(f, -0.152668014F, 0.169905528F, -0.164408132F, 0.198181704F, -0.250063241F,
                                       0.333367348F, -0.499999613F)
                          : polynomial(f, -0.128890693F, 0.139868975F, -0.121848933F, 0.140053064F, -0.166804388F,
                                       0.20010446F, -0.249997988F, 0.333332151F, -0.5F);
  return fused(twos, like(f, kLn2 / kExponentUnit), fused(curve * f, f, f));
}

template <bool kCoarse, typename V>
HWY_INLINE V log_of_normal(V x) {
  V twos;
  const V fraction = split_normal(x, kLeastLogFraction, twos);
  return log_of_parts<kCoarse>(fraction, twos);
}

template <bool kCoarse, typename V>
HWY_INLINE V log_of(V x) {
  V twos;
  const V fraction = split_twos(x, kLeastLogFraction, twos);
  return log_of_parts<kCoarse>(fraction, twos);
}

template <typename V>
HWY_INLINE V tanh_of(V x) {
  const V size = hn::Abs(x);
  const V square = x * x;
  // (tanh(x) - x) / x^3 on [0, 0.625], in x^2.
  const V curve = polynomial(square, -0.00571620278F, 0.0206497088F, -0.0537431724F, 0.133314863F, -0.333332837F);
  // From 10 on the result is 1. A NaN takes the polynomial.
  const V far = like(x, 1) - like(x, 2) / (exp_in_range<false, true>(hn::Min(size + size, like(x, 20))) + like(x, 1));
  return hn::CopySign(hn::IfThenElse(size >= like(x, 0.625), far, fused(curve * square, size, size)), x);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
