// Load, scale, round to nearest even and store, in one pass.
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/float_stages.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

using enum DType;

// Adding this leaves a small float's nearest integer in the low bits.
constexpr float kRounder = 0x1.8p23F;

HWY_INLINE IntVec low_16_bits(FloatVec value) {
  const Floats d;
  const FloatVec multiple = hn::Mul(hn::Round(hn::Mul(value, hn::Set(d, 0x1p-16F))), hn::Set(d, 0x1p16F));
  const FloatVec rest = nan_to_zero(hn::Sub(value, multiple));
  const FloatVec wrapped = hn::IfThenElse(hn::Ge(value, hn::Set(d, 0x1p63F)), hn::Set(d, -1.0F), rest);
  return hn::BitCast(Ints(), hn::Add(wrapped, hn::Set(d, kRounder)));
}

template <DType kTo, bool kZeroPoint>
class Writer {
 public:
  static constexpr bool kNarrow = numeric::is_integer(kTo) && size_of(kTo) < 4;

  HWY_INLINE explicit Writer(const Pass& pass) {
    if constexpr (kNarrow) {
      unusual_ = pass.overflow == Overflow::kWrap;
      low_ = hn::Set(Floats(), static_cast<float>(pass.rounded_limits.low));
      high_ = hn::Set(Floats(), static_cast<float>(pass.rounded_limits.high));
      lowest_ = hn::Set(Ints(), static_cast<std::int32_t>(pass.limits.low));
      highest_ = hn::Set(Ints(), static_cast<std::int32_t>(pass.limits.high));
    } else if constexpr (kTo != kI32) {
      constexpr float kLargest = numeric::largest_finite(kTo);
      unusual_ = pass.overflow == Overflow::kSaturate && pass.final_type == kTo;
      low_ = hn::Set(Floats(), -kLargest);
      high_ = hn::Set(Floats(), kLargest);
    }
  }

  template <typename Count>
  HWY_INLINE void write(FloatVec value, IntVec zero_point, std::byte* to, Count count) const {
    if constexpr (kNarrow) {
      lanes::store_truncated<Stored<kTo>>(narrow(value, zero_point), Ints(), to, count);
    } else if constexpr (kTo == kI32) {
      lanes::store(hn::NearestInt(nan_to_zero(value)), Ints(), to, count);
    } else {
      store_floats<kTo>(unusual_ ? clamp_numbers(value, low_, high_) : value, to, count);
    }
  }

 private:
  HWY_INLINE IntVec narrow(FloatVec value, IntVec zero_point) const {
    if (unusual_) return kZeroPoint ? hn::Add(low_16_bits(value), zero_point) : low_16_bits(value);
    const FloatVec clamped = hn::Min(hn::Max(nan_to_zero(value), low_), high_);
    if (!kZeroPoint) return hn::BitCast(Ints(), hn::Add(clamped, hn::Set(Floats(), kRounder)));
    return hn::Min(hn::Max(hn::Add(hn::NearestInt(clamped), zero_point), lowest_), highest_);
  }

  bool unusual_ = false;  // Integers wrap, or floats saturate.
  FloatVec low_;
  FloatVec high_;
  IntVec lowest_;
  IntVec highest_;
};

template <DType kTo, DType kFrom>
HWY_FLATTEN void plain(const Pass& pass) {
  const Writer<kTo, false> writer(pass);
  for_each_place<size_of(kTo), size_of(kFrom)>(Floats(), pass, [&](auto place) HWY_ATTR {
    writer.write(load_floats<kFrom>(place.from, place.count), hn::Zero(Ints()), place.to, place.count);
  });
}

// A parameter's value along the current row.
template <class D>
struct Current {
  const Plane plane;
  const std::byte* row;
  hn::Vec<D> value;

  HWY_INLINE explicit Current(const Plane& parameter) : plane(parameter), row(plane.base - plane.row_stride) {}

  HWY_INLINE void next_row() {
    row += plane.row_stride;
    hn::TFromD<D> first;
    std::memcpy(&first, row, sizeof first);
    value = hn::Set(D(), first);
  }

  template <typename Count>
  HWY_INLINE void move_to(std::int64_t at, Count count) {
    if (plane.stride != 0) value = lanes::load(D(), row + at * 4, count);
  }
};

template <DType kTo, DType kFrom>
HWY_FLATTEN void affine(const Pass& pass) {
  const Writer<kTo, true> writer(pass);
  Current<Floats> bias(pass.parameters[kBias]);
  Current<Floats> scale(pass.parameters[kScale]);
  Current<Floats> offset(pass.parameters[kOffset]);
  Current<Ints> zero_point(pass.parameters[kZeroPoint]);
  const bool varies = (bias.plane.stride | scale.plane.stride | offset.plane.stride | zero_point.plane.stride) != 0;
  const bool divide = pass.divide;
  const bool relu = pass.relu;
  for (std::int64_t row = 0; row < pass.rows; ++row) {
    std::byte* const to = pass.to.row(row);
    const std::byte* const from = pass.from.row(row);
    bias.next_row();
    scale.next_row();
    offset.next_row();
    zero_point.next_row();
    for_each_vector(Floats(), pass.length, [&](std::int64_t at, auto count) HWY_ATTR {
      if (varies) {
        bias.move_to(at, count);
        scale.move_to(at, count);
        offset.move_to(at, count);
        zero_point.move_to(at, count);
      }
      FloatVec value = hn::Sub(load_floats<kFrom>(from + at * size_of(kFrom), count), bias.value);
      value = hn::Add(divide ? hn::Div(value, scale.value) : hn::Mul(value, scale.value), offset.value);
      if (relu) value = hn::IfThenZeroElse(hn::Le(value, hn::Zero(Floats())), value);
      writer.write(value, zero_point.value, to + at * size_of(kTo), count);
    });
  }
}

constexpr int kTypes = static_cast<int>(kU64) + 1;

struct Table {
  Stage stages[kTypes][kTypes][2] = {};

  template <DType kTo, DType... kFrom>
  constexpr void add_plain() {
    ((stages[static_cast<int>(kTo)][static_cast<int>(kFrom)][0] = plain<kTo, kFrom>), ...);
  }
  template <DType kTo, DType... kFrom>
  constexpr void add_affine() {
    ((stages[static_cast<int>(kTo)][static_cast<int>(kFrom)][1] = affine<kTo, kFrom>), ...);
  }
  template <DType... kType>
  constexpr void add_to_and_from_f32() {
    add_plain<kF32, kType...>();
    (add_plain<kType, kF32>(), ...);
  }
};

constexpr Table kTable = [] {
  Table table;
  table.add_to_and_from_f32<kI8, kU8, kF8E4M3, kF8E5M2, kHiF8, kI4x2, kF4E2M1x2, kF4E1M2x2, kI16, kU16, kF16, kBF16,
                            kI32, kF32>();
  table.add_plain<kF32, kF8E8M0>();
  table.add_plain<kF16, kI8, kU8, kI16, kI32, kBF16, kI4x2>();
  table.add_plain<kI8, kF16>();
  table.add_plain<kU8, kF16>();
  table.add_plain<kI16, kF16>();
  table.add_plain<kI32, kF16, kBF16>();
  table.add_affine<kF32, kI8, kU8, kI16, kF16, kBF16, kI32, kF32>();
  table.add_affine<kF16, kI8, kI32, kF32>();
  table.add_affine<kBF16, kI8, kI32, kF32>();
  table.add_affine<kI8, kI16, kF16, kBF16, kI32, kF32>();
  table.add_affine<kF8E4M3, kF16, kBF16, kF32>();
  table.add_affine<kF4E2M1x2, kF16, kBF16>();
  table.add_affine<kU8, kI32, kF32>();
  table.add_affine<kI16, kF32>();
  return table;
}();

}  // namespace

Stage find_float_stage(DType to, DType from, bool is_affine) {
  return kTable.stages[static_cast<int>(to)][static_cast<int>(from)][is_affine ? 1 : 0];
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::conversion {

HWY_EXPORT(find_float_stage);

Stage float_stage(DType to, DType from, bool affine) {
  return HWY_DYNAMIC_DISPATCH(find_float_stage)(to, from, affine);
}

}  // namespace tilehost::engine::conversion
#endif
