// Writing a tile into a queue's slot.
#pragma once

#include "tilehost/dialects/pto/cube/fixpipe_params.hpp"
#include "tilehost/dialects/pto/fifo/link.hpp"

namespace tilehost::pto {

// What the fix pipe makes of an Acc tile on its way.
struct Delivery {
  DType type;
  LayoutMode_t order = LayoutMode_t::NZ2ND;
  FixpipeOptions options = {};
  std::uint8_t vector_core = 0;     // Without a split.
  bool fixed_partial_rows = false;  // The tile's type gives it fewer valid rows than it has.
};

// The valid region, dense.
void deliver_to_global(void* slot, TileRef acc, Delivery delivery);
// To the same address in the block's vector cores, as a tile of the accumulator's shape or of half that.
void deliver_to_vectors(std::uint32_t slot, TileRef acc, TileSplitAxis split, Delivery delivery);
// Part `part` of a Mat tile that is twice the source along the split.
void deliver_to_matrix(std::uint32_t slot, TileRef vec, TileSplitAxis split, int part);

constexpr GlobalRef matrix_at(void* first, TileRef tile, std::int64_t pitch) {
  return {first, tile.type(), Layout::ND, {1, 1, 1, tile.rows(), tile.cols()}, {0, 0, 0, pitch, 1}};
}

}  // namespace tilehost::pto
