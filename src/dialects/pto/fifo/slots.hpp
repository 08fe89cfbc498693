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
  bool split_channels = false;      // Fractals of floats are 8 wide, not 16.
  bool fixed_partial_rows = false;  // The tile's type gives it fewer valid rows than it has.
};

// The valid region, dense.
void deliver_to_global(void* slot, TileRef acc, Delivery delivery);
// To the same address in the block's vector cores, as a tile of the accumulator's shape or of half that.
void deliver_to_vectors(std::uint32_t slot, TileRef acc, TileSplitAxis split, Delivery delivery);
// Part `part` of a Mat tile that is twice the source along the split.
void deliver_to_matrix(std::uint32_t slot, TileRef vec, TileSplitAxis split, int part);

// A 4-bit tile and its pitch count bytes here, and the tensor counts values.
constexpr GlobalRef matrix_at(void* first, TileRef tile, std::int64_t pitch) {
  const int values = numeric::is_packed_pair(tile.type()) ? 2 : 1;
  return {first, tile.type(), Layout::ND, {1, 1, 1, tile.rows(), tile.cols() * values}, {0, 0, 0, pitch * values, 1}};
}

}  // namespace tilehost::pto
