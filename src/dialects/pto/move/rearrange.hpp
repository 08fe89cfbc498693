// Transposing, joining and interleaving Vec tiles.
#pragma once

#include "tilehost/dialects/pto/move/rules.hpp"

namespace tilehost::pto {

void transpose_tile(TileRef to, TileRef from, TileRef scratch);
void transpose_conv_tile(ConvRef to, ConvRef from);
void concatenate(TileRef to, TileRef left, TileRef right);
// The first column of each counts tile gives its row's length. `to_counts` may be absent.
void concatenate_rows(TileRef to, TileRef left, TileRef right, TileRef to_counts, TileRef left_counts,
                      TileRef right_counts);
// Each row of the interleaved stream is a row of `head` and then one of `tail`; `tail` may be absent.
void interleave(TileRef head, TileRef tail, TileRef even, TileRef odd);
void deinterleave(TileRef even, TileRef odd, TileRef head, TileRef tail);

constexpr bool is_conv_transpose(Layout to, Layout from) {
  switch (from) {
    case Layout::NCHW:
      return to == Layout::NC1HWC0;
    case Layout::GNCHW:
      return to == Layout::GNC1HWC0;
    case Layout::NCDHW:
      return to == Layout::FRACTAL_Z_3D;
    case Layout::NC1HWC0:
      return to == Layout::NCHW || to == Layout::FRACTAL_Z;
    case Layout::GNC1HWC0:
      return to == Layout::GNCHW || to == Layout::FRACTAL_Z;
    default:
      return false;
  }
}

template <typename... Tiles>
constexpr void check_concatenation() {
  static_assert(kArePlainVecRows<Tiles...>, "TCONCAT: all tiles must be row-major Vec tiles");
  static_assert(kShareType<Tiles...>, "TCONCAT: the destination and both sources must have one element type");
}

template <typename... Tiles>
constexpr void check_counts() {
  static_assert(((Tiles::Loc == TileType::Vec && std::is_integral_v<typename Tiles::DType> &&
                  sizeof(typename Tiles::DType) <= 4) &&
                 ...) &&
                    kShareType<Tiles...>,
                "TCONCAT: the index tiles must be Vec tiles of one 8-, 16- or 32-bit integer type");
}

template <bool A5, typename Dst, typename Src>
constexpr void check_interleaving() {
  static_assert(A5, "TINTERLEAVE and TDEINTERLEAVE need A5");
  static_assert(kArePlainVecRows<Dst, Src>, "TINTERLEAVE and TDEINTERLEAVE take row-major Vec tiles");
  static_assert(kShareType<Dst, Src>, "TINTERLEAVE and TDEINTERLEAVE take tiles of one element type");
}

}  // namespace tilehost::pto

namespace pto {

template <typename Dst, typename Src, typename Tmp, typename... Events>
PTO_INST RecordEvent TTRANS(Dst& dst, Src& src, Tmp& tmp, Events&... events) {
  static_assert(Dst::Loc == TileType::Vec && Src::Loc == TileType::Vec, "TTRANS: both tiles must be Vec tiles");
  static_assert(detail::kShareSize<Dst, Src> && sizeof(typename Dst::DType) <= 4,
                "TTRANS: both tiles must have elements of 1, 2 or 4 bytes, of one size");
  TSYNC(events...);
  if constexpr (is_conv_tile_v<Src>) {
    static_assert(detail::is_conv_transpose(Dst::layout, Src::layout), "TTRANS: no conversion between these layouts");
    detail::transpose_conv_tile(dst.ref(), src.ref());
  } else {
    static_assert(Src::isRowMajor, "TTRANS: the source must be row-major");
    detail::transpose_tile(dst.ref(), src.ref(), tmp.ref());
  }
  return {};
}

template <typename Dst, typename Left, typename Right, typename... Events,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TCONCAT(Dst& dst, Left& left, Right& right, Events&... events) {
  detail::check_concatenation<Dst, Left, Right>();
  TSYNC(events...);
  detail::concatenate(dst.ref(), left.ref(), right.ref());
  return {};
}

template <typename Dst, typename Left, typename Right, typename LeftCounts, typename RightCounts, typename... Events,
          std::enable_if_t<is_tile_data_v<RightCounts> && all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TCONCAT(Dst& dst, Left& left, Right& right, LeftCounts& left_counts, RightCounts& right_counts,
                             Events&... events) {
  detail::check_concatenation<Dst, Left, Right>();
  detail::check_counts<LeftCounts, RightCounts>();
  TSYNC(events...);
  detail::concatenate_rows(dst.ref(), left.ref(), right.ref(), {}, left_counts.ref(), right_counts.ref());
  return {};
}

template <typename Dst, typename Left, typename Right, typename DstCounts, typename LeftCounts, typename RightCounts,
          typename... Events, std::enable_if_t<is_tile_data_v<RightCounts> && all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TCONCAT(Dst& dst, Left& left, Right& right, DstCounts& dst_counts, LeftCounts& left_counts,
                             RightCounts& right_counts, Events&... events) {
  detail::check_concatenation<Dst, Left, Right>();
  detail::check_counts<DstCounts, LeftCounts, RightCounts>();
  TSYNC(events...);
  detail::concatenate_rows(dst.ref(), left.ref(), right.ref(), dst_counts.ref(), left_counts.ref(), right_counts.ref());
  return {};
}

template <typename... Tiles>
PTO_INST void TCONCAT_IMPL(Tiles&... tiles) {
  TCONCAT(tiles...);
}

inline namespace TILEHOST_PTO_CHIP {

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TINTERLEAVE(Dst& tail, Dst& head, Src& odd, Src& even, Events&... events) {
  detail::check_interleaving<detail::kIsA5, Dst, Src>();
  TSYNC(events...);
  detail::interleave(head.ref(), tail.ref(), even.ref(), odd.ref());
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TDEINTERLEAVE(Dst& odd, Dst& even, Src& tail, Src& head, Events&... events) {
  detail::check_interleaving<detail::kIsA5, Dst, Src>();
  TSYNC(events...);
  detail::deinterleave(even.ref(), odd.ref(), head.ref(), tail.ref());
  return {};
}

template <typename Dst, typename Src, typename... Events, std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TDEINTERLEAVE(Dst& odd, Dst& even, Src& src, Events&... events) {
  detail::check_interleaving<detail::kIsA5, Dst, Src>();
  TSYNC(events...);
  detail::deinterleave(even.ref(), odd.ref(), src.ref(), {});
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
