// Operations of a few machine instructions, on floats and integers alike.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/basic_ops.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/map/run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

struct Subtract : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return a - b;
  }
};

struct Abs : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return hn::Abs(a);
  }
};

struct Negate : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return like(a, 0) - a;
  }
};

struct ClearSign : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V bits) {
    return hn::AndNot(like(bits, hwy::SignMask<hn::TFromV<V>>()), bits);
  }
};

struct FlipSign : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V bits) {
    return hn::Xor(like(bits, hwy::SignMask<hn::TFromV<V>>()), bits);
  }
};

struct Identity : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return a;
  }
};

struct LeakyRelu : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V slope) {
    return hn::IfThenElse(a > like(a, 0), a, a * slope);
  }
};

struct FusedMultiplyAdd : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b, V c) {
    return fused(a, b, c);
  }
};

template <typename First>
struct ThenRelu : Settled {
  template <typename E, typename V, typename... Rest>
  static HWY_INLINE V apply(V a, Rest... rest) {
    return rectified(First::template apply<E>(a, rest...));
  }
};

template <typename First>
struct ThenAdd : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b, V c) {
    constexpr bool kIsF16 = std::is_same_v<E, Elements<hwy::float16_t>>;
    if constexpr (TILEHOST_AVX512 && kIsF16 && !std::is_same_v<First, Multiply>) {
      // Conversions take the most time. A subnormal sum is exact, and one this much larger overflows as it would in
      // f16.
      constexpr float kScale = 0x1p112F;
      const V sum = fused(a, like(a, kScale), b * like(a, std::is_same_v<First, Add> ? kScale : -kScale));
      return fused(tops<13>(rounded_on_top<13>(sum)), like(a, 1 / kScale), c);
    } else if constexpr (TILEHOST_AVX2 && kIsF16) {
      // Conversions keep the adders busy, so the multipliers add.
      const V one = like(a, 1);
      const V first =
          std::is_same_v<First, Multiply> ? a * b : fused(b, std::is_same_v<First, Add> ? one : hn::Neg(one), a);
      return fused(E::rounded(first), one, c);
    } else {
      return E::rounded(First::template apply<E>(a, b)) + c;
    }
  }
};

template <typename First>
struct ThenMultiply : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b, V c) {
    return E::rounded(First::template apply<E>(a, b)) * c;
  }
};

constexpr MapTable make_table() {
  MapTable table;
  table.add<MapOp::kAbs, Abs, kSigned>();
  table.add<MapOp::kNegate, Negate, kBits>();
  table.add<MapOp::kRelu, ThenRelu<Identity>, kFloats | kSigned>();
  table.add<MapOp::kAdd, Add, kFloats | kBits>();
  table.add<MapOp::kSubtract, Subtract, kFloats | kBits>();
  table.add<MapOp::kMultiply, Multiply, kFloats | kBits>();
  table.add<MapOp::kMin, Min, kFloats | kIntegers>();
  table.add<MapOp::kMax, Max, kFloats | kIntegers>();
  table.add<MapOp::kLeakyRelu, LeakyRelu, kFloats>();
  table.add<MapOp::kAddRelu, ThenRelu<Add>, kFloats | kSigned>();
  table.add<MapOp::kSubtractRelu, ThenRelu<Subtract>, kFloats | kSigned>();
  table.add<MapOp::kFusedMultiplyAdd, FusedMultiplyAdd, kFloats>();
  table.add<MapOp::kMultiplyAdd, ThenAdd<Multiply>, kFloats | kBits>();
  table.add<MapOp::kMultiplyAddRelu, ThenRelu<ThenAdd<Multiply>>, kFloats>();
  table.add<MapOp::kAddAdd, ThenAdd<Add>, kFloats | kBits>();
  table.add<MapOp::kSubtractAdd, ThenAdd<Subtract>, kFloats | kBits>();
  table.add<MapOp::kAddMultiply, ThenMultiply<Add>, kFloats>();
  table.add<MapOp::kMultiplyMultiply, ThenMultiply<Multiply>, kFloats>();
  for_each_type<kFloats>([&](DType type, auto element) {
    using Bits = hwy::UnsignedFromSize<sizeof element>;
    table.add<MapOp::kAbs, ClearSign, Bits>(type);
    table.add<MapOp::kNegate, FlipSign, Bits>(type);
  });
  return table;
}

constexpr RunTable make_run_table() {
  RunTable table;
  table.add<MapOp::kRelu, ThenRelu<Identity>>();
  table.add<MapOp::kAdd, Add>();
  table.add<MapOp::kSubtract, Subtract>();
  table.add<MapOp::kMultiply, Multiply>();
  table.add<MapOp::kMin, Min>();
  table.add<MapOp::kMax, Max>();
  table.add<MapOp::kAddRelu, ThenRelu<Add>>();
  table.add<MapOp::kSubtractRelu, ThenRelu<Subtract>>();
  table.add<MapOp::kMultiplyAdd, ThenAdd<Multiply>>();
  table.add<MapOp::kAddAdd, ThenAdd<Add>>();
  table.add<MapOp::kSubtractAdd, ThenAdd<Subtract>>();
  table.add<MapOp::kAddMultiply, ThenMultiply<Add>>();
  table.add<MapOp::kMultiplyMultiply, ThenMultiply<Multiply>>();
  return table;
}

}  // namespace

constinit const MapTable kBasicOps = make_table();
constinit const RunTable kBasicRuns = make_run_table();

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
