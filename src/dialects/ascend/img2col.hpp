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

struct Unfolding {
  Slide down;
  Slide across;
  std::int32_t channels;
  std::int32_t block;  // Channels that are stored together.
  std::uint32_t pad_bits;
};

// The whole matrix has a row for each stop of the filter, and columns ordered by [channel block, tap down, tap across,
// channel]. `to` takes the part of it that starts at `origin`; what lies beyond the matrix is zero.
// `features` is in L1, as [channel block, height, width, channel].
void img2col(device::Core& core, const char* name, const device::Operand& to, const std::byte* features,
             const Unfolding& unfolding, Origin origin);

}  // namespace tilehost::ascend
