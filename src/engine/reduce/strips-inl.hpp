// Loops over several vectors at once, whose steps do not wait for each other.
#if defined(TILEHOST_ENGINE_REDUCE_STRIPS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_REDUCE_STRIPS_INL_HPP
#undef TILEHOST_ENGINE_REDUCE_STRIPS_INL_HPP
#else
#define TILEHOST_ENGINE_REDUCE_STRIPS_INL_HPP
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "tilehost/engine/map/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// Calls `visit(k)` with each k below kCount as a constant, so that an array indexed by it stays in registers.
template <int kCount, typename Function>
HWY_INLINE void unrolled(const Function& visit) {
  if constexpr (kCount > 0) {
    unrolled<kCount - 1>(visit);
    visit(kCount - 1);
  }
}

// Calls `strip(vectors, first, lanes...)` for ever narrower strips of columns: a wide one hides the latency of a step.
template <int kWidest, typename Function>
HWY_INLINE void for_each_strip(std::int64_t length, std::int64_t lanes, const Function& strip) {
  std::int64_t first = 0;
  for (; first + kWidest * lanes <= length; first += kWidest * lanes)
    strip(std::integral_constant<int, kWidest>(), first);
  for (; first + 2 * lanes <= length; first += 2 * lanes) strip(std::integral_constant<int, 2>(), first);
  for (; first < length; first += lanes) strip(std::integral_constant<int, 1>(), first, low_bits(length - first));
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
