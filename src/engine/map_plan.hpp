// An element-wise operation lowered once, for a caller that makes it many times on the same layouts. It gives the bits
// of `map`, whose lowering takes as long as the work on a small tile.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tilehost/engine/map/blocks.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/numeric/rounding.hpp"

namespace tilehost::engine {

inline constexpr std::uintptr_t kStreamAlignment = 64;

// A plan for the output and its inputs. Each call gives their bases, and the output is an input in all or none.
struct MapPlan {
  // Inputs that the operation lacks are unused. If the plan can stream, `stream` may be an aligned run that takes the
  // results too, by streaming stores; spread among the arithmetic, they cost next to nothing.
  using Run = void (*)(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c, std::byte* stream,
                       const MapPlan& plan);

  Run run = nullptr;  // Null if these views have no shorter way than `map`.
  bool can_stream;
  std::uint8_t input_count;
  // Of an element, in the output and each input; 0 for a scalar, or for none. All are 0 unless every operand is a run
  // or a scalar, and then `run` reads only `bytes` of the plan.
  std::array<std::uint8_t, 4> sizes;
  std::int64_t bytes;  // Of a run or a row; for blocks, of `b` if that is a scalar, and otherwise 0.
  Run run_row;
  BlockKernel block_kernel;  // Null where the output is one run.
  Blocks blocks;             // For rows too.
};

void plan_map(MapOp op, std::span<const View* const> views, MapPlan& plan);
// The same for `convert` to nearest even, with no parameter but this.
void plan_conversion(const View& dst, const View& src, numeric::Overflow overflow, MapPlan& plan);

}  // namespace tilehost::engine
