// Copies and logic on bits; shifts, division and powers on integers; remainders of any type.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/integer_ops.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/math/arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

struct Copy : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return a;
  }
};

struct Not : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a) {
    return hn::Not(a);
  }
};

struct And : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::And(a, b);
  }
};

struct Or : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Or(a, b);
  }
};

struct Xor : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Xor(a, b);
  }
};

struct PreparingSecond : Functor {
  static constexpr bool kPreparesSecond = true;
};

template <bool kLeft>
struct Shift : PreparingSecond {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V count) {
    return shift<kLeft>(a, count);
  }
};

struct ShiftKeepingSign : PreparingSecond {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V count) {
    const V sign = like(a, hwy::SignMask<hn::TFromV<V>>());
    return hn::Or(hn::And(sign, a), hn::AndNot(sign, shift<true>(a, count)));
  }
};

template <bool kLeft>
struct ShiftModulo : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V count) {
    const V rest = hn::And(count, like(count, 8 * E::kSize - 1));
    return kLeft ? a << rest : a >> rest;
  }
};

struct Divide : PreparingSecond {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::IfThenZeroElse(b == like(b, 0), integer_quotient(a, b));
  }
};

struct Remainder : PreparingSecond {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return truncated_remainder(a, b);
  }
};

struct Modulo : PreparingSecond {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return floored_remainder(a, b);
  }
};

// A quotient of two 16-bit floats that is below 2^12 is too far from a whole number to be rounded onto one. That of two
// bf16 may also vanish, which only a floor would notice.
template <typename Exact>
struct HalfRemainder : Lengthy<Settled> {
  static constexpr bool kFloored = std::is_same_v<Exact, Modulo>;
  static constexpr bool kRepairs = true;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    const V whole = kFloored ? hn::Floor(a / b) : hn::Trunc(a / b);
    return hn::CopySign(fused(hn::Neg(whole), b, a), kFloored ? b : a);
  }
  template <typename E, typename V>
  static HWY_INLINE auto ordinary(V result, V a, V b) {
    // An infinite b leaves a NaN.
    return hn::MulAdd(result, like(a, 0), hn::Abs(a / b)) < like(a, 0x1p12);
  }
  template <typename E, typename V>
  static HWY_INLINE V repair(V /*result*/, V a, V b) {
    return evaluate<Exact, E>(a, b);
  }
};

struct Pow : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return integer_power(a, b);
  }
};

constexpr MapTable make_table() {
  MapTable table;
  table.add<MapOp::kCopy, Copy, kBits>();
  table.add<MapOp::kNot, Not, kBits>();
  table.add<MapOp::kAnd, And, kBits>();
  table.add<MapOp::kOr, Or, kBits>();
  table.add<MapOp::kXor, Xor, kBits>();
  table.add<MapOp::kShiftLeft, Shift<true>, kBits>();
  table.add<MapOp::kShiftRight, Shift<false>, kIntegers>();
  table.add<MapOp::kShiftLeftKeepingSign, ShiftKeepingSign, std::uint16_t>(DType::kI16);
  table.add<MapOp::kShiftLeftKeepingSign, ShiftKeepingSign, std::uint32_t>(DType::kI32);
  table.add<MapOp::kDivide, Divide, kIntegers>();
  table.add<MapOp::kRemainder, Remainder, kFloats | kIntegers>();
  table.add<MapOp::kModulo, Modulo, kFloats | kSigned>();
  table.add<MapOp::kModulo, Remainder, kUnsigned>();
  table.add<MapOp::kRemainder, HalfRemainder<Remainder>, hwy::float16_t>(DType::kF16);
  table.add<MapOp::kRemainder, HalfRemainder<Remainder>, hwy::bfloat16_t>(DType::kBF16);
  table.add<MapOp::kModulo, HalfRemainder<Modulo>, hwy::float16_t>(DType::kF16);
  table.add<MapOp::kPow, Pow, kIntegers>();
  for_each_type<kIntegers>([&](DType type, auto element) {
    using Element = decltype(element);
    if constexpr (sizeof element >= 4) {
      table.add<MapOp::kShiftLeftModulo, ShiftModulo<true>, hwy::MakeUnsigned<Element>>(type);
      table.add<MapOp::kShiftRightModulo, ShiftModulo<false>, Element>(type);
    }
  });
  for_each_type<kFloats>([&](DType type, auto element) {
    using Bits = hwy::UnsignedFromSize<sizeof element>;
    table.add<MapOp::kCopy, Copy, Bits>(type);
    table.add<MapOp::kNot, Not, Bits>(type);
    table.add<MapOp::kAnd, And, Bits>(type);
    table.add<MapOp::kOr, Or, Bits>(type);
    table.add<MapOp::kXor, Xor, Bits>(type);
  });
  return table;
}

}  // namespace

constinit const MapTable kIntegerOps = make_table();

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
