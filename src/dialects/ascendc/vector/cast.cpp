#include "tilehost/dialects/ascendc/vector/cast.hpp"

#include <fmt/core.h>

#include <cstring>

#include "tilehost/dialects/ascend/map_body.hpp"
#include "tilehost/dialects/ascend/quant_word.hpp"
#include "tilehost/dialects/ascendc/vector/cached_call.hpp"
#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

using ascend::QuantWord;
using AscendC::RoundMode;
using engine::Overflow;
using engine::Rounding;

constexpr std::int64_t kTableWords = AscendC::VDEQ_TENSOR_SIZE;

// Sets of rounding modes, a bit for each.
constexpr std::uint8_t kNone = 1, kFive = 0b111110, kToOdd = 64, kIgnored = 255;

struct CastTable {
  static constexpr int kTypes = static_cast<int>(DType::kU64) + 1;
  std::uint8_t modes[kTypes][kTypes] = {};

  constexpr CastTable() {
    using enum DType;
    for (const DType narrow : {kI4x2, kI8, kU8}) {
      allow(narrow, kF16, kNone);
      allow(kF16, narrow, kNone | kFive);
    }
    for (const DType from : {kI16, kF16, kBF16}) allow(from, kF32, kNone);
    for (const DType to : {kI16, kBF16, kI32, kF32, kI64}) allow(kF32, to, kFive);
    allow(kF32, kF16, kNone | kFive | kToOdd);
    allow(kI16, kF16, kNone | kFive);
    allow(kF16, kI16, kFive);
    allow(kF16, kI32, kFive);
    allow(kBF16, kI32, kFive);
    allow(kI32, kI16, kNone);
    allow(kI32, kF16, kIgnored);
    allow(kI32, kF32, kNone | kFive);
    allow(kI32, kI64, kNone);
    allow(kI64, kI32, kNone);
    allow(kI64, kF32, kFive);
  }
  constexpr void allow(DType from, DType to, std::uint8_t set) {
    modes[static_cast<int>(from)][static_cast<int>(to)] = set;
  }
};
constexpr CastTable kCastTable;

[[gnu::cold]] void refuse_cast(DType to, DType from, RoundMode mode, std::uint8_t allowed) {
  constexpr const char* kNames[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID"};
  const std::string pair = fmt::format("from {} to {}", numeric::name_of(from), numeric::name_of(to));
  if (allowed == 0) device::fail_constraint(fmt::format("dav-2201 has no Cast {}", pair));
  if (!checking()) return;
  device::report({.kind = device::FindingKind::kConstraint,
                  .text = fmt::format("dav-2201 has no Cast {} with CAST_{}", pair, kNames[static_cast<int>(mode) & 7]),
                  .fix = allowed == kNone ? "use CAST_NONE" : "use CAST_RINT"});
}

Rounding rounding_of(DType to, DType from, RoundMode mode) {
  using enum Rounding;
  constexpr Rounding kByMode[] = {kNearestEven, kNearestEven, kDown, kUp, kHalfAway, kTowardZero, kOdd, kNearestEven};
  const std::uint8_t allowed = kCastTable.modes[static_cast<int>(from)][static_cast<int>(to)];
  const int number = static_cast<int>(mode) & 7;
  if ((allowed >> number & 1) != 0) return allowed == kIgnored ? kNearestEven : kByMode[number];
  refuse_cast(to, from, mode, allowed);
  return kNearestEven;
}

void check_pairs(const Repeats& repeats) {
  constexpr std::uint64_t kEvenLanes = 0x5555555555555555;
  const auto splits = [](std::uint64_t word) { return ((word ^ word >> 1) & kEvenLanes) != 0; };
  const std::uint64_t* bits = repeats.mask.bits;
  const bool odd = repeats.form == Repeats::kCount ? repeats.times % 2 != 0
                   : bits == nullptr               ? repeats.mask.leading % 2 != 0
                                                   : splits(bits[0]) || splits(bits[1]);
  if (odd && repeats.form != Repeats::kRegister) {
    device::report_constraint("Cast takes int4b_t values in pairs, but its count or mask splits one");
  }
}

// The mask of a packed view counts bytes, and the other view's counts values.
void convert_packed(View to, View from, const engine::Conversion& conversion) {
  (is_packed_pair(to.type) ? to : from).masked = false;
  engine::convert(to, from, conversion);
}

// Spaced blocks and masks would cut the conversion into short pieces, so it runs on one long row, between two copies.
[[gnu::noinline]] void convert_staged(View to, View from, const engine::Conversion& conversion) {
  constexpr std::int64_t kBatch = 64;
  alignas(64) std::byte buffers[2][kBatch * kRepeatBytes];
  const std::int64_t lanes = from.axes[1].extent;
  const std::int64_t pitch = round_up(lanes, kBlockBytes / from.element_size());
  const bool scatters = to.masked || to.axes[1].tile != 0;
  // The rest of a source's last block is harmless to read.
  const std::int64_t starts =
      reinterpret_cast<std::intptr_t>(from.base) | from.axes[0].stride | from.axes[1].tile_stride;
  if (starts % kBlockBytes == 0) from.axes[1].extent = pitch;
  const bool gathers = from.axes[1].tile != 0 || from.axes[1].extent != pitch;
  from.masked = false;
  for (std::int64_t left = to.axes[0].extent; left > 0; left -= kBatch) {
    const std::int64_t rows = to.axes[0].extent = from.axes[0].extent = std::min(left, kBatch);
    const auto buffer = [&](int side, DType type, std::int64_t cols) {
      return matrix_at(buffers[side], type, rows, cols, pitch);
    };
    if (gathers) engine::map(MapOp::kCopy, buffer(0, from.type, from.axes[1].extent), from);
    if (scatters) {
      const View gathered = buffer(0, from.type, pitch);
      engine::convert(buffer(1, to.type, pitch), gathers ? gathered : from, conversion);
      // A map is quicker on masks and whole blocks, and a copy on parts of blocks.
      const bool has_parts = !to.masked && to.axes[1].tile * to.element_size() < kBlockBytes;
      has_parts ? engine::copy(to, buffer(1, to.type, lanes))
                : engine::map(MapOp::kCopy, to, buffer(1, to.type, lanes));
    } else {
      engine::convert(to, buffer(0, from.type, lanes), conversion);
    }
    to.base += rows * to.axes[0].stride;
    from.base += rows * from.axes[0].stride;
  }
}

// For a conversion whose parameters are scalars.
void convert_repeats(const View& to, const View& from, const engine::Conversion& conversion = {}) {
  if (to.masked || (to.axes[1].tile | from.axes[1].tile) != 0) return convert_staged(to, from, conversion);
  engine::convert(to, from, conversion);
}

float half_scale(const VectorState& state) { return from_bits<half>(state.dequant); }

void cast_to_bytes(Core& core, LocalRef dst, LocalRef src, bool per_lane, bool upper_half, const Repeats& repeats) {
  constexpr std::int64_t kHalfBlock = kBlockBytes / 2;
  const CallRules rules = {"CastDequant"};
  const QuantWord word = {core.registers<VectorState>().dequant};
  Track to = track_of("dst", dst.from(upper_half ? kHalfBlock : 0), Use::kWrite, repeats.strides, 0);
  to.layout.block_bytes = kHalfBlock;
  to.alignment = kHalfBlock;
  const Track from = track_of("src", src, Use::kRead, repeats.strides, 1);
  constexpr engine::Limits kNineBits = {-256, 255};
  if (!per_lane) {
    if (word.is_signed() != (dst.type() == DType::kI8)) {
      device::report_constraint(fmt::format("CastDequant writes {}, but SetDeqScale was given a signMode of {}",
                                            numeric::name_of(dst.type()), word.is_signed()));
    }
    return issue_lanewise(core, rules, {to, from}, repeats, lanes_of(src), [=](const Operand* all) {
      convert_repeats(all[0].view, all[1].view,
                      {.scale = word.scale(), .rounded_limits = kNineBits, .zero_point = word.offset()});
    });
  }
  constexpr std::int64_t kTableBytes = kTableWords * sizeof(QuantWord);
  const auto address = static_cast<std::uint32_t>((word.bits & 0x3fff) * kBlockBytes);
  const Track table = {
      "vdeq", LocalRef(TPosition::VECCALC, address, kTableBytes).as(DType::kU64), Use::kRead, {64, kTableBytes, 0, 0}};
  issue_lanewise(core, rules, {to, from, table}, repeats, lanes_of(src), [=](const Operand* all) {
    float scales[kTableWords];
    std::int32_t offsets[kTableWords];
    for (std::int64_t lane = 0; lane < kTableWords; ++lane) {
      QuantWord each;
      std::memcpy(&each, all[2].view.base + lane * sizeof each, sizeof each);
      scales[lane] = each.scale();
      offsets[lane] = each.offset();
    }
    const View& shape = all[1].view;
    const auto by_lane = [&](const void* values, DType type) {
      return View(values, type, {{shape.axes[0].extent, 0}, {shape.axes[1].extent, 4, kTableWords, 0}});
    };
    const View scale = by_lane(scales, DType::kF32);
    const View offset = by_lane(offsets, DType::kI32);
    engine::convert(all[0].view, shape, {.scale = scale, .rounded_limits = kNineBits, .zero_point = offset});
  });
}

void issue_cast(LocalRef dst, LocalRef src, RoundMode mode, Repeats repeats) {
  Core& core = Core::current();
  if (!runs_on(core, "Cast", CoreKind::kVector)) return;
  const DType to = dst.type();
  const DType from = src.type();
  const VectorState& state = core.registers<VectorState>();
  const Rounding rounding = rounding_of(to, from, mode);
  const Overflow overflow = state.saturates_casts ? Overflow::kNatural : Overflow::kWrap;
  const bool packed = is_packed_pair(to) || is_packed_pair(from);
  if (packed) check_pairs(repeats);
  const std::int64_t lanes = lanes_of(dst, src);
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats, 0, lanes),
                          track_of("src", src, Use::kRead, repeats, 1, lanes)};
  const bool narrows = repeats.form == Repeats::kCount && size_of(to) < size_of(from) && !packed;
  const bool saturating = state.saturates_floats;
  const bool scales = to == DType::kF16 && from == DType::kI32;
  const bool is_plain = rounding == Rounding::kNearestEven && to != from && !scales && !saturating;
  const ascend::ConversionBody body(is_plain ? std::optional(overflow) : std::nullopt,
                                    [=, scale = static_cast<std::uint16_t>(state.dequant)](const Operand* all) {
                                      engine::Conversion conversion = {
                                          .rounding = rounding, .integral = to == from, .overflow = overflow};
                                      if (to == from) conversion.offset = 0.0F;  // The device turns -0 into +0 here.
                                      if (scales) conversion.scale = static_cast<float>(from_bits<half>(scale));
                                      packed ? convert_packed(all[0].view, all[1].view, conversion)
                                             : convert_repeats(all[0].view, all[1].view, conversion);
                                      if (saturating) saturate(all[0].view);
                                    });
  issue_lanewise(core, {.name = "Cast", .keeps_order = narrows}, tracks, repeats, lanes, body);
}

}  // namespace

void cast(LocalRef dst, LocalRef src, RoundMode mode, Repeats repeats) {
  issue_cached<issue_cast>(lanes_of(dst, src), repeats, dst, src, mode);
}

void cast_dequantized(LocalRef dst, LocalRef src, bool per_lane, bool upper_half, Repeats repeats) {
  Core& core = Core::current();
  if (!runs_on(core, "CastDequant", CoreKind::kVector)) return;
  if (dst.type() != DType::kF16) return cast_to_bytes(core, dst, src, per_lane, upper_half, repeats);
  const std::int64_t lanes = lanes_of(src);
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats, 0, lanes),
                          track_of("src", src, Use::kRead, repeats, 1, lanes)};
  issue_lanewise(core, {"CastDequant"}, tracks, repeats, lanes,
                 [scale = half_scale(core.registers<VectorState>())](const Operand* all) {
                   convert_repeats(all[0].view, all[1].view, {.scale = scale, .overflow = Overflow::kSaturate});
                 });
}

void map_and_cast(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Repeats repeats) {
  Core& core = Core::current();
  const VectorState& state = core.registers<VectorState>();
  const std::int64_t lanes = lanes_of(src0);
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats, 0, lanes),
                          track_of("src0", src0, Use::kRead, repeats, 1, lanes),
                          track_of("src1", src1, Use::kRead, repeats, 2, lanes)};
  issue_lanewise(core, {name}, tracks, repeats, lanes,
                 [op, saturating = state.saturates_floats, scale = half_scale(state)](const Operand* all) {
                   engine::ViewBuffer buffer;
                   const View wide = buffer.masked_like(all[1].view, all[1].view.type);
                   engine::map(op, wide, all[1].view, all[2].view);
                   if (wide.type == DType::kI32) {
                     convert_repeats(all[0].view, wide,
                                     {.scale = scale, .relu = true, .overflow = Overflow::kSaturate});
                   } else {
                     convert_repeats(all[0].view, wide);
                   }
                   if (saturating) saturate(all[0].view);
                 });
}

void set_dequant_table(LocalRef table, const AscendC::VdeqInfo& info) {
  Core& core = Core::current();
  if (!runs_on(core, "SetDeqScale", CoreKind::kVector)) return;
  for (std::uint32_t lane = 0; lane < kTableWords; ++lane) {
    write_element(table, lane, 64,
                  QuantWord::of(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]).bits);
  }
  core.order(Pipe::kScalar, Pipe::kVector);
  core.registers<VectorState>().dequant = table.address() / kBlockBytes;
}

}  // namespace tilehost::ascendc

namespace AscendC {

VdeqInfo::VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[]) {
  std::copy_n(scales, VDEQ_TENSOR_SIZE, vdeqScale);
  std::copy_n(offsets, VDEQ_TENSOR_SIZE, vdeqOffset);
  std::copy_n(signs, VDEQ_TENSOR_SIZE, vdeqSignMode);
}

void SetDeqScale(half scale) { detail::Core::current().registers<detail::VectorState>().dequant = scale.bits; }

void SetDeqScale(float scale, int16_t offset, bool is_signed) {
  detail::Core::current().registers<detail::VectorState>().dequant =
      tilehost::ascend::QuantWord::of(scale, offset, is_signed).bits;
}

}  // namespace AscendC
