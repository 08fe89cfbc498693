// The slots of a control queue: one word each, from a block's first vector core to its cube core.
#pragma once

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace tilehost::pto {

inline constexpr std::uint32_t kControlSlotBytes = 4;

// The scalar unit reads the tile's first element.
void write_control(std::int64_t slot, TileRef tile);
// Whether the slot holds 1.
bool read_control(std::int64_t slot);

template <typename Tile>
constexpr void check_control_source() {
  static_assert(Tile::Loc == TileType::Vec || Tile::Loc == TileType::Ctrl,
                "TPUSH: a control signal comes from a Vec or a Ctrl tile");
  static_assert(sizeof(typename Tile::DType) == kControlSlotBytes, "TPUSH: a control signal has 32 bits");
}

}  // namespace tilehost::pto
