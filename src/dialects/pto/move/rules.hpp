// Questions about tile types that the moves' compile-time rules share.
#pragma once

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace tilehost::pto {

// The N of a filter tile, which is [C1, H, W, N, C0] or [C1 * H * W, N1, N0, C0].
constexpr std::int64_t filter_room(const ConvRef& tile) {
  return tile.rank == 4 ? tile.shape[1] * tile.shape[2] : tile.shape[tile.rank > 1 ? tile.rank - 2 : 0];
}

template <typename T>
using IfNotAcc = std::enable_if_t<T::Loc != TileType::Acc, int>;

template <typename T, TileType... Locations>
inline constexpr bool kIsIn = ((T::Loc == Locations) || ...);

template <typename... Tiles>
inline constexpr bool kArePlainVecRows = ((Tiles::Loc == TileType::Vec && Tiles::isRowMajor && !Tiles::isBoxedLayout) &&
                                          ...);

template <typename First, typename... Rest>
inline constexpr bool kShareType = (std::is_same_v<typename First::DType, typename Rest::DType> && ...);

template <typename A, typename B>
inline constexpr bool kShareSize = sizeof(typename A::DType) == sizeof(typename B::DType);

}  // namespace tilehost::pto
