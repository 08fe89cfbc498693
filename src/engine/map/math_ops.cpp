// Division, roots and transcendental functions on floats.
#ifndef __clang__
// Without this, GCC leaves the steps of vectors that run side by side one vector after the other.
#pragma GCC optimize("schedule-insns")
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/math_ops.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/map/power_rows-inl.hpp"
#include "tilehost/engine/map/run-inl.hpp"
#include "tilehost/engine/math/arithmetic-inl.hpp"
#include "tilehost/engine/math/transcendental-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

struct Reciprocal : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return like(a, 1) / a;
  }
};

struct Sqrt : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return hn::Sqrt(a);
  }
};

struct Rsqrt : Lengthy<Functor> {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
#if TILEHOST_AVX2
    // A root is never a tie, subnormal or too large, which makes rounding it simple. It keeps the divider busy, but
    // one Newton step rounds to 16 bits as the quotient does, for every input. AVX2's rougher guess takes a square too.
    if constexpr (E::kSize == 2) {
      const auto bits = hn::BitCast(hn::RebindToSigned<typename E::D>(), hn::Sqrt(a));
      const V root =
          hn::BitCast(typename E::D(), hn::And(bits + like(bits, E::kLastKept / 2), like(bits, -E::kLastKept)));
      const V guess = hn::ApproximateReciprocal(root);
      const V error = hn::NegMulAdd(root, guess, like(a, 1));
      const V step = TILEHOST_AVX512 ? error : hn::MulAdd(error, error, error);
      return hn::IfThenElse(hn::Eq(error, error), hn::MulAdd(guess, step, guess), guess);
    }
#endif
    return like(a, 1) / E::rounded(hn::Sqrt(a));
  }
};

// Of one input, or of the sum or difference of two.
template <bool kSubtracts = false>
struct Exp : Lengthy<Settled> {
  static constexpr bool kHasTwoParts = true;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return exp_of<E::kSize == 2>(a);
  }
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return apply<E>(E::rounded(kSubtracts ? a - b : a + b));
  }
  template <typename E, typename V>
  static HWY_INLINE V begin(V a) {
    return a;
  }
  template <typename E, typename V>
  static HWY_INLINE V begin(V a, V b) {
    return E::rounded_in_range(kSubtracts ? a - b : a + b);
  }
  template <typename V, int kCount>
  static HWY_INLINE bool can_finish(const V (&begun)[kCount]) {
    return have_normal_exps(begun);
  }
  template <typename E, typename V>
  static HWY_INLINE V finish(V begun) {
    return exp_in_range<E::kSize == 2, true>(begun);
  }
};

struct Log : Lengthy<Settled> {
  static constexpr bool kRepairs = true;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return log_of_normal<E::kSize == 2>(a);
  }
  template <typename E, typename V>
  static HWY_INLINE auto ordinary(V /*result*/, V a) {
    return is_normal(a);
  }
  template <typename E, typename V>
  static HWY_INLINE V repair(V /*result*/, V a) {
    return log_of<E::kSize == 2>(a);
  }
};

struct Tanh : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return tanh_of(a);
  }
};

struct Divide : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return a / b;
  }
};

constexpr MapTable make_table() {
  MapTable table;
  table.add<MapOp::kReciprocal, Reciprocal, kFloats>();
  table.add<MapOp::kSqrt, Sqrt, kFloats>();
  table.add<MapOp::kRsqrt, Rsqrt, kFloats>();
  table.add<MapOp::kExp, Exp<>, kFloats>();
  table.add<MapOp::kLog, Log, kFloats>();
  table.add<MapOp::kTanh, Tanh, kFloats>();
  table.add<MapOp::kDivide, Divide, kFloats>();
  // With no block kernel, every target lowers pow to the same rows, and so takes the same way through them.
  for_each_type<kFloats>([&](DType type, auto element) {
    table.kernels[static_cast<int>(MapOp::kPow)][static_cast<int>(type)].rows = &power_kernel<decltype(element)>;
  });
  table.add<MapOp::kExpOfSum, Exp<>, kFloats>();
  table.add<MapOp::kExpOfDifference, Exp<true>, kFloats>();
  return table;
}

constexpr RunTable make_run_table() {
  RunTable table;
  table.add<MapOp::kExp, Exp<>>();
  table.add<MapOp::kTanh, Tanh>();
  table.add<MapOp::kSqrt, Sqrt>();
  table.add<MapOp::kRsqrt, Rsqrt>();
  table.add<MapOp::kReciprocal, Reciprocal>();
  table.add<MapOp::kDivide, Divide>();
  table.add<MapOp::kExpOfSum, Exp<>>();
  table.add<MapOp::kExpOfDifference, Exp<true>>();
  return table;
}

}  // namespace

constinit const MapTable kMathOps = make_table();
constinit const RunTable kMathRuns = make_run_table();

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
