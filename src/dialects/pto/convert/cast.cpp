#include "tilehost/dialects/pto/convert/cast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tilehost/dialects/ascend/map_body.hpp"
#include "tilehost/dialects/pto/convert/operands.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

using engine::Overflow;
using engine::Rounding;

Rounding rounding_of(DType to, DType from, RoundMode mode) {
  // These take no mode.
  if (to == DType::kHiF8) return Rounding::kHalfAway;
  if (is_any_of(to, DType::kF8E4M3, DType::kF8E5M2)) return Rounding::kNearestEven;
  if (to == DType::kF16 && from == DType::kI32) return Rounding::kNearestEven;
  switch (mode) {
    case RoundMode::CAST_RINT:
      return Rounding::kNearestEven;
    case RoundMode::CAST_ROUND:
      return Rounding::kHalfAway;
    case RoundMode::CAST_FLOOR:
      return Rounding::kDown;
    case RoundMode::CAST_CEIL:
      return Rounding::kUp;
    case RoundMode::CAST_TRUNC:
      return Rounding::kTowardZero;
    case RoundMode::CAST_ODD:
      if (to == DType::kF16 && from == DType::kF32) return Rounding::kOdd;
      [[fallthrough]];
    case RoundMode::CAST_NONE:
      return is_integer(to) && to != DType::kI4x2 ? Rounding::kTowardZero : Rounding::kNearestEven;
  }
  device::fail_constraint(fmt::format("TCVT: {} is not a RoundMode", static_cast<int>(mode)));
}

Overflow overflow_of(DType to, DType from, SaturationMode saturation) {
  if (saturation == SaturationMode::OFF) return Overflow::kWrap;
  const bool clamps_floats = is_any_of(to, DType::kF16, DType::kBF16) && (size_of(from) == 4 || from == DType::kBF16);
  return clamps_floats ? Overflow::kSaturate : Overflow::kNatural;
}

// What A2/A3 uses of `tmp` to wrap a float into a narrow integer, by the formulas in the vendor's manual.
std::int64_t wrap_scratch_bytes(TileRef dst, TileRef src) {
  const std::int64_t cols = dst.cols();
  if (cols == 0 || dst.rows() == 0) return 0;
  if (src.type() == DType::kF32 && dst.type() == DType::kI16) {
    const std::int64_t tail_rows = std::min<std::int64_t>(dst.rows(), 255);
    const std::int64_t tail =
        cols % 64 == 0 ? 0 : (tail_rows - 1) * (src.layout().cols / 8) + numeric::divide_up(cols % 64, 8);
    return std::max(256 * std::min<std::int64_t>(cols / 64, 255), 32 * tail);
  }
  if (src.type() != DType::kF16) return 0;
  const std::int64_t piece = std::min<std::int64_t>(cols, 64);
  if (dst.type() == DType::kI16) return 32 * numeric::divide_up(piece, 8);
  return dst.type() == DType::kI8
             ? std::max(32 * numeric::divide_up(piece, 8), 128 + 32 * numeric::divide_up(piece, 16))
             : 0;
}

// fp4 results fill whole rows: an odd last value is dropped, and the rest of the row is cleared.
void cast_to_fp4(Core& core, TileRef dst, TileRef src, Rounding rounding) {
  const Operand operands[] = {operand_of(core, dst, Use::kWrite, dst.rows(), dst.layout().cols),
                              operand_of(core, src, Use::kRead, dst.rows(), dst.cols() / 2 * 2)};
  core.issue({"TCVT", Pipe::kVector, Dataflow::kGather}, operands, [rounding](const Operand* all) {
    const engine::View& rows = all[0].view;
    const std::int64_t pairs = all[1].view.axes[1].extent / 2;
    const auto bytes = [&](std::int64_t first, std::int64_t count) {
      return engine::View(rows.base + first, rows.type, {rows.axes[0], {count, 1}});
    };
    engine::convert(bytes(0, pairs), all[1].view, {.rounding = rounding});
    engine::fill(bytes(pairs, rows.axes[1].extent - pairs), 0);
  });
}

void issue_cast(TileRef dst, TileRef src, TileRef tmp, RoundMode mode, SaturationMode saturation) {
  Core& core = Core::current();
  const DType to = dst.type();
  const DType from = src.type();
  const Rounding rounding = rounding_of(to, from, mode);
  if (is_any_of(to, DType::kF4E2M1x2, DType::kF4E1M2x2)) return cast_to_fp4(core, dst, src, rounding);

  std::int64_t scratch = 0;
  if (saturation == SaturationMode::OFF && !is_a5(core)) {
    // With no temporary, A2/A3 wraps only where that is the default.
    if (!tmp) saturation = default_saturation(to, from);
    if (tmp) scratch = wrap_scratch_bytes(dst, src);
  }
  const auto like_dst = [&](TileRef tile, Use use) __attribute__((always_inline)) {
    return operand_of(core, tile, use, dst.rows(), is_packed_pair(tile.type()) ? (dst.cols() + 1) / 2 : dst.cols());
  };
  const bool packed = is_packed_pair(to) || is_packed_pair(from);
  const device::Traits traits = {
      "TCVT", Pipe::kVector,        packed ? Dataflow::kGather : Dataflow::kLanewise, conversion_overlap(dst, src),
      {},     device::Purity::kPure};
  const Overflow overflow = overflow_of(to, from, saturation);
  const bool is_plain = rounding == Rounding::kNearestEven && to != from && scratch == 0;
  const ascend::ConversionBody body(is_plain ? std::optional(overflow) : std::nullopt, [=](const Operand* all) {
    engine::convert(all[0].view, all[1].view, {.rounding = rounding, .integral = to == from, .overflow = overflow});
  });
  if (scratch == 0) {
    core.issue(traits, {like_dst(dst, Use::kWrite), like_dst(src, Use::kRead)}, body);
  } else {
    core.issue(traits, {like_dst(dst, Use::kWrite), like_dst(src, Use::kRead), scratch_bytes(core, tmp, scratch)},
               body);
  }
}

}  // namespace

void cast_tile(TileRef dst, TileRef src, RoundMode mode, SaturationMode saturation) {
  issue_cached<issue_cast>(dst, src, TileRef(), mode, saturation);
}

void cast_tile(TileRef dst, TileRef src, TileRef tmp, RoundMode mode, SaturationMode saturation) {
  issue_cached<issue_cast>(dst, src, tmp, mode, saturation);
}

}  // namespace tilehost::pto
