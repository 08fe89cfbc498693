// Every rounding mode is written once, for whole numbers. A float format's values are whole numbers of steps, so
// rounding to one is an exact scaling on either side of that.
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/rounding_stages.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

// The first 32 bits of the fraction are compared with the random word in halves, which f32 holds exactly.
HWY_INLINE FloatVec round_stochastically(FloatVec value, IntVec random) {
  const Floats d;
  const Ints di;
  const FloatVec whole = hn::Trunc(hn::Abs(value));
  const FloatVec fraction = hn::Mul(hn::Sub(hn::Abs(value), whole), hn::Set(d, 0x1p16F));
  const FloatVec high = hn::ConvertTo(d, hn::And(hn::ShiftRight<16>(random), hn::Set(di, 0xffff)));
  const FloatVec low = hn::ConvertTo(d, hn::And(random, hn::Set(di, 0xffff)));
  const auto reaches = hn::Ge(hn::Mul(hn::Sub(fraction, high), hn::Set(d, 0x1p16F)), low);
  const auto away = hn::And(reaches, hn::Gt(fraction, hn::Zero(d)));
  return hn::CopySignToAbs(hn::Add(whole, hn::IfThenElseZero(away, hn::Set(d, 1.0F))), value);
}

template <Rounding kMode, typename Place>
HWY_INLINE FloatVec round_to_whole(FloatVec value, const Place& place, const Plane& random) {
  const Floats d;
  if constexpr (kMode == Rounding::kNearestEven) {
    return hn::Round(value);
  } else if constexpr (is_fused_for_integers(kMode)) {
    return round_directed(value, kMode);
  } else if constexpr (kMode == Rounding::kOdd) {
    const FloatVec whole = hn::Trunc(value);
    const FloatVec half = hn::Trunc(hn::Mul(whole, hn::Set(d, 0.5F)));
    const FloatVec odd = hn::Add(hn::Add(half, half), hn::CopySignToAbs(hn::Set(d, 1.0F), value));
    return hn::IfThenElse(hn::Eq(whole, value), value, odd);
  } else {
    return round_stochastically(value, place.fetch(Ints(), random));
  }
}

template <Rounding kMode>
HWY_FLATTEN void to_whole_number(const Pass& pass) {
  const Plane random = pass.parameters[kRandom];
  for_each_place<4, 4>(Floats(), pass, [&](auto place) HWY_ATTR {
    const FloatVec value = lanes::load(Floats(), place.from, place.count);
    lanes::store(round_to_whole<kMode>(value, place, random), Floats(), place.to, place.count);
  });
}

// 2^(mantissa bits) at each biased f32 exponent, as the distance from the bits of 1.0.
HWY_INLINE IntVec hif8_widths(IntVec exponent) {
  const Ints di;
  const IntVec distance = hn::Abs(hn::Sub(exponent, hn::Set(di, 127 << 23)));
  const auto within = [&](int limit) HWY_ATTR {
    return hn::IfThenElseZero(hn::Lt(distance, hn::Set(di, limit << 23)), hn::Set(di, 1 << 23));
  };
  return hn::Add(hn::Add(within(4), within(8)), within(16));
}

template <Rounding kMode, bool kTapered>
HWY_FLATTEN void to_float_grid(const Pass& pass) {
  const Floats d;
  const Ints di;
  const numeric::FloatFormat format = numeric::format_of(pass.final_type);
  const int min_exponent = kTapered ? numeric::hif8::kMinExponent : format.min_exponent();
  const IntVec lowest = hn::Set(di, (min_exponent + 127) << 23);
  const IntVec fixed_width = hn::Set(di, format.mantissa_bits << 23);
  const float infinity = std::numeric_limits<float>::infinity();
  const float largest = numeric::largest_finite(pass.final_type);
  const FloatVec low = hn::Set(d, numeric::overflows_to_infinity({kMode}, true) ? -infinity : -largest);
  const FloatVec high = hn::Set(d, numeric::overflows_to_infinity({kMode}, false) ? infinity : largest);
  const Plane random = pass.parameters[kRandom];
  for_each_place<4, 4>(d, pass, [&](auto place) HWY_ATTR {
    const FloatVec value = lanes::load(d, place.from, place.count);
    const IntVec field = hn::And(hn::BitCast(di, value), hn::Set(di, 255 << 23));
    const IntVec exponent = hn::Min(hn::Max(field, lowest), hn::Set(di, 254 << 23));
    const IntVec width = kTapered ? hif8_widths(exponent) : fixed_width;
    // Two factors each way, because bf16's smallest step has no reciprocal in f32.
    const auto times = [&](FloatVec number, IntVec power) HWY_ATTR { return hn::Mul(number, hn::BitCast(d, power)); };
    const FloatVec steps =
        times(times(value, hn::Sub(hn::Set(di, 255 << 23), exponent)), hn::Add(hn::Set(di, 126 << 23), width));
    const FloatVec whole = round_to_whole<kMode>(steps, place, random);
    const FloatVec rounded = times(times(whole, hn::Sub(hn::Set(di, 127 << 23), width)), exponent);
    const auto is_finite = hn::RebindMask(d, hn::Lt(field, hn::Set(di, 255 << 23)));
    lanes::store(hn::IfThenElse(is_finite, hn::Min(hn::Max(rounded, low), high), value), d, place.to, place.count);
  });
}

struct Stages {
  Stage whole_number;
  Stage float_grid;
  Stage hif8_grid;
};

template <Rounding kMode>
constexpr Stages kStages = {to_whole_number<kMode>, to_float_grid<kMode, false>, to_float_grid<kMode, true>};

}  // namespace

Stage find_rounding_stage(Rounding rounding, DType type) {
  using enum Rounding;
  static constexpr Stages kByMode[] = {kStages<kNearestEven>, kStages<kHalfAway>, kStages<kTowardZero>, kStages<kUp>,
                                       kStages<kDown>,        kStages<kOdd>,      kStages<kStochastic>};
  const Stages& stages = kByMode[static_cast<int>(rounding)];
  return is_integer(type) ? stages.whole_number : type == DType::kHiF8 ? stages.hif8_grid : stages.float_grid;
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::conversion {

HWY_EXPORT(find_rounding_stage);

Stage rounding_stage(Rounding rounding, DType type) {
  return HWY_DYNAMIC_DISPATCH(find_rounding_stage)(rounding, type);
}

}  // namespace tilehost::engine::conversion
#endif
