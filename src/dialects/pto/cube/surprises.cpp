#include "tilehost/dialects/pto/cube/surprises.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/pto/move/packing.hpp"

namespace tilehost::pto {
namespace {

struct LastProduct {
  std::uint32_t address = TileRef::kUnassigned;
  std::int64_t pitch;
};

using device::warn;

// A pitch only matters if the matrix spans more than one fractal along that axis.
void compare_pitch(const char* name, const char* tile, const engine::Axis& axis, std::int64_t extent,
                   std::int64_t pitch) {
  if (axis.tile == 0 || extent <= axis.tile || axis.tile_stride == pitch) return;
  warn(fmt::format(
           "{}: the {} tile's fractals are {} bytes apart, but the cube spaces them by the valid shape, {} bytes apart",
           name, tile, axis.tile_stride, pitch),
       fmt::format("use Tile{}Compact, or a tile no larger than its valid shape needs", tile));
}

}  // namespace

void warn_of_pitches(const ascend::Mad& mad, ascend::MadPitches pitches, TileRef a, TileRef b) {
  Core& core = Core::current();
  core.registers<LastProduct>() = {mad.c, pitches.c};
  // The axes of a 4-bit tile count values in pairs.
  if (numeric::is_packed_pair(mad.a_type)) return;
  const auto spaced_by_capacity = [&](TileRef tile) {
    return tile.layout().compact == CompactMode::Null && !was_packed(core, tile.layout().space, tile.address());
  };
  if (!mad.gemv && spaced_by_capacity(a)) {
    const TileAxes axes = axes_of(a);
    compare_pitch(mad.name, "Left", is_a5(core) ? axes.cols : axes.rows, is_a5(core) ? mad.k : mad.m, pitches.a);
  }
  if (spaced_by_capacity(b)) compare_pitch(mad.name, "Right", axes_of(b).rows, mad.k, pitches.b);
}

void warn_of_sum_pitch(const char* name, TileRef sums, const engine::Axis& columns) {
  const LastProduct& last = Core::current().registers<LastProduct>();
  if (last.address == sums.address()) compare_pitch(name, "Acc", columns, columns.extent, last.pitch);
}

void warn_if_ignored(const char* name, const char* operand, TileRef tile, std::uint32_t used) {
  if (tile.address() == used) return;
  warn(fmt::format("{} takes its {} from address {:#x}, not from the tile given for them", name, operand, used),
       "place that tile there");
}

}  // namespace tilehost::pto
