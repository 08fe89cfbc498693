// An element-wise operation whose result goes straight into another type.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// The same as map() into a temporary of the inputs' type, and then convert() with Overflow::kSaturate.
void map_and_convert(MapOp op, const View& dst, const View& a, const View& b);

}  // namespace tilehost::engine
