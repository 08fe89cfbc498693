// The rows of pow on floats, which take a shorter way where there is one.
#if defined(TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#undef TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/math/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

struct Pow : Settled {
  static constexpr bool kRepairs = true;
  static constexpr int kSideBySide = TILEHOST_AVX512 ? 4 : 1;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return usual_power(a, b);
  }
  template <typename E, typename V>
  static HWY_INLINE auto ordinary(V result, V a, V b) {
    return usual_power_holds(result, a, b);
  }
  template <typename E, typename V>
  static HWY_INLINE V repair(V result, V a, V b) {
    return any_power(result, a, b);
  }
};

struct WholePow : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return whole_power(a, static_cast<int>(hn::GetLane(b)));
  }
};

template <typename Op, typename Element>
HWY_NOINLINE void run_power_rows(const Rows& job) {
  map_kernel<Op, Element, 2>(job);
}

// Whether the exponent is one number that suits whole_power().
template <typename E>
HWY_INLINE bool has_whole_exponent(const RowInput& exponents) {
  if (exponents.wrap != RowInput::kRepeating || exponents.row_stride != 0) return false;
  const float exponent = hn::GetLane(E::load(exponents.base));
  return exponent != 0 && std::abs(exponent) <= kLargestWholeExponent && exponent == std::trunc(exponent) &&
         std::memcmp(exponents.base, exponents.base + E::kSize, kPatternBytes - E::kSize) == 0;
}

// In short_power.cpp, for AVX-512 and 16-bit floats. Gives the start of each row the bits that `exact` gives in f32,
// rounded, and returns how many elements that was.
template <typename Element>
std::int64_t short_power_rows(const Rows& rows, RowKernel exact);

template <typename Element>
void power_kernel(const Rows& job) {
  using E = Elements<Element>;
  if (has_whole_exponent<E>(job.in[1])) return run_power_rows<WholePow, Element>(job);
  Rows rest = job;
#if TILEHOST_AVX512
  if constexpr (E::kSize == 2) {
    const std::int64_t done = short_power_rows<Element>(job, run_power_rows<Pow, float>);
    if (done == job.length) return;
    rest.length -= done;
    rest.out += done * E::kSize;
    for (int input = 0; input < 2; ++input) rest.in[input].base += done * E::kSize & job.in[input].wrap;
  }
#endif
  run_power_rows<Pow, Element>(rest);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
