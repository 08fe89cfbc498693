// What an element-wise operation defines, and how one vector's result comes of that.
#if defined(TILEHOST_ENGINE_MAP_FUNCTOR_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_FUNCTOR_INL_HPP
#undef TILEHOST_ENGINE_MAP_FUNCTOR_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_FUNCTOR_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/engine/map/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// A functor has `template <typename E, typename V> static V apply(V...)`, where E is the Elements being mapped.
//
// To keep branches out of `apply`, it may also have `ordinary<E>(result, inputs...)`, the mask of the lanes that
// `apply` got right, and `repair<E>(result, inputs...)`, which corrects the others.
//
// One with two parts has a shorter way, `finish<E>(begin<E>(inputs...))`, for vectors that `can_finish(begun)` accepts.
struct Functor {
  static constexpr bool kMakesAnyNaN = true;
  static constexpr bool kRepairs = false;
  static constexpr bool kHasTwoParts = false;
  // On integers: much of its work depends on the second input alone, and is done once if that is a pattern.
  static constexpr bool kPreparesSecond = false;
  // A long chain of steps keeps the processor busy only beside those of other vectors.
  static constexpr int kSideBySide = 1;
};

// One whose only NaN is already the quiet one.
struct Settled : Functor {
  static constexpr bool kMakesAnyNaN = false;
};

// Other targets have too few registers.
template <typename Base>
struct Lengthy : Base {
  static constexpr int kSideBySide = TILEHOST_AVX512 ? 4 : 1;
};

template <typename Op, typename V>
HWY_INLINE V settle(V result) {
  return Op::kMakesAnyNaN ? with_one_nan(result) : result;
}

template <typename Op, typename E, typename... Inputs>
HWY_INLINE typename E::V evaluate(Inputs... inputs) {
  typename E::V result = Op::template apply<E>(inputs...);
  if constexpr (Op::kRepairs) {
    if (HWY_UNLIKELY(!hn::AllTrue(typename E::D(), Op::template ordinary<E>(result, inputs...)))) {
      result = Op::template repair<E>(result, inputs...);
    }
  }
  return settle<Op>(result);
}

// With AVX2, looking for a NaN in four vectors takes half as long as replacing it in each.
template <typename Op, typename E>
inline constexpr bool kLooksForNaN = TILEHOST_AVX2 && !TILEHOST_AVX512 && Op::kMakesAnyNaN && kIsFloat<typename E::V>;

template <typename V>
HWY_INLINE void settle_four(V (&results)[4]) {
  const auto has_nan = hn::Or(is_either_nan(results[0], results[1]), is_either_nan(results[2], results[3]));
  if (HWY_LIKELY(hn::AllFalse(hn::DFromV<V>(), has_nan))) return;
#pragma GCC unroll 4
  for (V& result : results) result = with_one_nan(result);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
