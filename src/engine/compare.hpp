// Comparisons that give packed bit masks, and selection by such masks.
//
// A mask is a view of bytes with the outer axes of the values and a last axis of ceil(n / 8): element j of a row is
// bit j % 8 of byte j / 8. The other views share their extents and type, and may broadcast, as in map.hpp.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Bits past the end of a row in its last byte become 0. Throws std::invalid_argument for 8-bit and 4-bit floats.
void compare(Comparison comparison, const View& mask, const View& a, const View& b);

// out = bit ? if_set : if_clear, bit for bit. `out` may carry a lane mask, and may be either input.
void select(const View& out, const View& mask, const View& if_set, const View& if_clear);

}  // namespace tilehost::engine
