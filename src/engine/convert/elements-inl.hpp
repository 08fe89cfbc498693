// Every element type of up to 32 bits as f32 lanes, and every float type from them.
#if defined(TILEHOST_ENGINE_CONVERT_ELEMENTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_ELEMENTS_INL
#undef TILEHOST_ENGINE_CONVERT_ELEMENTS_INL
#else
#define TILEHOST_ENGINE_CONVERT_ELEMENTS_INL
#endif

#include <array>

#include "tilehost/engine/convert/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

// The integer that holds one element within a stage.
template <DType kType>
using Stored = std::conditional_t<numeric::is_integer(kType) && !numeric::is_unsigned(kType),
                                  hwy::SignedFromSize<size_of(kType)>, hwy::UnsignedFromSize<size_of(kType)>>;

template <DType kType, typename Count>
HWY_INLINE IntVec load_integers(const std::byte* from, Count count) {
  const IntVec value = lanes::load_widened<Stored<kType>>(Ints(), from, count);
  return kType == DType::kI4x2 ? hn::ShiftRight<28>(hn::ShiftLeft<28>(value)) : value;
}

// table[index] for indices up to 15.
template <auto kEntry>
HWY_INLINE IntVec look_up(IntVec index) {
  alignas(16) static constexpr auto kTable = [] {
    std::array<std::uint8_t, 16> table = {};
    for (int at = 0; at < 16; ++at) table[at] = kEntry(at);
    return table;
  }();
  const auto table = hn::LoadDup128(hn::Repartition<std::uint8_t, Ints>(), kTable.data());
  return hn::TableLookupBytesOr0(table, hn::Or(index, hn::Set(Ints(), ~0xff)));
}

// HiF8's codes come in groups of eight, within which the exponent moves away from zero.
constexpr int hif8_group_exponent(int group) { return numeric::bits_of(numeric::hif8::decode(8 * group)) >> 23; }
constexpr int hif8_group_step(int group) { return 8 >> numeric::hif8::mantissa_bits(hif8_group_exponent(group) - 127); }
constexpr int hif8_code_above_one(int distance) { return numeric::hif8::first_code(distance); }
constexpr int hif8_code_below_one(int distance) { return numeric::hif8::first_code(-distance); }

HWY_INLINE FloatVec decode_hif8(IntVec code) {
  const Ints di;
  const IntVec magnitude = hn::And(code, hn::Set(di, 0x7f));
  const IntVec group = hn::ShiftRight<3>(magnitude);
  const IntVec first = hn::ShiftLeft<23>(look_up<hif8_group_exponent>(group));
  const IntVec within = hn::ShiftLeft<20>(hn::Mul(hn::And(code, hn::Set(di, 7)), look_up<hif8_group_step>(group)));
  const IntVec below_one =
      hn::Sub(hn::Add(first, hn::And(within, hn::Set(di, 0x7fffff))), hn::And(within, hn::Set(di, 0x7f800000)));
  IntVec bits = hn::IfThenElse(hn::Lt(first, hn::Set(di, 127 << 23)), below_one, hn::Add(first, within));
  bits = hn::IfThenElse(hn::Eq(group, hn::Zero(di)), hn::ShiftLeft<23>(hn::Add(magnitude, hn::Set(di, 104))), bits);
  bits = hn::IfThenElse(hn::Eq(magnitude, hn::Set(di, numeric::hif8::kInfinity)), hn::Set(di, 0x7f800000), bits);
  bits = hn::Or(bits, hn::And(hn::ShiftLeft<24>(code), hn::SignBit(di)));
  bits = hn::IfThenElse(hn::Eq(code, hn::Set(di, numeric::hif8::kNaN)), hn::Set(di, 0x7fc00000), bits);
  return hn::BitCast(Floats(), hn::IfThenZeroElse(hn::Eq(code, hn::Zero(di)), bits));
}

// Of values that need no rounding.
HWY_INLINE IntVec encode_hif8(FloatVec value) {
  const Ints di;
  const IntVec bits = hn::BitCast(di, hn::Abs(value));
  const IntVec exponent = hn::Sub(hn::ShiftRight<23>(bits), hn::Set(di, 127));
  const IntVec distance = hn::Abs(exponent);
  const IntVec first = hn::IfThenElse(hn::Lt(exponent, hn::Zero(di)), look_up<hif8_code_below_one>(distance),
                                      look_up<hif8_code_above_one>(distance));
  IntVec mantissa = hn::And(hn::ShiftRight<20>(bits), hn::Set(di, 7));
  mantissa = hn::IfThenElse(hn::Gt(distance, hn::Set(di, 3)), hn::ShiftRight<1>(mantissa), mantissa);
  mantissa = hn::IfThenElse(hn::Gt(distance, hn::Set(di, 7)), hn::ShiftRight<1>(mantissa), mantissa);
  IntVec code =
      hn::IfThenElse(hn::Lt(exponent, hn::Set(di, -15)), hn::Add(exponent, hn::Set(di, 23)), hn::Add(first, mantissa));
  code = hn::IfThenElse(hn::Gt(exponent, hn::Set(di, 15)), hn::Set(di, numeric::hif8::kInfinity), code);
  code = hn::Or(code, hn::And(hn::ShiftRight<24>(hn::BitCast(di, value)), hn::Set(di, 0x80)));
  code = hn::IfThenElse(hn::Gt(bits, hn::Set(di, 0x7f800000)), hn::Set(di, numeric::hif8::kNaN), code);
  return hn::IfThenZeroElse(hn::Eq(bits, hn::Zero(di)), code);
}

HWY_INLINE FloatVec decode_e8m0(IntVec code) {
  const Ints di;
  const auto is_special = hn::Or(hn::Eq(code, hn::Zero(di)), hn::Eq(code, hn::Set(di, numeric::e8m0::kNaN)));
  return hn::BitCast(Floats(), hn::Or(hn::ShiftLeft<23>(code), hn::IfThenElseZero(is_special, hn::Set(di, 0x400000))));
}

template <DType kType, typename Count>
HWY_INLINE FloatVec load_floats(const std::byte* from, Count count) {
  if constexpr (kType == DType::kF32) {
    return lanes::load(Floats(), from, count);
  } else if constexpr (numeric::is_integer(kType)) {
    return hn::ConvertTo(Floats(), load_integers<kType>(from, count));
  } else if constexpr (kType == DType::kHiF8) {
    return decode_hif8(load_integers<kType>(from, count));
  } else if constexpr (kType == DType::kF8E8M0) {
    return decode_e8m0(load_integers<kType>(from, count));
  } else {
    return lanes::load_f32<numeric::SmallFloat<kType>>(Floats(), from, count);
  }
}

template <DType kType, typename Count>
HWY_INLINE void store_floats(FloatVec value, std::byte* to, Count count) {
  if constexpr (kType == DType::kF32) {
    lanes::store(value, Floats(), to, count);
  } else if constexpr (kType == DType::kHiF8) {
    lanes::store_truncated<std::uint8_t>(encode_hif8(value), Ints(), to, count);
  } else {
    lanes::store_f32<numeric::SmallFloat<kType>>(value, Floats(), to, count);
  }
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
