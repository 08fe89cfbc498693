// Several vectors that take each step of a formula together.
//
// Left to itself, GCC puts one vector's whole chain of steps before the next's, and a short loop ends before the
// processor has overlapped them.
#if defined(TILEHOST_ENGINE_MATH_ABREAST_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATH_ABREAST_INL_HPP
#undef TILEHOST_ENGINE_MATH_ABREAST_INL_HPP
#else
#define TILEHOST_ENGINE_MATH_ABREAST_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/engine/math/lanewise-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

template <typename V, int kCount>
struct Abreast {
  V vectors[kCount];
};

// `step` of one vector from each argument.
template <typename Step, typename V, typename... Rest>
HWY_INLINE V each(const Step& step, V first, Rest... rest) {
  return step(first, rest...);
}

template <typename Step, typename V, int kCount, typename... Rest>
HWY_INLINE Abreast<V, kCount> each(const Step& step, Abreast<V, kCount> first, Rest... rest) {
#pragma GCC unroll 8
  for (int k = 0; k < kCount; ++k) {
    first.vectors[k] = step(first.vectors[k], rest.vectors[k]...);
#if TILEHOST_AVX2
    asm volatile("" : "+v"(first.vectors[k].raw));
#endif
  }
  return first;
}

template <typename V, int kCount, typename Number>
HWY_INLINE Abreast<V, kCount> like(Abreast<V, kCount> others, Number value) {
#pragma GCC unroll 8
  for (V& vector : others.vectors) vector = like(vector, value);
  return others;
}

template <typename V, int kCount>
HWY_INLINE Abreast<V, kCount> fused(Abreast<V, kCount> a, Abreast<V, kCount> b, Abreast<V, kCount> c) {
  return each([](V x, V y, V z) HWY_ATTR { return fused(x, y, z); }, a, b, c);
}

template <typename V, int kCount>
HWY_INLINE Abreast<V, kCount> operator-(Abreast<V, kCount> a, Abreast<V, kCount> b) {
  return each([](V x, V y) HWY_ATTR { return x - y; }, a, b);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
