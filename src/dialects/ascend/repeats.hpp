// How the vector unit walks memory: in repeats of eight 32-byte blocks, under its mask register. For the library's own
// sources.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::ascend {

inline constexpr std::int64_t kRepeatBlocks = 8;
inline constexpr std::int64_t kRepeatBytes = kRepeatBlocks * kBlockBytes;

constexpr std::int64_t divided(std::int64_t value, std::int64_t power_of_two) {
  return value >> std::countr_zero(static_cast<std::uint64_t>(power_of_two));
}

struct MaskRegister {
  bool counts = false;  // The low word is then the number of elements in all.
  engine::LaneMask lanes = {~std::uint64_t{0}, ~std::uint64_t{0}};
};

using engine::leading_lanes;

// One lane for each `group` lanes, which takes part if any of them does.
inline engine::LaneMask grouped(const engine::LaneMask& mask, std::int64_t group) {
  std::uint64_t groups = 0;
  for (std::int64_t lane = 0; lane < 128; lane += group) {
    const bool any = ((lane < 64 ? mask.low : mask.high) >> (lane & 63) & engine::low_bits(group)) != 0;
    groups |= static_cast<std::uint64_t>(any) << (lane / group);
  }
  return {groups, 0};
}

// Consecutive repeats that have the same lanes.
struct RepeatRun {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t lanes = 0;  // Up to the last that takes part.
  bool masked = false;     // Whether `mask` leaves any of those out.
  engine::LaneMask mask = {};

  bool empty() const { return count <= 0 || lanes <= 0; }
  bool has(std::int64_t lane) const { return lane < lanes && (!masked || mask.has(lane)); }
};

// The whole repeats of an instruction, and the short one that may end it in counter mode. Either may be empty.
struct RepeatRuns {
  RepeatRun body;
  RepeatRun tail;
};

// `lanes`, a power of two, is the most that a repeat holds.
inline RepeatRuns counted_runs(std::int64_t count, std::int64_t lanes) {
  const std::int64_t whole = divided(count, lanes);
  return {{0, whole, lanes}, {whole, 1, count & (lanes - 1)}};
}

inline RepeatRuns runs_of(const MaskRegister& mask, std::int64_t repeats, std::int64_t lanes) {
  if (mask.counts) return counted_runs(static_cast<std::uint32_t>(mask.lanes.low), lanes);
  const engine::LaneMask all = leading_lanes(lanes);
  const engine::LaneMask used = {mask.lanes.low & all.low, mask.lanes.high & all.high};
  const int width = width_of(used);
  const engine::LaneMask leading = leading_lanes(width);
  return {{0, repeats, width, used.low != leading.low || used.high != leading.high, used}, {}};
}

// Where an operand's lanes lie. Steps are in bytes.
struct RepeatLayout {
  std::int64_t lane_bits;
  std::int64_t block_bytes;  // What is used of each block; a power of two.
  std::int64_t block_step;
  std::int64_t repeat_step;

  // Strides count blocks.
  static RepeatLayout of(numeric::DType type, std::int64_t block_stride, std::int64_t repeat_stride) {
    return {numeric::is_packed_pair(type) ? 4 : 8 * numeric::size_of(type), kBlockBytes, block_stride * kBlockBytes,
            repeat_stride * kBlockBytes};
  }

  bool operator==(const RepeatLayout&) const = default;
  std::int64_t bytes_of(std::int64_t lanes) const { return (lanes * lane_bits + 7) >> 3; }
  bool is_dense(std::int64_t lanes) const { return block_step == block_bytes && repeat_step == bytes_of(lanes); }
  // From the start of a repeat.
  std::int64_t offset_of(std::int64_t lane) const {
    const std::int64_t byte = lane * lane_bits >> 3;
    return divided(byte, block_bytes) * block_step + (byte & (block_bytes - 1));
  }
};

// Makes `view`, which has its base and type, [repeats, lanes]. Lanes narrower than a byte are counted in bytes.
[[gnu::always_inline]] inline void lay_out(engine::View& view, const RepeatLayout& layout, const RepeatRun& run) {
  const bool packed = layout.lane_bits < 8;
  const std::int64_t size = packed ? 1 : layout.lane_bits >> 3;
  const std::int64_t bytes = layout.bytes_of(run.lanes);
  const bool adjacent = layout.block_step == layout.block_bytes || bytes <= layout.block_bytes;
  view.base += run.first * layout.repeat_step;
  view.rank = 2;
  view.axes[0] = {run.count, run.count == 1 ? bytes : layout.repeat_step};
  view.axes[1] = {packed ? bytes : run.lanes, size};
  if (!adjacent) view.axes[1] = {view.axes[1].extent, size, divided(layout.block_bytes, size), layout.block_step};
  view.masked = run.masked;
  if (run.masked) view.mask = packed ? grouped(run.mask, 8 / layout.lane_bits) : run.mask;
}

}  // namespace tilehost::ascend
