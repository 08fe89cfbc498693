// Element-wise operations over views.
//
// The views of one call share their extents, so a scalar, or a row or column to broadcast, is an input with a stride
// of 0. An input of another type is first converted to the output's. The output may carry a lane mask, and may be an
// input too. Indices of the first axis take effect in order, so an output with a stride of 0 there accumulates.
//
// Integers wrap. Floats round to nearest even and keep subnormals; f16 and bf16 are computed in f32 and rounded again.
// Every NaN that an operation makes is the positive quiet one, so results are the same bits on every SIMD target.
#pragma once

#include <optional>

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

bool can_map(MapOp op, DType type);

// An operation that gives the bits of `second` on the result of `first`. It takes the inputs of `first`, and then any
// other input of `second`, on whichever side that was.
std::optional<MapOp> composed(MapOp first, MapOp second);

// Each throws std::invalid_argument if `op` takes another number of inputs or is not defined for the type.
void map(MapOp op, const View& out, const View& a);
void map(MapOp op, const View& out, const View& a, const View& b);
void map(MapOp op, const View& out, const View& a, const View& b, const View& c);

// The same for arrays, such as registers, which are too short to pay for views. `b` is null for one input.
void map_arrays(MapOp op, DType type, void* out, const void* a, const void* b, std::int64_t count);

}  // namespace tilehost::engine
