// Reductions along one axis. An output has the input's rank, with an extent of 1 on that axis, which is not empty.
// Arithmetic is that of map.hpp. Each call throws std::invalid_argument for a type that it does not handle.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// The order of a sum or product is the same on every SIMD target:
// - Along the last axis, element j joins partial result j % 64. Then the upper half of the partial results joins the
//   lower, until one is left. f16 and bf16 are rounded only then. A lane mask on `in` leaves elements out.
// - Along another axis, elements join in index order, and each step rounds to the type.
void reduce(Reduction reduction, const View& out, const View& in, int axis);

enum class OddRow : std::uint8_t { kJoinsFirst, kJoinsLast };

// Along the first axis, which is plain, as a tree: each level joins rows 2i and 2i + 1, and then an odd last row to one
// of those results.
void reduce_pairwise(Reduction reduction, const View& out, const View& in, OddRow odd_row);

// The first index whose element equals the kMin or kMax of the axis, or is a NaN. Elements have at most 32 bits, and
// `index` has an integer type of 16 bits or more. `value`, unless null, receives the extreme itself.
void arg_reduce(Reduction extreme, const View& index, const View* value, const View& in, int axis);

}  // namespace tilehost::engine
