// Part of a transfer as plain loops. Tiles, channel blocks and byte planes can need more of them than a View has axes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/dialects/sima_ev/tensor.hpp"

namespace tilehost::sima_ev {

// What a loop steps through: the two tensors, and the per-axis parameter arrays.
enum Side : std::uint8_t { kInput, kOutput, kParameters, kSides };
using Offsets = std::array<std::int64_t, kSides>;

struct Loop {
  std::int64_t extent;
  Offsets strides;  // In bytes.
};

// A loop that moves on one side alone.
inline Loop bytes_along(Side side, std::int64_t extent, std::int64_t stride) {
  Loop loop = {extent, {}};
  loop.strides[side] = stride;
  return loop;
}

struct Nest {
  static constexpr int kMaxLoops = 2 * kMaxRank + 2;

  Offsets origin = {};
  int count = 0;
  Loop loops[kMaxLoops];
  // How far apart the bytes of one element are on the tiled side; 0 if they are adjacent.
  std::int64_t plane_stride = 0;
  // A buffer that stands in for the tiled side's memory, if any.
  std::byte* staged = nullptr;

  void add(std::int64_t extent, const Offsets& strides) {
    if (extent != 1) loops[count++] = {extent, strides};
  }

  Nest with(const Loop& loop) const {
    Nest longer = *this;
    longer.add(loop.extent, loop.strides);
    return longer;
  }

  std::int64_t elements() const {
    std::int64_t product = 1;
    for (int level = 0; level < count; ++level) product *= loops[level].extent;
    return product;
  }
};

}  // namespace tilehost::sima_ev
