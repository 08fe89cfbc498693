// Load, scale, round and store, in one pass.
#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/float_stages.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/byte_decoders-inl.hpp"
#include "tilehost/engine/convert/writer-inl.hpp"
#include "tilehost/engine/trickle.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

using enum DType;

// Where an operand's elements are: a row is runs of kRun, which need not be adjacent.
struct Track {
  std::byte* base;
  std::int64_t row_stride;
  std::int64_t run_stride;
  std::int64_t stride;

  // Rows of one run each, as in a fractal, are taken as a single row.
  HWY_INLINE Track(const Plane& plane, std::int64_t stride, bool stacked, std::int64_t gap = 0)
      : base(plane.base),
        row_stride(plane.row_stride),
        run_stride(stacked ? plane.row_stride : kRun * stride + gap),
        stride(stride) {}
};

// kCount vectors of a row. If there are several, they start a run.
template <int kCount, typename Count>
struct Group {
  static constexpr int kVectors = kCount;

  std::int64_t row;
  std::int64_t at;
  Count count;

  HWY_INLINE std::byte* address(const Track& track, int vector = 0) const {
    const std::int64_t within = kCount == 1 ? at & (kRun - 1) : vector * kWidth % kRun;
    std::byte* const first = track.base + row * track.row_stride + (at >> kRunShift) * track.run_stride;
    return first + vector * kWidth / kRun * track.run_stride + within * track.stride;
  }
};

// A parameter stays in a register unless it varies along the row.
template <class D>
class Reader {
 public:
  HWY_INLINE explicit Reader(const Track& track) : track_(track), varies_((track.stride | track.run_stride) != 0) {}

  HWY_INLINE void start_row(std::int64_t row) { fixed_ = broadcast(track_.base + row * track_.row_stride); }

  bool varies() const { return varies_; }
  HWY_INLINE hn::Vec<D> fixed() const { return fixed_; }

  // Replaces each value by `join(value, parameter)`.
  template <typename AnyGroup, int kCount, typename Function>
  HWY_INLINE void apply(const AnyGroup& group, hn::Vec<D> (&values)[kCount], const Function& join) const {
    using V = hn::Vec<D>;
    if (!varies_) return for_each_of(values, [&](V& v, int) HWY_ATTR { v = join(v, fixed_); });
    if (track_.stride == 0) {
      return for_each_of(values, [&](V& v, int k) HWY_ATTR { v = join(v, broadcast(group.address(track_, k))); });
    }
    for_each_of(values,
                [&](V& v, int k) HWY_ATTR { v = join(v, lanes::load(D(), group.address(track_, k), group.count)); });
  }

 private:
  static HWY_INLINE hn::Vec<D> broadcast(const std::byte* from) {
    hn::TFromD<D> value;
    std::memcpy(&value, from, sizeof value);
    return hn::Set(D(), value);
  }

  Track track_;
  bool varies_;
  hn::Vec<D> fixed_ = hn::Zero(D());
};

// One group's values of a parameter.
template <typename V>
struct Held {
  template <typename Function>
  HWY_INLINE explicit Held(const Function& vector) {
    for_each_of(vectors, [&](V& v, int k) HWY_ATTR { v = vector(k); });
  }

  V vectors[kGroupVectors];
};

// A stage's choices cost one branch for each group, and narrow results leave in whole vectors.
template <DType kTo, DType kFrom>
class Groups {
 public:
  HWY_INLINE explicit Groups(const Pass& pass)
      : in_pairs_(pass.writes_pairs),
        stacked_(pass.length == kRun && pass.to.row_stride == offset_of(kRun)),
        rows_(stacked_ ? 1 : pass.rows),
        length_(stacked_ ? pass.rows * kRun : pass.length),
        to_(copy_of(pass.to)),
        from_(pass.from, size_of(kFrom), stacked_, size_of(kFrom) == 4 ? pass.source_gap : 0) {}

  HWY_INLINE Track track(const Plane& parameter) const { return {parameter, parameter.stride, stacked_}; }
  HWY_INLINE const Track& source() const { return from_; }
  HWY_INLINE std::int64_t done() const { return done_; }
  // Whether each row is one that the pass has, without gaps, and not yet begun.
  HWY_INLINE bool has_plain_rows() const {
    return !stacked_ && done_ == 0 && from_.run_stride == kRun * size_of(kFrom);
  }

  // For parameters that are the same in every row, and can then stay in registers: `start(group)` gives the
  // `body(values, destination)` for the groups that share that one's. The rest is left to for_each().
  template <typename Start>
  HWY_INLINE void down_columns(const Start& start) {
    using Whole = Group<kGroupVectors, lanes::AllLanes>;
    constexpr std::int64_t kLength = kGroupVectors * kWidth;
    constexpr std::int64_t kBatchRows = 64;
    done_ = length_ / kLength * kLength;
    // A stacked row repeats its parameters along itself.
    const std::int64_t rows = stacked_ ? done_ / kLength : rows_;
    const std::int64_t length = stacked_ ? kLength : done_;
    const std::int64_t to_stride = stacked_ ? offset_of(kLength) : to_.row_stride;
    Track from = from_;
    if (stacked_) from.row_stride = kLength / kRun * from.run_stride;
    for (std::int64_t first = 0; first < rows; first += kBatchRows) {
      for (std::int64_t at = 0; at < length; at += kLength) {
        const auto body = start(Whole{0, at, {}});
        Track next = from;
        next.base = Whole{first, at, {}}.address(from);
        std::byte* to = to_.base + first * to_stride + offset_of(at);
        for (std::int64_t left = std::min(kBatchRows, rows - first); left > 0; --left) {
          FloatVec values[kGroupVectors];
          for_each_of(values, [&](FloatVec& v, int k)
                                  HWY_ATTR { v = load_floats<kFrom>(Whole{}.address(next, k), lanes::kAllLanes); });
          body(values, to);
          next.base += next.row_stride;
          to += to_stride;
        }
      }
    }
  }

  // Calls `body(group, destination)`.
  template <typename Body, typename... Readers>
  HWY_INLINE void for_each(const Body& body, Readers&... readers) const {
    for_each_after([this](std::int64_t /*row*/, Trickle&) { return done_; }, body, readers...);
  }

  // The same, where `begin(row, trickle)` may convert a row's first groups itself. It returns how far the row is done.
  template <typename Begin, typename Body, typename... Readers>
  HWY_INLINE void for_each_after(const Begin& begin, const Body& body, Readers&... readers) const {
    if (done_ >= length_) return;
    Trickle trickle;
    Trickle::count_turns(rows_ * ((length_ - done_) / (kGroupVectors * kWidth)));
    for (std::int64_t row = 0; row < rows_; ++row) {
      (readers.start_row(row), ...);
      std::byte* const to = to_.row(row);
      std::int64_t at = begin(row, trickle);
      // Groups of the narrowest vectors gain too little to be worth compiling.
      for (; kWidth > 4 && at + kGroupVectors * kWidth <= length_; at += kGroupVectors * kWidth) {
        trickle.take_turns<1, kSecondLevel>();
        body(Group<kGroupVectors, lanes::AllLanes>{row, at, {}}, to + offset_of(at));
      }
      // On AVX-512, a partial vector is as quick as a whole one.
      for (; !TILEHOST_AVX512 && at + kWidth <= length_; at += kWidth) {
        body(Group<1, lanes::AllLanes>{row, at, {}}, to + offset_of(at));
      }
      for (; at < length_; at += kWidth) {
        const auto count = static_cast<std::size_t>(std::min(kWidth, length_ - at));
        body(Group<1, std::size_t>{row, at, count}, to + offset_of(at));
      }
    }
  }

  template <typename AnyGroup, int kCount>
  HWY_INLINE void load(const AnyGroup& group, FloatVec (&values)[kCount]) const {
#if TILEHOST_AVX2
    if constexpr (kCount > 1 && has_byte_tables(kFrom) && !is_packed_pair(kFrom)) {
      if (from_.run_stride == kRun && decode_bytes<kFrom>(group.address(from_), values)) return;
    }
#endif
    for_each_of(values,
                [&](FloatVec& v, int k) HWY_ATTR { v = load_floats<kFrom>(group.address(from_, k), group.count); });
  }

 private:
  HWY_INLINE std::int64_t offset_of(std::int64_t at) const {
    return has_byte_tables(kTo) && is_packed_pair(kTo) && in_pairs_ ? at >> 1 : at * size_of(kTo);
  }

  bool in_pairs_;
  bool stacked_;
  std::int64_t rows_;
  std::int64_t length_;
  Plane to_;
  Track from_;
  std::int64_t done_ = 0;  // Of each row.
};

#if TILEHOST_AVX2
// From rows without gaps to a type with byte tables.
template <DType kTo, DType kFrom, bool kInPairs>
HWY_INLINE void encode_rows(const Pass& pass) {
  const ByteEncoder<kTo> encoder(pass.rounding, pass.overflow);
  const Plane to = pass.to;
  const Plane from = pass.from;
  const std::int64_t length = pass.length;
  for (std::int64_t row = 0, rows = pass.rows; row < rows; ++row) {
    for_each_bf16_pair<kFrom>(
        from.row(row), length, [&](WordVec first, WordVec second, std::int64_t at, auto count) HWY_ATTR {
          store_codes(encoder.encode(first, second), kInPairs, to.row(row) + (kInPairs ? at >> 1 : at), count);
        });
  }
}
#endif

template <DType kTo, DType kFrom>
HWY_FLATTEN void plain(const Pass& pass) {
#if TILEHOST_AVX2
  if constexpr (has_byte_tables(kTo)) {
    if constexpr (is_packed_pair(kTo)) {
      if (pass.writes_pairs) return encode_rows<kTo, kFrom, true>(pass);
    }
    if (pass.source_gap == 0 && pass.length > kRun) return encode_rows<kTo, kFrom, false>(pass);
  }
#endif
  const Groups<kTo, kFrom> groups(pass);
  const Writer<kTo, kFrom == kF16> writer(pass);
  groups.for_each([&](auto group, std::byte* to) HWY_ATTR {
    constexpr int kCount = decltype(group)::kVectors;
    FloatVec values[kCount];
    groups.load(group, values);
    writer.write(values, to, group.count, nullptr);
  });
}

template <DType kTo, DType kFrom>
HWY_FLATTEN void affine(const Pass& pass) {
  const Floats d;
  Groups<kTo, kFrom> groups(pass);
  const Writer<kTo, false> writer(pass);
  Reader<Floats> bias(groups.track(pass.parameters[kBias]));
  Reader<Floats> scale(groups.track(pass.parameters[kScale]));
  Reader<Floats> offset(groups.track(pass.parameters[kOffset]));
  Reader<Ints> zero_point(groups.track(pass.parameters[kZeroPoint]));
  const bool has_bias = pass.has_bias;
  const bool has_offset = pass.has_offset;
  const bool divide = pass.divide;
  const bool relu = pass.float_relu;
  const bool prefetch = pass.prefetch;
  const auto add = [](auto a, auto b) HWY_ATTR { return a + b; };
  const auto zero_points_of = [&](auto group) HWY_ATTR {
    return [&, group](auto& whole) HWY_ATTR { zero_point.apply(group, whole, add); };
  };

  // The commonest jobs are worth loops with no other choices: sums with a scale for each column, and quantizing.
  [[maybe_unused]] const bool only_scales = !(has_bias || has_offset || divide || relu || prefetch);
  if constexpr (TILEHOST_AVX2 && kFrom == kI32) {
    if (only_scales && pass.parameters[kScale].stride != 0) {
      const Track scales = groups.track(pass.parameters[kScale]);
      // Other sources than fractals may be converted in place, which needs the order of their rows.
      const bool from_fractals = pass.source_gap != 0 || pass.length == kRun;
      if (from_fractals && (scales.row_stride | pass.parameters[kZeroPoint].row_stride) == 0) {
        zero_point.start_row(0);
        groups.down_columns([&](auto group) HWY_ATTR {
          const Held<FloatVec> factors([&](int k) HWY_ATTR { return lanes::load(d, group.address(scales, k)); });
          Held<IntVec> points([](int) HWY_ATTR { return hn::Zero(Ints()); });
          zero_point.apply(group, points.vectors, add);
          bool shrinks = true;
          for_each_of(factors.vectors,
                      [&](FloatVec v, int) HWY_ATTR { shrinks &= hn::AllTrue(d, hn::Abs(v) < hn::Set(d, 1)); });
          return [&writer, factors, points, shrinks](FloatVec(&values)[kGroupVectors], std::byte* to) HWY_ATTR {
            for_each_of(values, [&](FloatVec& v, int k) HWY_ATTR { v = v * factors.vectors[k]; });
            writer.write(
                values, to, lanes::kAllLanes,
                [&](IntVec(&whole)[kGroupVectors])
                    HWY_ATTR { for_each_of(whole, [&](IntVec& v, int k) HWY_ATTR { v = v + points.vectors[k]; }); },
                shrinks);
          };
        });
      }
      const auto scale_group = [&](auto group, std::byte* to) HWY_ATTR {
        FloatVec values[decltype(group)::kVectors];
        groups.load(group, values);
        for_each_of(values, [&](FloatVec& v, int k)
                                HWY_ATTR { v = v * lanes::load(d, group.address(scales, k), group.count); });
        writer.write(values, to, group.count, zero_points_of(group));
      };
      return groups.for_each(scale_group, zero_point);
    }
  }
  if constexpr (TILEHOST_AVX2 && (kTo == kI8 || kTo == kU8) && size_of(kFrom) == 4) {
    if (only_scales && !scale.varies()) {
      const auto scale_group = [&](auto group, std::byte* to) HWY_ATTR {
        FloatVec values[decltype(group)::kVectors];
        groups.load(group, values);
        for_each_of(values, [&](FloatVec& v, int) HWY_ATTR { v = v * scale.fixed(); });
        writer.write(values, to, group.count, zero_points_of(group));
      };
      return groups.for_each(scale_group, scale, zero_point);
    }
  }

  // What follows a short row in memory may be converted only many rows later, and must stay in the cache until then.
  const std::int64_t ahead = pass.length < kPrefetchedElements / 8 ? kPrefetchedElements / 8 : kPrefetchedElements;
  const auto convert_group = [&](auto group, std::byte* to) HWY_ATTR {
    FloatVec values[decltype(group)::kVectors];
    groups.load(group, values);
    if (prefetch) {
      // Not in a lambda, which GCC would drop as having no effect.
#pragma GCC unroll 4
      for (int k = 0; k < decltype(group)::kVectors; ++k) {
        if (k * kWidth * size_of(kFrom) % kLineBytes == 0) {
          __builtin_prefetch(group.address(groups.source(), k) + ahead / kRun * groups.source().run_stride);
        }
        if (k * kWidth * size_of(kTo) % kLineBytes == 0) __builtin_prefetch(to + (ahead + k * kWidth) * size_of(kTo));
      }
    }
    if (has_bias) bias.apply(group, values, [](FloatVec a, FloatVec b) HWY_ATTR { return a - b; });
    if (divide) {
      scale.apply(group, values, [](FloatVec a, FloatVec b) HWY_ATTR { return a / b; });
    } else {
      scale.apply(group, values, [](FloatVec a, FloatVec b) HWY_ATTR { return a * b; });
    }
    if (has_offset) offset.apply(group, values, add);
    if (relu) for_each_of(values, [&](FloatVec& v, int) HWY_ATTR { v = hn::IfThenZeroElse(v <= hn::Zero(d), v); });
    writer.write(values, to, group.count, zero_points_of(group));
  };

  // Scales and zero points for each column take half the time in a loop with no other choices.
  constexpr bool kQuantizes = numeric::is_integer(kTo);
  constexpr bool kMayGoByColumns =
      TILEHOST_AVX2 && kQuantizes != numeric::is_integer(kFrom) && size_of(kQuantizes ? kTo : kFrom) <= 2;
  const Plane scales = copy_of(pass.parameters[kScale]);
  const Plane points = copy_of(pass.parameters[kQuantizes ? kZeroPoint : kBias]);
  const bool goes_by_columns = kMayGoByColumns && scales.stride != 0 && points.stride != 0 && divide != kQuantizes &&
                               has_bias != kQuantizes && !has_offset && !relu && groups.has_plain_rows();
  const auto by_columns = [&](std::int64_t row, Trickle& trickle) HWY_ATTR {
    if (!goes_by_columns) return groups.done();
    constexpr std::int64_t kLength = kGroupVectors * kWidth;
    const std::byte* const from = pass.from.row(row);
    std::byte* const to = pass.to.row(row);
    const std::int64_t length = pass.length / kLength * kLength;
    for (std::int64_t at = 0; at < length; at += kLength) {
      trickle.take_turns<1, kSecondLevel>();
      if (prefetch) {
        fetch_lines(from + (at + ahead) * size_of(kFrom), kLength * size_of(kFrom));
        fetch_lines(to + (at + ahead) * size_of(kTo), kLength * size_of(kTo));
      }
      const auto load = [&](auto tag, const Plane& plane, int k)
                            HWY_ATTR { return lanes::load(tag, plane.row(row) + (at + k * kWidth) * 4); };
      FloatVec values[kGroupVectors];
      for_each_of(values, [&](FloatVec& v, int k) HWY_ATTR {
        v = load_floats<kFrom>(from + (at + k * kWidth) * size_of(kFrom), lanes::kAllLanes);
        v = kQuantizes ? v * load(d, scales, k) : (v - load(d, points, k)) / load(d, scales, k);
      });
      writer.write(values, to + at * size_of(kTo), lanes::kAllLanes, [&](auto& whole) HWY_ATTR {
        for_each_of(whole, [&](IntVec& v, int k) HWY_ATTR { v = v + load(Ints(), points, k); });
      });
    }
    return length;
  };
  groups.for_each_after(by_columns, convert_group, bias, scale, offset, zero_point);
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
  table.add_plain<kF4E2M1x2, kBF16>();
  table.add_plain<kI8, kF16>();
  table.add_plain<kU8, kF16>();
  table.add_plain<kI16, kF16>();
  table.add_plain<kI32, kF16, kBF16>();
  table.add_affine<kF32, kI8, kU8, kI16, kF16, kBF16, kI32, kF32>();
  table.add_affine<kF16, kI8, kI16, kI32, kF32>();
  table.add_affine<kBF16, kI8, kI16, kI32, kF32>();
  table.add_affine<kI8, kI16, kF16, kBF16, kI32, kF32>();
  table.add_affine<kF8E4M3, kF16, kBF16, kF32>();
  table.add_affine<kF4E2M1x2, kF16, kBF16>();
  table.add_affine<kU8, kI32, kF32>();
  table.add_affine<kI16, kBF16, kF32>();
  return table;
}();

}  // namespace

Stage find_float_stage(DType to, DType from, bool is_affine) {
  return kTable.stages[static_cast<int>(to)][static_cast<int>(from)][is_affine ? 1 : 0];
}

bool target_packs(DType to) { return is_packed_pair(to) && has_byte_tables(to); }

bool target_rounds(DType to, Rounding rounding) {
  if (to == kHiF8) return has_byte_tables(to) && rounding <= Rounding::kHalfAway;
  if (to == kBF16) return rounding <= Rounding::kDown;
  return to == kF16 && (rounding == Rounding::kHalfAway || (TILEHOST_AVX2 && is_one_way(rounding)));
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::conversion {

HWY_EXPORT(find_float_stage);
HWY_EXPORT(target_rounds);
HWY_EXPORT(target_packs);

bool can_write_pairs(DType to) { return HWY_DYNAMIC_DISPATCH(target_packs)(to); }

bool is_fused_for_float(DType to, Rounding rounding) { return HWY_DYNAMIC_DISPATCH(target_rounds)(to, rounding); }

Stage float_stage(DType to, DType from, bool affine) {
  return HWY_DYNAMIC_DISPATCH(find_float_stage)(to, from, affine);
}

}  // namespace tilehost::engine::conversion
#endif
