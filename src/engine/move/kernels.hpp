// The inner loops of a copy, compiled for each SIMD target.
#pragma once

#include <cstdint>

namespace tilehost::engine::moving {

using Byte = std::uint8_t;

// A loop, with the byte strides of both sides.
struct Step {
  std::int64_t count;
  std::int64_t to;
  std::int64_t from;
};

// Units of `bytes` contiguous bytes under two loops. The sides do not overlap.
struct Nest {
  std::int64_t bytes;
  Step inner;
  Step outer;
};

// The size of the runs that fractal layouts are made of.
inline constexpr std::int64_t kShortRun = 32;

// Any nest.
void copy_runs(Byte* to, const Byte* from, const Nest& nest);
void stream_runs(Byte* to, const Byte* from, const Nest& nest);

// The rest take units of 1, 2, 4 or 8 bytes, with `inner` contiguous in the destination.

// `inner` does not move in the source.
void spread(Byte* to, const Byte* from, const Nest& nest);
// `inner` takes every second or every fourth unit of the source.
void thin(Byte* to, const Byte* from, const Nest& nest);
// `outer` is contiguous in the source. The whole is repeated along `batch`.
void turn(Byte* to, const Byte* from, const Nest& nest, const Step& batch);

}  // namespace tilehost::engine::moving
