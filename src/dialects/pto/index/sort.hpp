// Sorting (value, index) pairs of 8 bytes, largest first.
#pragma once

#include "tilehost/dialects/pto/index/rules.hpp"

namespace pto {

struct MrgSortExecutedNumList {
  std::uint16_t mrgSortList0, mrgSortList1, mrgSortList2, mrgSortList3;
};

}  // namespace pto

namespace tilehost::pto {

void sort_blocks(TileRef dst, TileRef src, TileRef indices, TileRef tmp);
void merge_blocks(TileRef dst, TileRef src, std::uint32_t block_length);
// Returns counts only if it stops at the first empty list. The last two lists are optional.
MrgSortExecutedNumList merge_lists(TileRef dst, TileRef tmp, bool stop_early, TileRef a, TileRef b, TileRef c = {},
                                   TileRef d = {});

template <typename Dst, typename... Others>
constexpr void check_sort() {
  static_assert(kAreVecRows<Dst, Others...>, "TSORT32, TMRGSORT: needs row-major Vec tiles");
  static_assert(kIsOneOf<typename Dst::DType, half, float> && (kSameElements<Dst, Others> && ...),
                "TSORT32, TMRGSORT: the values are all half or all float");
}

template <bool Exhausted, typename Dst, typename Tmp, typename... Lists>
PTO_INLINE RecordEvent merge_tiles(Dst& dst, MrgSortExecutedNumList& taken, Tmp& tmp, Lists&... lists) {
  check_sort<Dst, Tmp, Lists...>();
  static_assert(Dst::Rows == 1 && Tmp::Rows == 1 && ((Lists::Rows == 1) && ...), "TMRGSORT: every tile has one row");
  const MrgSortExecutedNumList counts = merge_lists(dst.ref(), tmp.ref(), Exhausted, lists.ref()...);
  if constexpr (Exhausted) taken = counts;
  return {};
}

}  // namespace tilehost::pto

namespace pto {

template <typename Dst, typename Src, typename Indices>
PTO_INST RecordEvent TSORT32(Dst& dst, Src& src, Indices& indices) {
  detail::check_sort<Dst, Src>();
  static_assert(detail::kAreVecRows<Indices> && detail::kHoldsWords<Indices>,
                "TSORT32: indices are a row-major Vec tile of uint32_t");
  detail::sort_blocks(dst.ref(), src.ref(), indices.ref(), {});
  return {};
}

template <typename Dst, typename Src, typename Indices, typename Tmp>
PTO_INST RecordEvent TSORT32(Dst& dst, Src& src, Indices& indices, Tmp& tmp) {
  detail::check_sort<Dst, Src>();
  static_assert(detail::kAreVecRows<Indices> && detail::kHoldsWords<Indices>,
                "TSORT32: indices are a row-major Vec tile of uint32_t");
  detail::sort_blocks(dst.ref(), src.ref(), indices.ref(), tmp.ref());
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TMRGSORT(Dst& dst, Src& src, std::uint32_t block_length, Events&... events) {
  detail::check_sort<Dst, Src>();
  static_assert(Dst::Rows == 1 && Src::Rows == 1, "TMRGSORT: every tile has one row");
  TSYNC(events...);
  detail::merge_blocks(dst.ref(), src.ref(), block_length);
  return {};
}

template <typename Dst, typename Tmp, typename A, typename B, bool Exhausted, typename... Events>
PTO_INST RecordEvent TMRGSORT(Dst& dst, MrgSortExecutedNumList& taken, Tmp& tmp, A& a, B& b, Events&... events) {
  TSYNC(events...);
  return detail::merge_tiles<Exhausted>(dst, taken, tmp, a, b);
}

template <typename Dst, typename Tmp, typename A, typename B, typename C, bool Exhausted, typename... Events>
PTO_INST RecordEvent TMRGSORT(Dst& dst, MrgSortExecutedNumList& taken, Tmp& tmp, A& a, B& b, C& c, Events&... events) {
  TSYNC(events...);
  return detail::merge_tiles<Exhausted>(dst, taken, tmp, a, b, c);
}

template <typename Dst, typename Tmp, typename A, typename B, typename C, typename D, bool Exhausted,
          typename... Events>
PTO_INST RecordEvent TMRGSORT(Dst& dst, MrgSortExecutedNumList& taken, Tmp& tmp, A& a, B& b, C& c, D& d,
                              Events&... events) {
  TSYNC(events...);
  return detail::merge_tiles<Exhausted>(dst, taken, tmp, a, b, c, d);
}

// The columns that a merge's tmp tile needs.
template <typename... Lists>
constexpr int GETMRGSORTTMPSIZE() {
  return (Lists::Cols + ...);
}

}  // namespace pto
