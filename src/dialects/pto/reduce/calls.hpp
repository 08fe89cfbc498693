// The library side of the reductions. They cover the source's valid shape.
#pragma once

#include "tilehost/dialects/pto/elementwise/rules.hpp"

namespace tilehost::pto {

using engine::Reduction;

template <typename... Tiles>
constexpr void require_plain_rows() {
  static_assert(((Tiles::isRowMajor && !Tiles::isBoxedLayout) && ...),
                "a reduction takes row-major tiles with no fractals");
}

template <typename Index, typename Src, bool kWithValue>
constexpr void require_indices() {
  require_vec<Index, Src>();
  static_assert(!Src::isBoxedLayout, "a reduction takes tiles with no fractals");
  static_assert(
      holds<Index>(types::kInt32s) || (kWithValue && Src::kLayout.element_size() == 2 && holds<Index>(types::kInt16s)),
      "an index is a 32-bit integer, or a 16-bit one beside a 16-bit value");
}

struct ReduceCall {
  const char* name;
  Reduction reduction;
};

void reduce_each_row(ReduceCall call, TileRef dst, TileRef src, TileRef tmp);
void reduce_each_column(ReduceCall call, TileRef dst, TileRef src);
void sum_columns_pairwise(TileRef dst, TileRef src, TileRef tmp);

// `value` may be absent.
void find_in_each_row(ReduceCall call, TileRef index, TileRef value, TileRef src, TileRef tmp);
void find_in_each_column(ReduceCall call, TileRef index, TileRef value, TileRef src, TileRef tmp);

void sum_adjacent_pairs(TileRef dst, TileRef src);

}  // namespace tilehost::pto
