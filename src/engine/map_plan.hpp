// An element-wise operation lowered once, for a caller that makes it many times on the same layouts. It gives the bits
// of `map`, whose lowering takes as long as the work on a small tile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tilehost/engine/map/blocks.hpp"
#include "tilehost/engine/map/op.hpp"

namespace tilehost::engine {

// A plan for the output and one or two inputs. Each call gives their bases, and the output is an input in all or none.
struct MapPlan {
  // Null if these views have no shorter way than `map`. With one input, `b` is unused.
  void (*run)(std::byte* out, const std::byte* a, const std::byte* b, const MapPlan& plan) = nullptr;
  std::int64_t bytes;  // Of a run; for blocks, of `b` if that is a scalar, and otherwise 0.
  BlockKernel block_kernel;
  Blocks blocks;
};

void plan_map(MapOp op, std::span<const View* const> views, MapPlan& plan);

}  // namespace tilehost::engine
