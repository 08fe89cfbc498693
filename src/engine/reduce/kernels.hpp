// The SIMD loops behind reduce.hpp. Each finder gives null for a type that has no kernel.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/map/rows.hpp"

namespace tilehost::engine {

// Reduces each row of input 0 to the one element of its output row.
RowKernel find_row_reduction(Reduction reduction, DType type);

// These give, as u32, the first index at which input 0 holds a NaN or the element of input 1: one for each row, or one
// row of them for the columns.
RowKernel find_row_search(DType type);
RowKernel find_column_search(DType type);

}  // namespace tilehost::engine
