// Which matmul operands were last written packed by their valid shape, whatever their tile type says.
#pragma once

#include <bitset>

#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {

// A bit for each fractal of L0A and of L0B at which a tile may start.
class PackedTiles {
 public:
  auto at(Space space, std::uint32_t address) {
    return bits_[(space == Space::kL0A ? 0 : kFractals) + address / kFractalBytes % kFractals];
  }

 private:
  static constexpr std::uint32_t kFractalBytes = 512;
  static constexpr std::uint32_t kFractals = 128;
  std::bitset<std::size_t{2} * kFractals> bits_;
};

inline void note_packing(Core& core, TileRef tile) {
  const TileLayout& layout = tile.layout();
  if (layout.space != Space::kL0A && layout.space != Space::kL0B) return;
  core.registers<PackedTiles>().at(layout.space, tile.address()) = layout.compact == CompactMode::Normal;
}

inline bool was_packed(Core& core, Space space, std::uint32_t address) {
  return core.registers<PackedTiles>().at(space, address);
}

}  // namespace tilehost::pto
