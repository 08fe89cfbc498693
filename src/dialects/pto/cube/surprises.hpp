// Warnings for the places where the cube does not do what the tiles' types suggest. The results follow the cube.
#pragma once

#include "tilehost/dialects/ascend/mad.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {

inline std::uint32_t assigned_address(TileRef tile) {
  return tile.address() == TileRef::kUnassigned ? report_unassigned() : tile.address();
}

// The cube packs fractals by the valid shape, while a tile that is not Compact spaces them by its capacity.
void warn_of_pitches(const ascend::Mad& mad, ascend::MadPitches pitches, TileRef a, TileRef b);
// The same for the sums of this core's last product, when a transfer reads them along `columns`.
void warn_of_sum_pitch(const char* name, TileRef sums, const engine::Axis& columns);

// The cube finds this operand at `used`, wherever the tile is.
void warn_if_ignored(const char* name, const char* operand, TileRef tile, std::uint32_t used);

}  // namespace tilehost::pto
