// The library side of the element-wise instructions. The destination's valid shape is what they all cover.
//
// A scalar is its bits, in the destination's type. `scratch` is the part of a tmp tile that the chip overwrites.
#pragma once

#include "tilehost/dialects/pto/elementwise/rules.hpp"

namespace tilehost::pto {

void map_tiles(VectorCall call, TileRef dst, TileRef a);
void map_tiles(VectorCall call, TileRef dst, TileRef a, TileRef b);
void map_tiles(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef c);
void map_tiles_through(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef scratch);

void map_tile_scalar(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar);
void map_tile_scalar_through(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar, TileRef scratch);

void map_tile_scalar_tile(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar, TileRef c);

void divide_by_scalar(TileRef dst, TileRef a, std::uint64_t scalar);
void divide_scalar(const char* name, TileRef dst, std::uint64_t scalar, TileRef b);

// dst = op(a, dst, c), dst = op(a, b, dst) and dst = op(a, scalar, dst).
void map_scaling_dst(VectorCall call, TileRef dst, TileRef a, TileRef c);
void map_onto_dst(VectorCall call, TileRef dst, TileRef a, TileRef b);
void map_scalar_onto_dst(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar);

// One source gives each row a value, or a 32-byte block of them. Without `tmp`, A2/A3 has a fixed scratch area.
void map_with_row_values(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef tmp);
// `b` gives each column a value.
void map_with_column_values(VectorCall call, TileRef dst, TileRef a, TileRef b);
void expand_row_values(TileRef dst, TileRef src);
void expand_column_values(TileRef dst, TileRef src);

// Where only one source is valid, it is copied.
void map_valid_parts(VectorCall call, TileRef dst, TileRef a, TileRef b);
void choose_valid_parts(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef dst_index, TileRef a_index,
                        TileRef b_index);

// These cover the valid shape of `a`.
void compare_tiles(CmpMode mode, TileRef mask, TileRef a, TileRef b);
void compare_with_first(CmpMode mode, TileRef mask, TileRef a, TileRef b);
void compare_with_scalar(CmpMode mode, TileRef mask, TileRef a, std::uint64_t scalar);

void select_tiles(TileRef dst, TileRef mask, TileRef if_set, TileRef if_clear, TileRef tmp);
void select_or_scalar(TileRef dst, TileRef mask, TileRef if_set, std::uint64_t if_clear, TileRef tmp);

}  // namespace tilehost::pto
