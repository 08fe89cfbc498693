// What the family's compile-time rules share.
#pragma once

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace tilehost::pto {

template <typename Tile>
inline constexpr DType kTypeOfTile = Tile::kLayout.type;

template <typename... Tiles>
inline constexpr bool kAllPlainVecRows = ((Tiles::Loc == TileType::Vec && Tiles::isRowMajor && !Tiles::isBoxedLayout) &&
                                          ...);

template <typename... Choices>
constexpr bool is_any_of(DType type, Choices... choices) {
  return ((type == choices) || ...);
}

}  // namespace tilehost::pto
