// Load, scale, round and store, in one pass.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/float_stages.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/groups-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

using enum DType;

constexpr bool is_short_integer(DType type) { return numeric::is_integer(type) && size_of(type) <= 2; }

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
      TILEHOST_AVX2 && kQuantizes != numeric::is_integer(kFrom) && (is_short_integer(kFrom) || is_short_integer(kTo));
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
