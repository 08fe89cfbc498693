// The inner loops of a copy, compiled for each SIMD target.
#pragma once

#include <cstdint>

#include "tilehost/engine/move.hpp"

namespace tilehost::engine::moving {

using Byte = std::uint8_t;

// Units of `bytes` contiguous bytes under two loops. The sides do not overlap.
struct Nest {
  // A loop, with the byte strides of both sides.
  struct Step {
    std::int64_t count;
    std::int64_t to;
    std::int64_t from;
  };

  std::int64_t bytes;
  Step inner;
  Step outer;
};

using Step = Nest::Step;

// The size of the runs that fractal layouts are made of.
inline constexpr std::int64_t kShortRun = 32;

// Any nest.
void copy_runs(Byte* to, const Byte* from, const Nest& nest);
void stream_runs(Byte* to, const Byte* from, const Nest& nest);
// Runs of kShortRun bytes or half that, which `inner` joins into whole cache lines.
void stream_pieces(Byte* to, const Byte* from, const Nest& nest);

// The rest take units of 1, 2, 4 or 8 bytes, with `inner` contiguous in the destination.

// `inner` does not move in the source.
void spread(Byte* to, const Byte* from, const Nest& nest);
// `inner` takes every second or every fourth unit of the source.
void thin(Byte* to, const Byte* from, const Nest& nest);

// In these, `outer` is also contiguous in the source, and the whole is repeated along `batch`.

inline constexpr std::int64_t kShortestTurn = 16;
// Both loops span at least kShortestTurn bytes.
void turn(Byte* to, const Byte* from, const Nest& nest, const Step& batch);
// The same for bytes that are each, with the one that `pair` steps to, a 2 x 2 square of 4-bit values.
void turn_nibbles(Byte* to, const Byte* from, const Nest& nest, const Step& batch, const Step& pair);
// `inner` has 2 or 3 steps, or more that span less than kShortestTurn, and the destination has no gaps.
void zip(Byte* to, const Byte* from, const Nest& nest, const Step& batch);
// The reverse: that holds of `outer` and the source.
void unzip(Byte* to, const Byte* from, const Nest& nest, const Step& batch);

}  // namespace tilehost::engine::moving
