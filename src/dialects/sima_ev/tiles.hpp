// The tessellated layout. Edge tiles are cut short, so a tensor falls into a few boxes of equal tiles, each a nest.
#pragma once

#include "tilehost/dialects/sima_ev/nest.hpp"
#include "tilehost/dialects/sima_ev/records.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::sima_ev {

// Of a tensor that is not empty; INT64_MAX if it overflows.
std::int64_t tiled_size(const Tensor& tensor);

struct TileVisitors {
  engine::Visitor<std::span<const Records>> records;  // All channels of some pixels, from the first on.
  engine::Visitor<const Nest&> padding;               // After tiles: in bytes, and for an output only.
};

// `others[axis]` holds the strides of the other sides along each axis.
void for_each_tile_nest(const Tensor& tensor, Side side, const Offsets* others, const TileVisitors& visit);

}  // namespace tilehost::sima_ev
