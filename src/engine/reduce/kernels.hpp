// The SIMD loops behind reduce.hpp. They are null for a type that has none.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/map/rows.hpp"

namespace tilehost::engine {

// One gives a result for each row of input 0, and the other one row of results for its columns.
struct AxisKernels {
  RowKernel along_rows;
  RowKernel down_columns;
};

AxisKernels find_folds(Reduction reduction, DType type);

// Several levels of a pairwise sum at once: each row of the output joins `span` of input 0, which is a power of two and
// at least kTreeRows.
inline constexpr int kTreeRows = 8;
using TreeKernel = void (*)(const Rows& job, std::int64_t span);
TreeKernel find_sum_tree(DType type);

// A result is the first index, as u32, at which input 0 holds a NaN or the matching element of input 1, whose
// elements are adjacent.
AxisKernels find_searches(DType type);

}  // namespace tilehost::engine
