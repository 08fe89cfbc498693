// Between floats in pixel order and bytes in planes of 16 channels, at the speed of memory.
#pragma once

#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::engine {

// As `convert`, but it goes through the floats once and in order, where that would make a pass for each plane.
//
// The last three axes are [pixels, blocks, 16], and parameters do not vary from pixel to pixel. One row with scalar
// parameters counts as a single block. It does two jobs, and returns false, with nothing done, for any other:
// - scaling floats to bytes, with a block's pixels adjacent in `dst`;
// - dividing bytes, less a bias, into the nearest floats. One row must be f32 that is streamed in whole cache lines.
bool convert_channel_blocks(const View& dst, const View& src, const Conversion& conversion, Stores stores);

}  // namespace tilehost::engine
