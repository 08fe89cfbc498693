// A vector unit's operands: short rows whose 32-byte blocks are a stride apart, under any mask. The walker would make
// a pass for each block, or for each run of the mask.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/lane_runs.hpp"
#include "tilehost/engine/map/rows.hpp"

namespace tilehost::engine {

inline constexpr std::int64_t kBlockBytes = 32;

struct BlockPlane {
  std::byte* base;
  std::int64_t row_stride;
  std::int64_t block_stride;

  std::byte* at(std::int64_t row, std::uint64_t byte) const {
    return base + row * row_stride + static_cast<std::int64_t>(byte / kBlockBytes) * block_stride + byte % kBlockBytes;
  }
  bool operator==(const BlockPlane&) const = default;
};

struct Blocks {
  std::int64_t rows;
  std::int64_t length;   // At most kMaskLanes.
  LaneMask lanes;        // Those that take part; none from `length` on.
  BlockPlane planes[4];  // The output, then the inputs.
};

using BlockKernel = void (*)(const Blocks&);

// Whether a matrix has rows in blocks that are not adjacent.
inline bool has_spaced_blocks(const View& view) {
  const Axis& lanes = view.axes[1];
  return view.rank == 2 && lanes.stride == view.element_size() && lanes.tile * lanes.stride == kBlockBytes &&
         lanes.tile_stride != kBlockBytes;
}

}  // namespace tilehost::engine
