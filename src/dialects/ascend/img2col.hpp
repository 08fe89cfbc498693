// Unfolds a feature map into the left matrix of a convolution.
#pragma once

#include <cstdint>

#include "tilehost/dialects/ascend/transfer.hpp"

namespace tilehost::ascend {

// How a filter moves along the height or the width.
struct Slide {
  std::int32_t extent;
  std::int32_t before;  // Padding.
  std::int32_t after;
  std::int32_t taps;
  std::int32_t dilation;
  std::int32_t stride;

  constexpr std::int32_t reach() const { return dilation * (taps - 1) + 1; }
  constexpr std::int32_t stops() const { return (extent + before + after - reach()) / stride + 1; }
};

// What an unfolding finds outside its feature map. Only A5 has the second.
struct PaddingRegisters {
  std::uint32_t bits[2] = {};
};

struct Unfolding {
  Slide down;
  Slide across;
  std::int32_t channels;
  std::int32_t block;  // Channels that are stored together.
  std::uint32_t pad_bits;
};

// Several windows of the unfolded matrix that go into one destination, each starting at a new fractal.
struct UnfoldRepeats {
  std::int64_t count;
  Origin extent;   // Of one window.
  Origin placing;  // From one to the next in the destination,
  Origin step;     // and in the matrix.

  // `stride` counts fractals, which are `block` columns wide. In the destination a window takes `tall` rows.
  UnfoldRepeats(std::int64_t count, bool along_k, std::int64_t stride, Origin extent, std::int64_t tall,
                std::int64_t block)
      : count(count),
        extent(extent),
        placing(along_k ? Origin{0, extent.col} : Origin{tall, 0}),
        step(along_k ? Origin{0, stride * block} : Origin{stride * kFractalRows, 0}) {}

  // Where the last window starts in the destination.
  Origin last() const { return {(count - 1) * placing.row, (count - 1) * placing.col}; }

  // Calls `load(part of the destination, its origin in the matrix)` for every `piece` columns of each window.
  template <typename Load>
  void for_each(const device::Operand& whole, Origin origin, std::int64_t piece, const Load& load) const {
    for (std::int64_t turn = 0; turn < count; ++turn) {
      for (std::int64_t col = 0; col < extent.col; col += piece) {
        load(slice(slice(whole, 0, turn * placing.row, extent.row), 1, turn * placing.col + col, piece),
             Origin{origin.row + turn * step.row, origin.col + turn * step.col + col});
      }
    }
  }
};

// The whole matrix has a row for each stop of the filter, and columns ordered by [channel block, tap down, tap across,
// channel]. `to` takes the part of it that starts at `origin`; what lies beyond the matrix is zero.
// `features` is in L1, as [channel block, height, width, channel].
void img2col(device::Core& core, const char* name, const device::Operand& to, const std::byte* features,
             const Unfolding& unfolding, Origin origin);

}  // namespace tilehost::ascend
