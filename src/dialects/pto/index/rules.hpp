// Properties of tile types that this family's compile-time rules share.
#pragma once

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace tilehost::pto {

template <typename... Tiles>
inline constexpr bool kAreVecRows = ((Tiles::Loc == TileType::Vec && Tiles::isRowMajor && !Tiles::isBoxedLayout) &&
                                     ...);

template <typename A, typename B>
inline constexpr bool kSameElements = std::is_same_v<typename A::DType, typename B::DType>;

template <typename T>
inline constexpr bool kHoldsWords = kIsOneOf<typename T::DType, std::int32_t, std::uint32_t>;

template <typename T>
inline constexpr bool kHoldsIndices = kHoldsWords<T> || kIsOneOf<typename T::DType, std::int16_t, std::uint16_t>;

}  // namespace tilehost::pto
