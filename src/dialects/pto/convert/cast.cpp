#include "tilehost/dialects/pto/convert/cast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tilehost/dialects/pto/convert/operands.hpp"

namespace tilehost::pto {
namespace {

using engine::Overflow;
using engine::Rounding;

Rounding rounding_of(RoundMode mode) {
  static constexpr Rounding kByMode[] = {Rounding::kNearestEven, Rounding::kNearestEven, Rounding::kHalfAway,
                                         Rounding::kDown,        Rounding::kUp,          Rounding::kTowardZero,
                                         Rounding::kOdd};
  const auto index = static_cast<std::size_t>(mode);
  if (index >= std::size(kByMode)) device::fail_constraint(fmt::format("TCVT: {} is not a RoundMode", index));
  return kByMode[index];
}

Overflow overflow_of(DType to, DType from, SaturationMode saturation) {
  if (saturation == SaturationMode::OFF) return Overflow::kWrap;
  return size_of(to) < size_of(from) || (from == DType::kBF16 && to == DType::kF16) ? Overflow::kSaturate
                                                                                    : Overflow::kNatural;
}

// What A2/A3 uses of `tmp` to wrap a float into a narrow integer, by the formulas in the vendor's manual.
std::int64_t wrap_scratch_bytes(TileRef dst, TileRef src) {
  const auto blocks = [](std::int64_t count, std::int64_t per_block) { return (count + per_block - 1) / per_block; };
  const std::int64_t cols = dst.cols();
  if (cols == 0 || dst.rows() == 0) return 0;
  if (src.type() == DType::kF32 && dst.type() == DType::kI16) {
    const std::int64_t tail_rows = std::min<std::int64_t>(dst.rows(), 255);
    const std::int64_t tail = cols % 64 == 0 ? 0 : (tail_rows - 1) * (src.layout().cols / 8) + blocks(cols % 64, 8);
    return std::max(256 * std::min<std::int64_t>(cols / 64, 255), 32 * tail);
  }
  if (src.type() != DType::kF16) return 0;
  const std::int64_t piece = std::min<std::int64_t>(cols, 64);
  if (dst.type() == DType::kI16) return 32 * blocks(piece, 8);
  return dst.type() == DType::kI8 ? std::max(32 * blocks(piece, 8), 128 + 32 * blocks(piece, 16)) : 0;
}

PTO_INLINE void issue_cast(TileRef dst, TileRef src, TileRef tmp, RoundMode mode, SaturationMode saturation) {
  Core& core = Core::current();
  const DType to = dst.type();
  const DType from = src.type();
  // Only whole bytes are written, but half of one can be read.
  const std::int64_t rows = dst.rows();
  const std::int64_t cols = is_packed_pair(to) ? dst.cols() / 2 * 2 : dst.cols();
  const auto extent = [&](DType type) { return is_packed_pair(type) ? (cols + 1) / 2 : cols; };
  const std::int64_t scratch =
      tmp && saturation == SaturationMode::OFF && !is_a5(core) ? wrap_scratch_bytes(dst, src) : 0;

  const bool packed = is_packed_pair(to) || is_packed_pair(from);
  const device::Traits traits = {"TCVT", Pipe::kVector, packed ? Dataflow::kGather : Dataflow::kLanewise,
                                 conversion_overlap(dst, src)};
  const auto body = [rounding = rounding_of(mode), overflow = overflow_of(to, from, saturation),
                     integral = to == from && mode != RoundMode::CAST_NONE](const Operand* all) {
    engine::convert(all[0].view, all[1].view, {.rounding = rounding, .integral = integral, .overflow = overflow});
  };
  if (scratch == 0) {
    core.issue(
        traits,
        {operand_of(core, dst, Use::kWrite, rows, extent(to)), operand_of(core, src, Use::kRead, rows, extent(from))},
        body);
  } else {
    core.issue(traits,
               {operand_of(core, dst, Use::kWrite), operand_of(core, src, Use::kRead, rows, cols),
                scratch_bytes(core, tmp, scratch)},
               body);
  }
}

}  // namespace

void cast_tile(TileRef dst, TileRef src, RoundMode mode, SaturationMode saturation) {
  issue_cast(dst, src, {}, mode, saturation);
}

void cast_tile(TileRef dst, TileRef src, TileRef tmp, RoundMode mode, SaturationMode saturation) {
  issue_cast(dst, src, tmp, mode, saturation);
}

}  // namespace tilehost::pto
