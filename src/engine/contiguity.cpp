#include "tilehost/engine/contiguity.hpp"

#include <algorithm>

#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::engine {
namespace {

// The smallest move along an axis that keeps the layout of what follows.
struct Hop {
  std::int64_t indices;
  std::int64_t bytes;
};

Hop hop_of(const Axis& axis) { return axis.tile == 0 ? Hop{1, axis.stride} : Hop{axis.tile, axis.tile_stride}; }

}  // namespace

bool is_gapless_matrix(const View& view) {
  if (view.rank != 2 || view.masked) return false;
  struct {
    std::int64_t count;
    std::int64_t stride;
  } loops[4];
  for (int index = 0; index < 2; ++index) {
    const Axis& axis = view.axes[index];
    const Hop hop = hop_of(axis);
    const std::int64_t hops = quotient(axis.extent, hop.indices);
    if (hops <= 0 || hops * hop.indices != axis.extent) return false;
    loops[2 * index] = {hop.indices, axis.stride};
    loops[2 * index + 1] = {hops, hop.bytes};
  }
  // Some loop must step by exactly what the loops inside it cover.
  for (std::int64_t covered = view.element_size(), all = covered * view.count(); covered != all;) {
    const auto* next =
        std::find_if(loops, loops + 4, [=](const auto& loop) { return loop.count > 1 && loop.stride == covered; });
    if (next == loops + 4) return false;
    covered *= next->count;
  }
  return true;
}

std::optional<std::array<std::int64_t, 2>> corner_in(const View& matrix, const View& part) {
  if (part.rank != 2 || part.masked || part.element_size() != matrix.element_size()) return {};
  std::array<std::int64_t, 2> corner = {};
  std::int64_t offset = part.base - matrix.base;
  const int coarser = hop_of(matrix.axes[0]).bytes >= hop_of(matrix.axes[1]).bytes ? 0 : 1;
  for (const int index : {coarser, 1 - coarser}) {
    const Axis& whole = matrix.axes[index];
    const Axis& axis = part.axes[index];
    const Hop hop = hop_of(whole);
    const std::int64_t hops = offset <= 0 || hop.indices == whole.extent ? 0 : quotient(offset, hop.bytes);
    corner[index] = hops * hop.indices;
    offset -= hops * hop.bytes;
    const bool alike = axis.stride == whole.stride && axis.tile == whole.tile &&
                       (axis.tile_stride == whole.tile_stride || axis.tile == 0 || axis.extent <= axis.tile);
    if (!alike || corner[index] + axis.extent > whole.extent) return {};
  }
  if (offset != 0) return {};
  return corner;
}

}  // namespace tilehost::engine
