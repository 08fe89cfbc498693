// Atomic stores to global memory.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::device {

// to = op(to, from), as one step with respect to every other call. The views have one element type.
void combine_atomically(engine::MapOp op, const engine::View& to, const engine::View& from);

}  // namespace tilehost::device
