// Sums that round to f16 or bf16 at every step without leaving f32 lanes.
#if defined(TILEHOST_ENGINE_REDUCE_HALF_SUMS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_REDUCE_HALF_SUMS_INL_HPP
#undef TILEHOST_ENGINE_REDUCE_HALF_SUMS_INL_HPP
#else
#define TILEHOST_ENGINE_REDUCE_HALF_SUMS_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// A sum is -0 only if every term is, and rounding loses that sign.
template <typename V>
HWY_INLINE auto lost_sign_of_zero(V sum, V any_term) {
  const hn::RebindToSigned<hn::DFromV<V>> bits;
  return hn::RebindMask(hn::DFromV<V>(), hn::BitCast(bits, hn::Or(sum, any_term)) == hn::SignBit(bits));
}

// s * (1 - 2^-13) rounds s / 2^13 at the last place of s, which leaves it the 11 bits of f16, with ties to even. A sum
// of f16 is exact where it is subnormal, so that is all there is to it, but for overflow and the sign of zero. The
// caller watches for those, and adds again the slow way unless sure().
//
// Every fused product here is exact, so targets that do not fuse agree.
class HalfSums {
 public:
  using E = Elements<hwy::float16_t>;
  using V = E::V;

  HWY_INLINE HalfSums() : seen_(hn::Zero(E::D())) {}

  // A rounded value is this many times too small.
  static constexpr float kUnit = 0x1p13F;

  static HWY_INLINE V rounded(V sum) { return sum - sum * like(sum, 1 - 1 / kUnit); }

  // The same, for loops whose adders are busier than their multipliers.
  static HWY_INLINE V rounded_by_multipliers(V sum) {
    return hn::NegMulAdd(sum * like(sum, kUnit - 1), like(sum, 1 / kUnit), sum);
  }

  static HWY_INLINE V add(V rounded, V element) { return hn::MulAdd(rounded, like(rounded, kUnit), element); }

  // Takes rounded values. The top bit of the exponent is set from 2^14 up, and so well before overflow.
  HWY_INLINE void watch(V a, V b) { seen_ = hn::Or3(seen_, a, b); }

  HWY_INLINE void watch_result(V sum, V any_term) {
    seen_ = hn::IfThenElse(lost_sign_of_zero(sum, any_term), like(sum, 2), seen_);
  }

  HWY_INLINE bool sure() const {
    return hn::AllFalse(Bits(), hn::TestBit(hn::BitCast(Bits(), seen_), hn::Set(Bits(), 1 << 30)));
  }

 private:
  using Bits = hn::RebindToSigned<E::D>;

  V seen_;
};

// The same for bf16. Its rounding overflows well before its sums, and no later step makes that finite again.
class BFloat16Sums {
 public:
  using E = Elements<hwy::bfloat16_t>;
  using V = E::V;

  static constexpr float kUnit = 1;

  static HWY_INLINE V rounded(V sum) { return E::rounded_in_range(sum); }
  static HWY_INLINE V rounded_by_multipliers(V sum) { return rounded(sum); }
  static HWY_INLINE V add(V rounded, V element) { return rounded + element; }
  HWY_INLINE void watch(V /*a*/, V /*b*/) {}
  HWY_INLINE void watch_result(V sum, V any_term) {
    sure_ &= hn::AllFalse(E::D(), hn::Or(lost_sign_of_zero(sum, any_term), hn::Not(hn::IsFinite(sum))));
  }
  bool sure() const { return sure_; }

 private:
  bool sure_ = true;
};

template <typename Element>
using ShortSums = std::conditional_t<std::is_same_v<Element, hwy::float16_t>, HalfSums, BFloat16Sums>;

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
