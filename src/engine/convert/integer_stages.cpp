// Stages that work in i32 or i64 lanes, and the packing of nibbles.
#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/integer_stages.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

using Longs = hn::ScalableTag<std::int64_t>;
using Doubles = hn::ScalableTag<double>;
using LongVec = hn::Vec<Longs>;

template <DType kFrom>
HWY_FLATTEN void widen_to_i32(const Pass& pass) {
  for_each_place<4, size_of(kFrom)>(Ints(), pass, [](auto place) HWY_ATTR {
    lanes::store(load_integers<kFrom>(place.from, place.count), Ints(), place.to, place.count);
  });
}

template <typename From>
HWY_FLATTEN void widen_to_16_bits(const Pass& pass) {
  const hn::ScalableTag<std::int16_t> d;
  for_each_place<2, 1>(d, pass, [&](auto place) HWY_ATTR {
    lanes::store(lanes::load_widened<From>(d, place.from, place.count), d, place.to, place.count);
  });
}

template <typename From>
HWY_FLATTEN void widen_to_i64(const Pass& pass) {
  const Longs d;
  const bool saturates = std::is_same_v<From, std::uint64_t> && pass.overflow != Overflow::kWrap;
  for_each_place<8, sizeof(From)>(d, pass, [&](auto place) HWY_ATTR {
    LongVec value = lanes::load_widened<From>(d, place.from, place.count);
    if (saturates) value = hn::IfThenElse(hn::Lt(value, hn::Zero(d)), hn::Set(d, INT64_MAX), value);
    lanes::store(value, d, place.to, place.count);
  });
}

HWY_FLATTEN void f32_to_i64(const Pass& pass) {
  const Longs d;
  for_each_place<8, 4>(d, pass, [&](auto place) HWY_ATTR {
    const hn::Rebind<float, Longs> df;
    const auto given = lanes::load(df, place.from, place.count);
#if TILEHOST_AVX512
    // Whatever is out of range becomes the lowest value.
    const __m512i whole = _mm512_maskz_cvtps_epi64(hn::Eq(given, given).raw, given.raw);
    const __mmask8 too_high = hn::Ge(given, hn::Set(df, 0x1p63F)).raw;
    lanes::store({_mm512_mask_mov_epi64(whole, too_high, hn::Set(d, INT64_MAX).raw)}, d, place.to, place.count);
#else
    if (HWY_LIKELY(hn::AllTrue(df, hn::Abs(given) < hn::Set(df, 0x1p31F)))) {
      return lanes::store(hn::PromoteTo(d, hn::NearestInt(given)), d, place.to, place.count);
    }
    const Doubles dd;
    const auto value = hn::Round(hn::PromoteTo(dd, given));
    const auto too_high = hn::Ge(value, hn::Set(dd, 0x1p63));
    const auto inside = hn::Lt(hn::Abs(value), hn::Set(dd, 0x1p63));
    const auto too_low = hn::Le(value, hn::Set(dd, -0x1p63));
    LongVec whole = hn::ConvertTo(d, hn::IfThenElseZero(inside, value));
    whole = hn::IfThenElse(hn::RebindMask(d, too_high), hn::Set(d, INT64_MAX), whole);
    lanes::store(hn::IfThenElse(hn::RebindMask(d, too_low), hn::Set(d, INT64_MIN), whole), d, place.to, place.count);
#endif
  });
}

// Clears the bits of `low`, and sets the next one up if any of them was set.
HWY_INLINE LongVec fold_into_odd(LongVec bits, LongVec low) {
  return hn::AndNot(low, hn::Or(bits, hn::Add(hn::And(bits, low), low)));
}

// Rounding a long number to odd lets a double hold it, and does not change its nearest floats.
HWY_INLINE hn::Vec<Doubles> to_odd_doubles(LongVec value) {
  const Longs d;
  constexpr std::int64_t kLeastLong = std::int64_t{1} << 53;
  const auto is_short = hn::Eq(hn::And(value + hn::Set(d, kLeastLong), hn::Set(d, -2 * kLeastLong)), hn::Zero(d));
  return hn::ConvertTo(Doubles(), hn::IfThenElse(is_short, value, fold_into_odd(value, hn::Set(d, 0x7ff))));
}

HWY_INLINE hn::Vec<Doubles> to_odd_doubles(hn::Vec<hn::Rebind<std::int32_t, Longs>> value) {
  return hn::PromoteTo(Doubles(), value);
}

// Whether every i32 of the source is within 2^24 of 0, and so the same f32 in any rounding.
HWY_INLINE bool fit_f32(const Pass& pass) {
  const Ints d;
  const IntVec reach = hn::Set(d, 1 << 24);
  IntVec bits = hn::Zero(d);
  for_each_place<4, 4>(
      d, pass, [&](auto place) HWY_ATTR { bits = hn::Or(bits, lanes::load(d, place.from, place.count) + reach); });
  return hn::AllTrue(d, hn::ShiftRight<25>(bits) == hn::Zero(d));
}

template <typename Lane>
HWY_FLATTEN void integer_to_f32(const Pass& pass) {
  if (sizeof(Lane) == 4 && fit_f32(pass)) {
    return for_each_place<4, 4>(Ints(), pass, [&](auto place) HWY_ATTR {
      lanes::store(hn::ConvertTo(Floats(), lanes::load(Ints(), place.from, place.count)), Floats(), place.to,
                   place.count);
    });
  }
  const Longs d;
  const Doubles dd;
  const hn::Rebind<float, Longs> df;
  constexpr std::int64_t kDropped = (std::int64_t{1} << (52 - 23)) - 1;
  const Rounding mode = pass.rounding;
  const std::int64_t nearest = mode == Rounding::kNearestEven ? kDropped / 2
                               : mode == Rounding::kHalfAway  ? kDropped / 2 + 1
                                                              : 0;
  const LongVec if_positive = hn::Set(d, mode == Rounding::kUp ? kDropped : nearest);
  const LongVec if_negative = hn::Set(d, mode == Rounding::kDown ? kDropped : nearest);
  const LongVec if_odd = hn::Set(d, mode == Rounding::kNearestEven ? 1 : 0);
  const LongVec sticky = hn::Set(d, mode == Rounding::kOdd ? kDropped : 0);
  for_each_place<4, sizeof(Lane)>(d, pass, [&](auto place) HWY_ATTR {
    const auto value = lanes::load(hn::Rebind<Lane, Longs>(), place.from, place.count);
#if TILEHOST_AVX512
    if constexpr (sizeof(Lane) == 8) {
      if (mode == Rounding::kNearestEven)
        return lanes::store({_mm512_cvtepi64_ps(value.raw)}, df, place.to, place.count);
    }
#endif
    const auto wide = to_odd_doubles(value);
    if (mode == Rounding::kNearestEven) return lanes::store(hn::DemoteTo(df, wide), df, place.to, place.count);
    const LongVec bits = fold_into_odd(hn::BitCast(d, wide), sticky);
    const LongVec increment = hn::Add(hn::IfThenElse(hn::Lt(bits, hn::Zero(d)), if_negative, if_positive),
                                      hn::And(hn::ShiftRight<52 - 23>(bits), if_odd));
    const LongVec rounded = hn::AndNot(hn::Set(d, kDropped), hn::Add(bits, increment));
    lanes::store(hn::DemoteTo(df, hn::BitCast(dd, rounded)), df, place.to, place.count);
  });
}

template <typename Lane>
HWY_FLATTEN void shift(const Pass& pass) {
  const hn::ScalableTag<Lane> d;
  const Plane amounts = pass.parameters[kShift];
  for_each_place<sizeof(Lane), sizeof(Lane)>(d, pass, [&](auto place) HWY_ATTR {
    const auto amount = hn::And(place.fetch(d, amounts), hn::Set(d, 31));
    lanes::store(hn::Shr(lanes::load(d, place.from, place.count), amount), d, place.to, place.count);
  });
}

HWY_FLATTEN void subtract_zero_point(const Pass& pass) {
  const Longs d;
  const Plane zero_points = pass.parameters[kSourceZeroPoint];
  for_each_place<8, 8>(d, pass, [&](auto place) HWY_ATTR {
    lanes::store(hn::Sub(lanes::load(d, place.from, place.count), place.fetch(d, zero_points)), d, place.to,
                 place.count);
  });
}

// The differences of the high and the low halves are exact in f32, so their sum is the only rounding.
HWY_FLATTEN void difference_as_f32(const Pass& pass) {
  const Ints d;
  const Plane zero_points = pass.parameters[kSourceZeroPoint];
  const IntVec low_half = hn::Set(d, 0xffff);
  for_each_place<4, 4>(d, pass, [&](auto place) HWY_ATTR {
    const IntVec value = lanes::load(d, place.from, place.count);
    const IntVec zero_point = place.fetch(d, zero_points);
    const FloatVec high = hn::ConvertTo(Floats(), hn::ShiftRight<16>(value) - hn::ShiftRight<16>(zero_point));
    const FloatVec low = hn::ConvertTo(Floats(), hn::And(value, low_half) - hn::And(zero_point, low_half));
    lanes::store(high * hn::Set(Floats(), 0x1p16F) + low, Floats(), place.to, place.count);
  });
}

template <typename To, typename Lane>
HWY_FLATTEN void narrow(const Pass& pass) {
  const hn::ScalableTag<Lane> d;
  const auto bound = [&](std::int64_t limit) HWY_ATTR {
    using Range = std::numeric_limits<Lane>;
    return hn::Set(d, static_cast<Lane>(std::clamp<std::int64_t>(limit, Range::min(), Range::max())));
  };
  const auto low = bound(pass.rounded_limits.low);
  const auto high = bound(pass.rounded_limits.high);
  const auto lowest = bound(pass.limits.low);
  const auto highest = bound(pass.limits.high);
  const Plane zero_points = pass.parameters[kZeroPoint];
  const bool has_zero_point = pass.has_zero_point;
  for_each_place<sizeof(To), sizeof(Lane)>(d, pass, [&](auto place) HWY_ATTR {
    auto value = hn::Min(hn::Max(lanes::load(d, place.from, place.count), low), high);
    if (has_zero_point) value = hn::Min(hn::Max(hn::Add(value, place.fetch(d, zero_points)), lowest), highest);
    lanes::store_truncated<To>(value, d, place.to, place.count);
  });
}

using Pairs = hn::ScalableTag<std::uint16_t>;

HWY_FLATTEN void unpack(const Pass& pass) {
  const Pairs d;
  for_each_place<2, 1>(d, pass, [&](auto place) HWY_ATTR {
    const auto pair = lanes::load_widened<std::uint8_t>(d, place.from, place.count);
    lanes::store(hn::And(hn::Or(pair, hn::ShiftLeft<4>(pair)), hn::Set(d, 0x0f0f)), d, place.to, place.count);
  });
}

HWY_FLATTEN void pack(const Pass& pass) {
  const Pairs d;
  for_each_place<1, 2>(d, pass, [&](auto place) HWY_ATTR {
    const auto pair = hn::And(lanes::load(d, place.from, place.count), hn::Set(d, 0x0f0f));
    lanes::store_truncated<std::uint8_t>(hn::Or(pair, hn::ShiftRight<4>(pair)), d, place.to, place.count);
  });
}

}  // namespace

Stage find_widen_stage(DType to, DType from) {
  if (size_of(to) == 2) return from == DType::kI8 ? widen_to_16_bits<std::int8_t> : widen_to_16_bits<std::uint8_t>;
  switch (from) {
    case DType::kI4x2:
      return widen_to_i32<DType::kI4x2>;
    case DType::kI8:
      return widen_to_i32<DType::kI8>;
    case DType::kU8:
      return widen_to_i32<DType::kU8>;
    case DType::kI16:
      return widen_to_i32<DType::kI16>;
    case DType::kU16:
      return widen_to_i32<DType::kU16>;
    case DType::kI32:
      return widen_to_i64<std::int32_t>;
    case DType::kU32:
      return widen_to_i64<std::uint32_t>;
    case DType::kU64:
      return widen_to_i64<std::uint64_t>;
    default:
      return f32_to_i64;
  }
}

Stage find_shift_stage(DType type) { return type == DType::kI32 ? shift<std::int32_t> : shift<std::int64_t>; }

Stage find_narrow_stage(DType to, DType from) {
  using std::int8_t, std::int16_t, std::int32_t, std::int64_t;
  static constexpr Stage kFromI32[] = {narrow<int8_t, int32_t>, narrow<int16_t, int32_t>, narrow<int32_t, int32_t>};
  static constexpr Stage kFromI64[] = {narrow<int8_t, int64_t>, narrow<int16_t, int64_t>, narrow<int32_t, int64_t>,
                                       narrow<int64_t, int64_t>};
  return (from == DType::kI32 ? kFromI32 : kFromI64)[__builtin_ctz(size_of(to))];
}

Stage find_source_zero_point_stage(DType to) { return to == DType::kF32 ? difference_as_f32 : subtract_zero_point; }
Stage find_integer_to_f32_stage(DType lanes) {
  return lanes == DType::kI32 ? integer_to_f32<std::int32_t> : integer_to_f32<std::int64_t>;
}
Stage find_nibble_stage(bool packs) { return packs ? pack : unpack; }

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::conversion {

HWY_EXPORT(find_widen_stage);
HWY_EXPORT(find_shift_stage);
HWY_EXPORT(find_narrow_stage);
HWY_EXPORT(find_integer_to_f32_stage);
HWY_EXPORT(find_source_zero_point_stage);
HWY_EXPORT(find_nibble_stage);

Stage widen_stage(DType to, DType from) { return HWY_DYNAMIC_DISPATCH(find_widen_stage)(to, from); }
Stage shift_stage(DType lanes) { return HWY_DYNAMIC_DISPATCH(find_shift_stage)(lanes); }
Stage narrow_stage(DType to, DType lanes) { return HWY_DYNAMIC_DISPATCH(find_narrow_stage)(to, lanes); }
Stage integer_to_f32_stage(DType lanes) { return HWY_DYNAMIC_DISPATCH(find_integer_to_f32_stage)(lanes); }
Stage source_zero_point_stage(DType to) { return HWY_DYNAMIC_DISPATCH(find_source_zero_point_stage)(to); }
Stage nibble_stage(bool packs) { return HWY_DYNAMIC_DISPATCH(find_nibble_stage)(packs); }

}  // namespace tilehost::engine::conversion
#endif
