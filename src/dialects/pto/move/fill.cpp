#include "tilehost/dialects/pto/move/fill.hpp"

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {
namespace {

using ascend::Mover;

Pipe pipe_that_fills(Space space) { return space == Space::kUnified ? Pipe::kVector : Pipe::kMte2; }

void issue_fill(TileRef tile, device::Immediate value) {
  Core& core = Core::current();
  const Space space = tile.layout().space;
  if (space == Space::kL1 && ascend::leaves_l1_to_cube(core)) return;
  Mover(core, "TEXPANDS", pipe_that_fills(space))
      .fill(operand_of(core, space == Space::kUnified ? tile : tile.whole(), Use::kWrite), value.bits);
}

}  // namespace

void fill_tile(TileRef tile, std::uint64_t bits) { issue_cached<issue_fill>(tile, device::Immediate{bits}); }

void fill_conv_tile(ConvRef tile, std::uint64_t bits) {
  Core& core = Core::current();
  if (tile.space == Space::kL1 && ascend::leaves_l1_to_cube(core)) return;
  Mover(core, "TEXPANDS", pipe_that_fills(tile.space)).fill(operand_of(core, tile, Use::kWrite), bits);
}

void pad_tile(TileRef to, TileRef from) {
  Core& core = Core::current();
  const TileLayout& layout = to.layout();
  const Mover mover(core, "TFILLPAD", Pipe::kVector);
  if (to.address() != from.address() || layout.cols != from.layout().cols) {
    mover.copy({operand_of(core, to, Use::kWrite, from.rows(), from.cols()), operand_of(core, from, Use::kRead)});
  }
  mover.fill_margins(operand_of(core, to, Use::kWrite, to.rows(), layout.cols), {from.rows(), from.cols()},
                     pad_bits(layout.type, layout.pad));
}

void pad_fractals(TileRef tile) {
  Core& core = Core::current();
  const TileLayout& layout = tile.layout();
  if (ascend::leaves_l1_to_cube(core)) return;
  const Mover mover(core, "TFILLPAD", Pipe::kMte2);
  const ascend::Origin kept = {tile.rows(), ascend::round_up(tile.cols(), layout.box_cols)};
  if (layout.compact == CompactMode::RowAlignedPadding) {
    return mover.pad(operand_of(core, tile, Use::kWrite, kept.row, kept.col), 0, layout.box_rows, 0);
  }
  mover.fill_margins(operand_of(core, tile.whole(), Use::kWrite), kept, 0);
}

}  // namespace tilehost::pto
