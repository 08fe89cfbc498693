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

// Min or Max of 16-bit floats, or Relu if there is one input, on their bits: those need no widening. As signed
// integers they are in order, unless both are negative.
template <bool kLargest, DType kType>
struct HalfExtreme : Settled {
  template <typename E, typename V, typename... Other>
  static HWY_INLINE V apply(V first, Other... other) {
    const hn::RebindToSigned<typename E::D> d;
    const auto a = hn::BitCast(d, first);
    auto size = hn::And(a, like(a, 0x7fff));
    auto number = hn::Max(a, hn::Zero(d));
    if constexpr (sizeof...(other) > 0) {
      const auto b = hn::BitCast(d, other...);
      size = hn::Max(size, hn::And(b, like(b, 0x7fff)));
      const auto swap = hn::And(hn::Xor(a, b), hn::BroadcastSignBit(hn::And(a, b)));
      number = hn::Xor(kLargest ? hn::Max(a, b) : hn::Min(a, b), swap);
    }
    constexpr numeric::FloatFormat kFormat = numeric::format_of(kType);
    return hn::BitCast(typename E::D(), hn::IfThenElse(size > like(a, kFormat.infinity), like(a, kFormat.nan), number));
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

template <DType kType>
constexpr void add_half_extremes(MapTable& table) {
  table.add<MapOp::kRelu, HalfExtreme<true, kType>, std::uint16_t>(kType);
  table.add<MapOp::kMin, HalfExtreme<false, kType>, std::uint16_t>(kType);
  table.add<MapOp::kMax, HalfExtreme<true, kType>, std::uint16_t>(kType);
}

constexpr MapTable make_table() {
  MapTable table;
  table.add<MapOp::kAbs, Abs, kSigned>();
  table.add<MapOp::kNegate, Negate, kBits>();
  table.add<MapOp::kRelu, ThenRelu<Identity>, kSigned>();
  table.add<MapOp::kRelu, ThenRelu<Identity>, float>(DType::kF32);
  table.add<MapOp::kAdd, Add, kFloats | kBits>();
  table.add<MapOp::kSubtract, Subtract, kFloats | kBits>();
  table.add<MapOp::kMultiply, Multiply, kFloats | kBits>();
  table.add<MapOp::kMin, Min, kIntegers>();
  table.add<MapOp::kMin, Min, float>(DType::kF32);
  table.add<MapOp::kMax, Max, kIntegers>();
  table.add<MapOp::kMax, Max, float>(DType::kF32);
  add_half_extremes<DType::kF16>(table);
  add_half_extremes<DType::kBF16>(table);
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
  table.add<MapOp::kRelu, ThenRelu<Identity>, HalfExtreme<true, DType::kF16>>();
  table.add<MapOp::kAdd, Add>();
  table.add<MapOp::kSubtract, Subtract>();
  table.add<MapOp::kMultiply, Multiply>();
  table.add<MapOp::kMin, Min, HalfExtreme<false, DType::kF16>>();
  table.add<MapOp::kMax, Max, HalfExtreme<true, DType::kF16>>();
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
