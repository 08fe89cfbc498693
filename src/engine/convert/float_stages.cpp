// Load, scale, round and store, in one pass.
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

// The nearest integer to min(value, high). NaN gives 0, and anything below the range of i32 its lowest value.
HWY_INLINE IntVec nearest_up_to(FloatVec value, FloatVec high) {
#if TILEHOST_AVX512
  return {_mm512_maskz_cvtps_epi32(hn::Eq(value, value).raw, hn::Min(value, high).raw)};
#elif TILEHOST_AVX2
  return {_mm256_cvtps_epi32(hn::Min(nan_to_zero(value), high).raw)};
#else
  return hn::NearestInt(hn::Min(nan_to_zero(value), high));
#endif
}

// A float whose low 16 bits as an integer are all ones, like those of the largest i64.
constexpr float kAllOnes = 0xffffff;

// Something with the same low 16 bits once rounded, and within the range of f16.
HWY_INLINE FloatVec reduce_for_wrapping(FloatVec value) {
  const Floats d;
  const FloatVec multiple = hn::Mul(hn::Round(hn::Mul(value, hn::Set(d, 0x1p-16F))), hn::Set(d, 0x1p16F));
  return hn::IfThenElse(hn::Ge(value, hn::Set(d, 0x1p63F)), hn::Set(d, kAllOnes), hn::Sub(value, multiple));
}

// Rounds, limits and stores. `kSmall` says that every finite value is within the range of f16.
template <DType kTo, bool kZeroPoint, bool kSmall>
class Writer {
 public:
  static constexpr bool kNarrow = numeric::is_integer(kTo) && size_of(kTo) < 4;

  HWY_INLINE explicit Writer(const Pass& pass) : rounding_(pass.rounding) {
    if constexpr (kNarrow) {
      const bool wraps = pass.overflow == Overflow::kWrap;
      const Limits first = wraps ? Limits{INT32_MIN, static_cast<std::int64_t>(kAllOnes)} : pass.rounded_limits;
      const Limits second = wraps ? Limits{INT32_MIN, INT32_MAX} : pass.limits;
      guards_ = wraps && !kSmall;
      high_ = hn::Set(Floats(), static_cast<float>(first.high));
      low_ = hn::Set(Ints(), static_cast<std::int32_t>(first.low));
      negative_high_ = first.high < 0;
      lowest_ = hn::Set(Ints(), static_cast<std::int32_t>(second.low));
      highest_ = hn::Set(Ints(), static_cast<std::int32_t>(second.high));
    } else if constexpr (kTo != kI32) {
      constexpr float kLargest = numeric::largest_finite(kTo);
      guards_ = pass.overflow == Overflow::kSaturate && pass.is_last;
      high_ = hn::Set(Floats(), kLargest);
    }
    usual_ = !guards_ && !negative_high_ && (!numeric::is_integer(kTo) || rounding_ == Rounding::kNearestEven);
  }

  template <typename Count>
  HWY_INLINE void write(FloatVec value, IntVec zero_point, std::byte* to, Count count) const {
    if (!usual_) [[unlikely]]
      value = prepare(value);
    if constexpr (kNarrow) {
      IntVec whole = hn::Max(nearest_up_to(value, high_), low_);
      if (kZeroPoint) whole = hn::Min(hn::Max(hn::Add(whole, zero_point), lowest_), highest_);
      lanes::store_truncated<Stored<kTo>>(whole, Ints(), to, count);
    } else if constexpr (kTo == kI32) {
      lanes::store(hn::NearestInt(nan_to_zero(value)), Ints(), to, count);
    } else {
      store_floats<kTo>(value, to, count);
    }
  }

 private:
  HWY_INLINE FloatVec prepare(FloatVec value) const {
    if constexpr (numeric::is_integer(kTo)) {
      if (rounding_ != Rounding::kNearestEven) value = round_directed(value, rounding_);
      if (negative_high_) value = nan_to_zero(value);
      return kNarrow && guards_ ? reduce_for_wrapping(value) : value;
    } else {
      return hn::IfThenElse(hn::Gt(hn::Abs(value), high_), hn::CopySignToAbs(high_, value), value);
    }
  }

  Rounding rounding_;
  bool guards_ = false;         // Integers wrap, or floats saturate.
  bool negative_high_ = false;  // Then the 0 that a NaN becomes needs limiting too.
  bool usual_;
  FloatVec high_;
  IntVec low_;
  IntVec lowest_;
  IntVec highest_;
};

template <DType kTo, DType kFrom>
HWY_FLATTEN void plain(const Pass& pass) {
  const Writer<kTo, false, kFrom == kF16> writer(pass);
  for_each_place<size_of(kTo), size_of(kFrom)>(Floats(), pass, [&](auto place) HWY_ATTR {
    writer.write(load_floats<kFrom>(place.from, place.count), hn::Zero(Ints()), place.to, place.count);
  });
}

// Where an operand's next vector is.
struct Cursor {
  std::byte* at;
  std::int64_t step;

  HWY_INLINE std::byte* next() { return std::exchange(at, at + step); }
};

// A parameter along one row.
template <class D>
class Reader {
 public:
  HWY_INLINE Reader(const Plane& plane, Cursor cursor) : cursor_(cursor), varies_(plane.stride != 0) {
    hn::TFromD<D> first;
    std::memcpy(&first, cursor.at, sizeof first);
    value_ = hn::Set(D(), first);
  }

  template <typename Count>
  HWY_INLINE hn::Vec<D> next(Count count) {
    if (varies_) value_ = lanes::load(D(), cursor_.next(), count);
    return value_;
  }

 private:
  Cursor cursor_;
  bool varies_;
  hn::Vec<D> value_;
};

template <DType kTo, DType kFrom>
HWY_FLATTEN void affine(const Pass& pass) {
  const Floats d;
  const Ints di;
  const Writer<kTo, true, false> writer(pass);
  const auto width = static_cast<std::int64_t>(hn::Lanes(d));
  const Plane* const planes = pass.parameters;
  const bool only_multiplies = pass.only_multiplies;
  const bool divide = pass.divide;
  const bool relu = pass.relu;
  const std::int64_t ahead = pass.prefetch ? kPrefetchedElements : 0;

  // Rows of one vector each, as in a fractal, are taken as a single row with longer steps.
  bool stacked = pass.length == width;
  for (const Slot slot : {kBias, kScale, kOffset, kZeroPoint}) {
    stacked = stacked && (planes[slot].stride != 0 || planes[slot].row_stride == 0);
  }
  const std::int64_t rows = stacked ? 1 : pass.rows;
  const std::int64_t vectors = stacked ? pass.rows : pass.length / width;
  const auto tail = static_cast<std::size_t>(pass.length % width);

  for (std::int64_t row = 0; row < rows; ++row) {
    const auto start = [&](const Plane& plane, std::int64_t size) HWY_ATTR {
      return Cursor{plane.row(row), stacked ? plane.row_stride : width * size};
    };
    const auto reader = [&](auto tag, Slot slot)
                            HWY_ATTR { return Reader<decltype(tag)>(planes[slot], start(planes[slot], 4)); };
    Cursor to = start(pass.to, size_of(kTo));
    Cursor from = start(pass.from, size_of(kFrom));
    auto scale = reader(d, kScale);
    auto zero_point = reader(di, kZeroPoint);
    const auto read = [&](auto count) HWY_ATTR {
      __builtin_prefetch(from.at + ahead * size_of(kFrom));
      __builtin_prefetch(to.at + ahead * size_of(kTo));
      return load_floats<kFrom>(from.next(), count);
    };
    const auto write = [&](FloatVec value, auto count)
                           HWY_ATTR { writer.write(value, zero_point.next(count), to.next(), count); };

    std::int64_t left = vectors;
    if (only_multiplies) {
      for (; left > 0; --left) write(hn::Mul(read(lanes::kAllLanes), scale.next(lanes::kAllLanes)), lanes::kAllLanes);
      if (tail == 0) continue;
    }
    auto bias = reader(d, kBias);
    auto offset = reader(d, kOffset);
    const auto every_step = [&](auto count) HWY_ATTR {
      const FloatVec factor = scale.next(count);
      FloatVec value = hn::Sub(read(count), bias.next(count));
      value = hn::Add(divide ? hn::Div(value, factor) : hn::Mul(value, factor), offset.next(count));
      if (relu) value = hn::IfThenZeroElse(hn::Le(value, hn::Zero(d)), value);
      write(value, count);
    };
    for (; left > 0; --left) every_step(lanes::kAllLanes);
    if (tail != 0) every_step(tail);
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
