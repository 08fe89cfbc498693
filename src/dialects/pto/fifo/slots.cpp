#include "tilehost/dialects/pto/fifo/slots.hpp"

#include "tilehost/dialects/pto/cube/acc_transfer.hpp"
#include "tilehost/dialects/pto/move/tile_move.hpp"

namespace tilehost::pto {
namespace {

int fractal_width(DType type) { return numeric::size_of(type) == 1 ? C0_SIZE_BYTE : ACC_C0_SIZE; }

}  // namespace

void deliver_to_global(void* slot, TileRef acc, Delivery delivery) {
  GlobalRef tensor = matrix_at(slot, acc, acc.cols());
  tensor.type = delivery.type;
  if (delivery.order == LayoutMode_t::NZ2NZ) {
    tensor.layout = Layout::NZ;
    tensor.shape[4] = fractal_width(delivery.type);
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
  layout.box_cols = fractal_width(delivery.type);
  if (delivery.order != LayoutMode_t::NZ2NZ) layout.box = SLayout::NoneBox;
  if (split == TILE_UP_DOWN) layout.rows /= 2;
  if (split == TILE_LEFT_RIGHT) layout.cols /= 2;
  const AccToVecMode mode = split == TILE_UP_DOWN      ? AccToVecMode::DualModeSplitM
                            : split == TILE_LEFT_RIGHT ? AccToVecMode::DualModeSplitN
                                                       : static_cast<AccToVecMode>(delivery.vector_core);
  move_accumulator("TPUSH", TileRef(&layout, TileRef::offset_of(slot), layout.rows, layout.cols), acc,
                   {.kind = Placing::kMove, .fixed_partial_rows = delivery.fixed_partial_rows}, mode, delivery.options);
}

void deliver_to_matrix(std::uint32_t slot, TileRef vec, TileSplitAxis split, int part) {
  TileLayout layout = vec.layout();
  layout.space = device::Space::kL1;
  layout.compact = CompactMode::Null;
  if (split == TILE_UP_DOWN) layout.rows *= 2;
  if (split == TILE_LEFT_RIGHT) layout.cols *= 2;
  insert_tile(TileRef(&layout, TileRef::offset_of(slot), layout.rows, layout.cols), vec,
              split == TILE_UP_DOWN ? part * vec.rows() : 0, split == TILE_LEFT_RIGHT ? part * vec.cols() : 0, "TPUSH");
}

}  // namespace tilehost::pto
