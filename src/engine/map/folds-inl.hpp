// The functors that both map and reduce.
#if defined(TILEHOST_ENGINE_MAP_FOLDS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_FOLDS_INL_HPP
#undef TILEHOST_ENGINE_MAP_FOLDS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_FOLDS_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/math/arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

struct Add : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return a + b;
  }
};

struct Multiply : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return multiply(a, b);
  }
};

struct Min : Settled {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return extreme<false>(a, b);
  }
};

struct Max : Settled {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return extreme<true>(a, b);
  }
};

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
