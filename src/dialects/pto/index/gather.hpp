// Gathers and scatters inside the unified buffer.
#pragma once

#include "tilehost/dialects/pto/index/rules.hpp"

namespace tilehost::pto {

constexpr int period_of(MaskPattern pattern) {
  return pattern == MaskPattern::P1111 ? 1 : pattern >= MaskPattern::P0001 ? 4 : 2;
}

void gather_by_index(TileRef dst, TileRef src, TileRef indices, TileRef tmp);
void gather_blocks(TileRef dst, TileRef src, TileRef offsets);
void gather_matches(TileRef dst, TileRef src, TileRef thresholds, TileRef counts, TileRef tmp, CmpMode mode, int first);
void scatter_by_index(TileRef dst, TileRef src, TileRef indices);
void gather_by_pattern(TileRef dst, TileRef src, MaskPattern pattern, bool whole_rows);
void scatter_by_pattern(TileRef dst, TileRef src, MaskPattern pattern, bool whole_rows);

}  // namespace tilehost::pto

namespace pto {

template <MaskPattern Pattern>
constexpr int GetTimesByMask() {
  return detail::period_of(Pattern);
}

inline namespace TILEHOST_PTO_CHIP {

template <typename Dst, typename Src, typename Indices, typename Tmp, typename... Events>
PTO_INST std::enable_if_t<is_tile_data_v<Indices>, RecordEvent> TGATHER(Dst& dst, Src& src, Indices& indices, Tmp& tmp,
                                                                        Events&... events) {
  constexpr std::size_t kSize = sizeof(typename Dst::DType);
  static_assert(detail::kAreVecRows<Dst, Indices> && Src::Loc == TileType::Vec, "TGATHER: needs row-major Vec tiles");
  static_assert(detail::kSameElements<Dst, Src>, "TGATHER: dst and src must have the same element type");
  static_assert(detail::kIsA5 || kSize == 2 || kSize == 4, "TGATHER: A2/A3 gathers 2- and 4-byte elements");
  static_assert(detail::kIsA5 ? detail::kHoldsIndices<Indices> : detail::kHoldsWords<Indices>,
                "TGATHER: indices are 32-bit integers, or 16-bit ones on A5");
  TSYNC(events...);
  detail::gather_by_index(dst.ref(), src.ref(), indices.ref(), tmp.ref());
  return {};
}

template <typename Dst, typename Src, MaskPattern Pattern = MaskPattern::P1111, auto Axis = GatherAxis::GATHER_ROW,
          typename... Events>
PTO_INST std::enable_if_t<all_events_v<Events...>, RecordEvent> TGATHER(Dst& dst, Src& src, Events&... events) {
  static_assert(detail::kAreVecRows<Dst, Src>, "TGATHER: needs row-major Vec tiles");
  static_assert(sizeof(typename Dst::DType) == sizeof(typename Src::DType),
                "TGATHER: dst and src elements must be the same size");
  TSYNC(events...);
  detail::gather_by_pattern(dst.ref(), src.ref(), Pattern, Axis == GatherAxis::GATHER_COL);
  return {};
}

template <typename Dst, typename Src, typename Thresholds, typename Counts, typename Tmp, CmpMode Mode,
          typename... Events>
PTO_INST RecordEvent TGATHER(Dst& dst, Src& src, Thresholds& thresholds, Counts& counts, Tmp& tmp, int first,
                             Events&... events) {
  static_assert(detail::kAreVecRows<Dst, Src>, "TGATHER: needs row-major Vec tiles");
  static_assert(detail::kHoldsWords<Dst> && detail::kHoldsWords<Counts>,
                "TGATHER: positions and counts are 32-bit integers");
  static_assert(detail::kHoldsIndices<Thresholds>, "TGATHER: thresholds are 16- or 32-bit integers");
  static_assert(Mode == CmpMode::GT || Mode == CmpMode::EQ, "TGATHER: compares with GT or EQ");
  static_assert(detail::kIsA5 || detail::kIsOneOf<typename Src::DType, half, float> ||
                    (detail::kIsOneOf<typename Src::DType, std::int32_t> && Mode == CmpMode::EQ),
                "TGATHER: A2/A3 compares half and float, and int32_t for equality");
  TSYNC(events...);
  detail::gather_matches(dst.ref(), src.ref(), thresholds.ref(), counts.ref(), tmp.ref(), Mode, first);
  return {};
}

}  // namespace TILEHOST_PTO_CHIP

template <typename Dst, typename Src, typename Offsets, typename... Events>
PTO_INST RecordEvent TGATHERB(Dst& dst, Src& src, Offsets& offsets, Events&... events) {
  static_assert(detail::kAreVecRows<Dst, Offsets> && Src::Loc == TileType::Vec, "TGATHERB: needs row-major Vec tiles");
  static_assert(sizeof(typename Dst::DType) <= 4, "TGATHERB: elements have 1, 2 or 4 bytes");
  static_assert(detail::kHoldsWords<Offsets>, "TGATHERB: offsets are 32-bit integers");
  TSYNC(events...);
  detail::gather_blocks(dst.ref(), src.ref(), offsets.ref());
  return {};
}

template <typename Dst, typename Src, typename Indices, typename... Events>
PTO_INST std::enable_if_t<is_tile_data_v<Indices>, RecordEvent> TSCATTER(Dst& dst, Src& src, Indices& indices,
                                                                         Events&... events) {
  static_assert(Dst::Loc == TileType::Vec && Src::Loc == TileType::Vec && Indices::Loc == TileType::Vec,
                "TSCATTER: needs Vec tiles");
  static_assert(detail::kSameElements<Dst, Src>, "TSCATTER: dst and src must have the same element type");
  static_assert(detail::kHoldsIndices<Indices> && (sizeof(typename Dst::DType) >= 4) == detail::kHoldsWords<Indices>,
                "TSCATTER: indices are 16-bit integers for elements of 1 or 2 bytes, and 32-bit ones otherwise");
  TSYNC(events...);
  detail::scatter_by_index(dst.ref(), src.ref(), indices.ref());
  return {};
}

template <MaskPattern Pattern = MaskPattern::P1111, auto Axis = ScatterAxis::SCATTER_ROW, typename Dst, typename Src,
          typename... Events>
PTO_INST std::enable_if_t<all_events_v<Events...>, RecordEvent> TSCATTER(Dst& dst, Src& src, Events&... events) {
  static_assert(detail::kAreVecRows<Dst, Src>, "TSCATTER: needs row-major Vec tiles");
  static_assert(detail::kSameElements<Dst, Src>, "TSCATTER: dst and src must have the same element type");
  TSYNC(events...);
  detail::scatter_by_pattern(dst.ref(), src.ref(), Pattern, Axis == ScatterAxis::SCATTER_COL);
  return {};
}

}  // namespace pto
