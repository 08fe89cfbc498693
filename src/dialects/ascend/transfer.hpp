// Copies and fills as instructions. For the library's own sources.
#pragma once

#include <cstdint>
#include <optional>

#include "tilehost/device/core.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::ascend {

// The unit of every on-chip transfer, and the width of a fractal.
inline constexpr std::int64_t kBlockBytes = 32;
inline constexpr std::int64_t kFractalRows = 16;

using numeric::divide_up;
using numeric::round_up;

// The destination, then the source.
using Sides = device::Operand[2];

// A matrix position.
struct Origin {
  std::int64_t row = 0;
  std::int64_t col = 0;
};

// Indices [first, first + count) of one axis. On a tiled axis they start a run or stay within one.
device::Operand slice(device::Operand operand, int axis, std::int64_t first, std::int64_t count);

// The same bytes as elements of another type. The last axis is contiguous, at least within its runs.
device::Operand retyped(device::Operand operand, numeric::DType type);

inline bool is_a5(const device::Core& core) { return &core.chip() == &device::chip_of(device::Arch::kA5); }

// The pipe that copies between two buffers, other than from the accumulator.
device::Pipe pipe_between(device::Space to, device::Space from);

// The core whose buffer this is, as seen from `core`. A block shares its cube's buffers; `sub_block` picks the
// unified buffer that a cube core means.
device::Core& owner_of(device::Core& core, device::Space space, int sub_block = 0);

// Whether `core` is a vector core of a mixed block. Such a core skips writes to L1 from its own MTE2 pipe, so a mixed
// kernel may leave them unguarded.
inline bool leaves_l1_to_cube(const device::Core& core) {
  return core.kind() == device::CoreKind::kVector && core.block_cores(device::CoreKind::kCube).count > 0;
}

// What a padded load puts around its bursts. Until it is set, that is undefined.
struct PadRegister {
  std::optional<std::uint64_t> bits;
};

// Issues the parts of one vendor instruction on its pipe.
class Mover {
 public:
  Mover(device::Core& core, const char* name, device::Pipe pipe, device::Interlock interlock = {})
      : core_(core), name_(name), pipe_(pipe), interlock_(interlock) {}

  void copy(const Sides& sides, device::Overlap overlap = device::Overlap::kExact) const;
  void combine(engine::MapOp op, const Sides& sides) const;
  // `bits` may be those of a cached call's Immediate.
  void fill(const device::Operand& to, std::uint64_t bits) const;

  // Fills from the end of `axis` to the next multiple of `granule` indices.
  void pad(const device::Operand& to, int axis, std::int64_t granule, std::uint64_t bits) const;
  // Fills what lies outside the first `kept.row` by `kept.col` elements of a matrix.
  void fill_margins(const device::Operand& to, Origin kept, std::uint64_t bits) const;

  // Copies a matrix with the extents of the sides, placed at any position in each.
  void copy_window(const Sides& sides, Origin to, Origin from) const;
  // The same for 4-bit values that are paired along the rows of one side and the columns of the other. Everything
  // counts values here, and the window is made of whole bytes.
  void turn_nibbles(const Sides& sides, bool to_pairs_cols, Origin to, Origin from) const;

 private:
  device::Traits traits(device::Dataflow dataflow, device::Overlap overlap = device::Overlap::kExact) const {
    return {name_, pipe_, dataflow, overlap, interlock_};
  }

  device::Core& core_;
  const char* name_;
  device::Pipe pipe_;
  device::Interlock interlock_;
};

}  // namespace tilehost::ascend
