// Division, roots and transcendental functions on floats.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/math_ops.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/kernel-inl.hpp"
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

struct Rsqrt : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return like(a, 1) / E::rounded(hn::Sqrt(a));
  }
};

struct Exp : Settled {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return exp_of(a);
  }
};

struct Log : Settled {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return log_of(a);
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

struct Remainder : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return truncated_remainder(a, b);
  }
};

struct Modulo : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return floored_remainder(a, b);
  }
};

struct Pow : Settled {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return pow_of(a, b);
  }
};

struct ExpOfDifference : Settled {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return exp_of(E::rounded(a - b));
  }
};

constexpr MapTable make_table() {
  MapTable table;
  table.add<MapOp::kReciprocal, Reciprocal, kFloats>();
  table.add<MapOp::kSqrt, Sqrt, kFloats>();
  table.add<MapOp::kRsqrt, Rsqrt, kFloats>();
  table.add<MapOp::kExp, Exp, kFloats>();
  table.add<MapOp::kLog, Log, kFloats>();
  table.add<MapOp::kTanh, Tanh, kFloats>();
  table.add<MapOp::kDivide, Divide, kFloats>();
  table.add<MapOp::kRemainder, Remainder, kFloats>();
  table.add<MapOp::kModulo, Modulo, kFloats>();
  table.add<MapOp::kPow, Pow, kFloats>();
  table.add<MapOp::kExpOfDifference, ExpOfDifference, kFloats>();
  return table;
}

}  // namespace

constinit const MapTable kMathOps = make_table();

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
