#include "tilehost/dialects/pto/fifo/slots.hpp"

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/cube/acc_transfer.hpp"
#include "tilehost/dialects/pto/move/tile_move.hpp"

namespace tilehost::pto {
namespace {

// In elements; two 4-bit values are one.
int fractal_width(Delivery delivery) {
  const int size = numeric::size_of(delivery.type);
  return size == 1 || delivery.split_channels ? C0_SIZE_BYTE / size : ACC_C0_SIZE;
}

}  // namespace

void deliver_to_global(void* slot, TileRef acc, Delivery delivery) {
  GlobalRef tensor = matrix_at(slot, acc, elements_of(delivery.type, acc.cols()));
  tensor.type = delivery.type;
  if (delivery.order == LayoutMode_t::NZ2NZ) {
    tensor.layout = Layout::NZ;
    tensor.shape[4] = fractal_width(delivery);
  } else if (delivery.order == LayoutMode_t::NZ2DN) {
    // Column-major, as an image whose pixels are the rows.
    tensor.layout = Layout::NCHW;
    tensor.stride[2] = acc.rows();
  }
  store_accumulator("TPUSH", tensor, acc, delivery.options);
}

void deliver_to_vectors(std::uint32_t slot, TileRef acc, TileSplitAxis split, Delivery delivery) {
  TileLayout layout = acc.layout();
  layout.space = device::Space::kUnified;
  layout.type = delivery.type;
  layout.compact = CompactMode::Null;
  layout.row_major = delivery.order == LayoutMode_t::NZ2ND;
  layout.cols = static_cast<std::int32_t>(elements_of(delivery.type, layout.cols));
  layout.box_cols = fractal_width(delivery);
  if (delivery.order != LayoutMode_t::NZ2NZ) layout.box = SLayout::NoneBox;
  if (splits_rows(split)) layout.rows = (layout.rows + 1) / 2;
  if (splits_cols(split)) layout.cols /= 2;
  const AccToVecMode mode = splits_rows(split)   ? AccToVecMode::DualModeSplitM
                            : splits_cols(split) ? AccToVecMode::DualModeSplitN
                                                 : static_cast<AccToVecMode>(delivery.vector_core);
  move_accumulator("TPUSH", TileRef(&layout, TileRef::offset_of(slot), layout.rows, layout.cols), acc,
                   {.kind = Placing::kMove, .fixed_partial_rows = delivery.fixed_partial_rows, .odd = is_odd(split)},
                   mode, delivery.options);
}

void deliver_to_matrix(std::uint32_t slot, TileRef vec, TileSplitAxis split, int part) {
  TileLayout layout = vec.layout();
  layout.space = device::Space::kL1;
  layout.compact = CompactMode::Null;
  if (splits_rows(split)) layout.rows *= 2;
  if (splits_cols(split)) layout.cols *= 2;
  const TileRef whole(&layout, TileRef::offset_of(slot), layout.rows, layout.cols);
  // The second part of an odd split is one shorter than the first.
  const int odd = is_odd(split) ? 1 : 0;
  const std::int64_t row = splits_rows(split) ? part * (vec.rows() + odd) : 0;
  const std::int64_t col = splits_cols(split) ? part * (vec.cols() + odd) : 0;
  if (split != TILE_LEFT_RIGHT_ODD) return insert_tile(whole, vec, row, col, "TPUSH");
  // The parts meet inside a 32-byte block, which TINSERT would write whole.
  Core& core = Core::current();
  Core& cube = ascend::owner_of(core, Space::kL1);
  Operand to = operand_of(cube, whole, Use::kWrite, vec.rows(), vec.cols());
  if (&cube != &core) to.owner = &cube;
  ascend::Mover(core, "TPUSH", Pipe::kMte3).copy_window({to, operand_of(core, vec, Use::kRead)}, {row, col}, {});
}

}  // namespace tilehost::pto
