#include "tilehost/engine/view.hpp"

#include <algorithm>
#include <bit>

#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::engine {
namespace {

// The lowest and highest offsets of some indices, both included.
struct Reach {
  std::int64_t low;
  std::int64_t high;

  explicit Reach(std::int64_t offset) : low(offset), high(offset) {}
  void include(std::int64_t offset) {
    low = std::min(low, offset);
    high = std::max(high, offset);
  }
};

[[gnu::always_inline]] inline Reach reach_of(const Axis& axis) {
  Reach reach(0);
  const std::int64_t last = axis.extent - 1;
  if (axis.tile == 0 || last < axis.tile) {
    reach.include(last * axis.stride);
    return reach;
  }
  // The extremes are at the ends of the first run, the last whole run and the last run.
  const std::int64_t runs = quotient(last, axis.tile);
  const std::int64_t last_run = runs * axis.tile_stride;
  const std::int64_t run_end = (axis.tile - 1) * axis.stride;
  reach.include(run_end);
  reach.include(last_run - axis.tile_stride + run_end);
  reach.include(last_run);
  reach.include(last_run + (last - runs * axis.tile) * axis.stride);
  return reach;
}

[[gnu::noinline]] Reach reach_of(const Axis& axis, const LaneMask& mask, LaneRun run) {
  Reach reach(axis.offset(run.begin));
  if (axis.stride >= 0 && (axis.tile == 0 || axis.tile_stride >= (axis.tile - 1) * axis.stride)) {
    // Offsets only grow, so the last lane is the farthest.
    const LaneMask present = leading_lanes(axis.extent);
    reach.include(axis.offset(width_of({mask.low & present.low, mask.high & present.high}) - 1));
    return reach;
  }
  for (; run.length() > 0; run = next_run(mask, run.end, axis.extent)) {
    for (std::int64_t lane = run.begin; lane < run.end;) {
      reach.include(axis.offset(lane));
      lane = axis.tile == 0 ? run.end : std::min(run.end, lane - lane % axis.tile + axis.tile);
      reach.include(axis.offset(lane - 1));
    }
  }
  return reach;
}

[[gnu::noinline]] ByteSpan span_of(const View& view) {
  const auto& [base, type, masked, rank, mask, axes] = view;
  ByteSpan span = {0, view.element_size()};
  const auto widen = [&span](Reach reach) { span = {span.begin + reach.low, span.end + reach.high}; };
  int whole = rank;
  if (masked && rank > 0) {
    const Axis& lanes = axes[--whole];
    const LaneRun first = next_run(mask, 0, lanes.extent);
    if (first.length() <= 0) return {0, 0};
    widen(reach_of(lanes, mask, first));
  }
  for (int axis = 0; axis < whole; ++axis) {
    if (axes[axis].extent <= 0) return {0, 0};
    widen(reach_of(axes[axis]));
  }
  return span;
}

// The lanes of one run that stand for all, where every run is the same one. Its length is a power of two up to 64.
std::uint64_t folded_lanes(const View& view) {
  const Axis& lanes = view.axes[1];
  std::uint64_t folded = view.masked ? view.mask.low | view.mask.high : low_bits(lanes.extent);
  for (std::int64_t width = 32; width >= lanes.tile; width /= 2) folded |= folded >> width;
  return folded & low_bits(lanes.tile);
}

// A vector unit's operand: plain rows whose lanes, tiled or masked, lie in rising order or repeat one run.
[[gnu::noinline]] ByteSpan span_of_matrix(const View& view) {
  const Axis& rows = view.axes[0];
  const Axis& lanes = view.axes[1];
  const bool rising = lanes.tile == 0 || lanes.tile_stride >= (lanes.tile - 1) * lanes.stride;
  std::int64_t first = 0;
  std::int64_t last = lanes.extent - 1;
  if (view.masked) {
    first = std::countr_zero(view.mask.low);
    last = width_of(view.mask) - 1;
  }
  const bool repeats =
      lanes.tile_stride == 0 && lanes.tile <= 64 && std::has_single_bit(static_cast<std::uint64_t>(lanes.tile));
  if (!(rising || repeats) || rows.tile != 0 || first == 64 || last >= lanes.extent ||
      ((rows.extent - 1) | last | rows.stride | lanes.stride) < 0) {
    return span_of(view);
  }
  if (repeats) {
    const std::uint64_t folded = folded_lanes(view);
    first = std::countr_zero(folded);
    last = 63 - std::countl_zero(folded);
  }
  const auto offset = [&lanes](std::int64_t lane) {
    const std::int64_t run = lanes.tile == 0 ? 0 : quotient(lane, lanes.tile);
    return run * lanes.tile_stride + (lane - run * lanes.tile) * lanes.stride;
  };
  return {offset(first), (rows.extent - 1) * rows.stride + offset(last) + view.element_size()};
}

}  // namespace

ByteSpan View::span() const {
  // Every operand of every instruction comes here, and most are plain matrices.
  if (rank != 2) return span_of(*this);
  if (masked || (axes[0].tile | axes[1].tile) != 0) return span_of_matrix(*this);
  const std::int64_t last_row = axes[0].extent - 1;
  const std::int64_t last_col = axes[1].extent - 1;
  if ((last_row | last_col | axes[0].stride | axes[1].stride) < 0) return span_of(*this);
  return {0, last_row * axes[0].stride + last_col * axes[1].stride + element_size()};
}

}  // namespace tilehost::engine
