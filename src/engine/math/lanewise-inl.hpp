// Ways to get lane arithmetic that a target lacks: in wider lanes, or one lane at a time.
#if defined(TILEHOST_ENGINE_MATH_LANEWISE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATH_LANEWISE_INL_HPP
#undef TILEHOST_ENGINE_MATH_LANEWISE_INL_HPP
#else
#define TILEHOST_ENGINE_MATH_LANEWISE_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/engine/map/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// `function` takes and gives vectors of integers twice as wide. Its results wrap.
template <typename V, typename Function>
HWY_INLINE V in_wider_lanes(V a, V b, const Function& function) {
  const hn::DFromV<V> d;
  const hn::RepartitionToWide<decltype(d)> wide;
  constexpr int kWidth = 8 * sizeof(hn::TFromV<V>);
  const auto odd = [&](auto pairs) HWY_ATTR { return hn::ShiftRight<kWidth>(hn::BitCast(wide, pairs)); };
  const auto even = [&](V pairs) HWY_ATTR {
    const auto both = hn::BitCast(wide, pairs);
    return hwy::IsSigned<hn::TFromV<V>>() ? odd(hn::ShiftLeft<kWidth>(both))
                                          : hn::And(both, like(both, low_bits(kWidth)));
  };
  const auto low = function(even(a), even(b));
  const auto high = hn::ShiftLeft<kWidth>(function(odd(a), odd(b)));
  return hn::BitCast(d, hn::Or(high, hn::And(low, like(low, low_bits(kWidth)))));
}

template <typename V>
HWY_INLINE auto lower_doubles(V v) {
  return hn::PromoteTo(hn::Repartition<double, hn::DFromV<V>>(), hn::LowerHalf(hn::Half<hn::DFromV<V>>(), v));
}

template <typename V>
HWY_INLINE auto upper_doubles(V v) {
  return hn::PromoteTo(hn::Repartition<double, hn::DFromV<V>>(), hn::UpperHalf(hn::Half<hn::DFromV<V>>(), v));
}

template <typename Doubles>
HWY_INLINE auto to_floats(Doubles upper, Doubles lower) {
  const hn::Repartition<float, hn::DFromV<Doubles>> d;
  const hn::Half<decltype(d)> half;
  return hn::Combine(d, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
}

template <typename V, typename Function>
HWY_INLINE V lane_by_lane(V a, V b, const Function& function) {
  const hn::DFromV<V> d;
  HWY_ALIGN hn::TFromV<V> left[hn::MaxLanes(d)];
  HWY_ALIGN hn::TFromV<V> right[hn::MaxLanes(d)];
  hn::Store(a, d, left);
  hn::Store(b, d, right);
  for (std::size_t lane = 0; lane < hn::MaxLanes(d); ++lane) left[lane] = function(left[lane], right[lane]);
  return hn::Load(d, left);
}

template <typename V>
HWY_INLINE V fused(V a, V b, V c) {
  return numeric::HWY_NAMESPACE::fused_multiply_add(a, b, c);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
