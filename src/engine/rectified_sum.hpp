// A sum or difference that goes through ReLU straight into another type.
#pragma once

#include <optional>

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// The same as map() with `op`, which is kAdd or kSubtract, into a temporary of the inputs' type, and then convert()
// with the scale, ReLU and Overflow::kSaturate.
void convert_rectified_sum(MapOp op, const View& dst, const View& a, const View& b, std::optional<float> scale = {});

}  // namespace tilehost::engine
