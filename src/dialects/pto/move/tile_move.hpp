// From one tile to another: whole, out of a window, or into one.
#pragma once

#include "tilehost/dialects/pto/move/rules.hpp"

namespace tilehost::pto {

// Tiles come as `pair_ref()`, and positions count values. A Mat destination of a Vec tile is the block's cube's.
void move_tile(TileRef to, TileRef from, const char* name = "TMOV");
void extract_tile(TileRef to, TileRef from, std::uint32_t row, std::uint32_t col, const char* name = "TEXTRACT");
void insert_tile(TileRef to, TileRef from, std::uint32_t row, std::uint32_t col, const char* name = "TINSERT");
struct Feed {
  std::uint16_t row;
  std::uint16_t col;
  bool extracts;  // TEXTRACT, as opposed to TMOV.
  bool k_aligned;
};
// From a Mat tile to a matmul operand or its scales.
void feed_cube(TileRef to, TileRef from, Feed feed);
void extract_filter(TileRef to, ConvRef from, std::uint32_t row, std::uint32_t col, const char* name);
// Packs MX scales into fractals. Those that group along axis 0 are transposed.
void pack_scales(TileRef to, TileRef from, TileRef scratch, int group_axis);

template <typename T>
inline constexpr TileLayout kByteLayout = [] {
  TileLayout layout = T::kLayout;
  layout.type = DType::kU8;
  return layout;
}();

// Some moves count a 4-bit tile's values, and others its bytes.
template <bool CountsValues, typename T>
PTO_INLINE TileRef counted_ref(const T& tile) {
  if constexpr (CountsValues || !numeric::is_packed_pair(T::kLayout.type)) {
    return tile.pair_ref();
  } else {
    return {&kByteLayout<T>, tile.address(), tile.GetValidRow(), tile.GetValidCol()};
  }
}

constexpr bool is_route(TileType to, TileType from, bool a5) {
  if (from == TileType::Vec) return to == TileType::Vec || (a5 && to == TileType::Mat);
  if (from != TileType::Mat) return false;
  if (to == TileType::ScaleLeft || to == TileType::ScaleRight) return a5;
  return to == TileType::Left || to == TileType::Right || to == TileType::Bias || to == TileType::Scaling;
}

template <typename To, typename From>
constexpr bool is_bias_pair(bool a5) {
  if (kIsOneOf<To, std::int32_t>) return kIsOneOf<From, std::int32_t>;
  return kIsOneOf<To, float> && (kIsOneOf<From, float, half> || (a5 && kIsOneOf<From, bfloat16_t>));
}

// What a move into a matmul operand needs of its source.
template <typename To, typename From>
constexpr bool can_feed() {
  if constexpr (is_conv_tile_v<From>) {
    return To::Loc == TileType::Right && (From::layout == Layout::FRACTAL_Z || From::layout == Layout::FRACTAL_Z_3D);
  } else {
    return !kIsIn<To, TileType::Left, TileType::Right> || From::isBoxedLayout || (From::Rows == 1 && From::isRowMajor);
  }
}

}  // namespace tilehost::pto

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename Dst, typename Src, typename... Events, detail::IfNotAcc<Src> = 0,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Src& src, Events&... events) {
  static_assert(detail::is_route(Dst::Loc, Src::Loc, detail::kIsA5),
                "TMOV: this chip has no path between these kinds of tile");
  static_assert(detail::can_feed<Dst, Src>(), "TMOV: a matmul operand comes from fractals, a single row or a filter");
  if constexpr (Dst::Loc == TileType::Bias) {
    static_assert(detail::is_bias_pair<typename Dst::DType, typename Src::DType>(detail::kIsA5),
                  "TMOV: a bias is int32_t, or float made from float, half or (on A5) bfloat16_t");
  } else if constexpr (Src::Loc == TileType::Mat) {
    static_assert(detail::kShareType<Dst, Src>, "TMOV: both tiles must have one element type");
  } else {
    static_assert(detail::kShareSize<Dst, Src>, "TMOV: both tiles must have one element size");
  }
  TSYNC(events...);
  if constexpr (is_conv_tile_v<Src>) {
    detail::extract_filter(dst.ref(), src.ref(), 0, 0, "TMOV");
  } else if constexpr (Src::Loc == TileType::Mat && !detail::kIsIn<Dst, TileType::Bias, TileType::Scaling>) {
    detail::feed_cube(dst.pair_ref(), src.pair_ref(), {0, 0, false, dst.GetKAligned()});
  } else {
    static_assert(!detail::kIsIn<Dst, TileType::Bias, TileType::Scaling> || Src::Rows == 1,
                  "TMOV: the source of a Bias or Scaling tile must be a single row");
    static_assert(Dst::Loc != TileType::Scaling || Src::Cols * sizeof(typename Src::DType) % 128 == 0,
                  "TMOV: a Scaling tile must be a multiple of 128 bytes");
    detail::move_tile(detail::counted_ref<false>(dst), detail::counted_ref<false>(src));
  }
  return {};
}

template <int GroupAxis, typename Dst, typename Src, typename Tmp, typename... Events, detail::IfNotAcc<Src> = 0,
          std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Src& src, Tmp& tmp, Events&... events) {
  static_assert(detail::kIsA5 && is_tile_data_v<Dst>, "TMOV: only A5 has the form with a temporary tile");
  static_assert(GroupAxis == 0 || GroupAxis == 1, "TMOV: the group axis must be 0 or 1");
  static_assert(detail::kArePlainVecRows<Src> && Dst::Loc == TileType::Vec && is_Zz_layout<Dst>::value &&
                    Dst::SFractalSize == TileConfig::fractalMxSize,
                "TMOV: scales go from a row-major Vec tile to a ZZ Vec tile of 32-byte fractals");
  static_assert(sizeof(typename Dst::DType) == 1 && detail::kShareSize<Dst, Src>, "TMOV: scales are single bytes");
  TSYNC(events...);
  detail::pack_scales(dst.ref(), src.ref(), tmp.ref(), GroupAxis);
  return {};
}

template <typename Dst, typename Src, typename Tmp, typename... Events, detail::IfNotAcc<Src> = 0,
          std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Src& src, Tmp& tmp, Events&... events) {
  return TMOV<1>(dst, src, tmp, events...);
}

template <typename Dst, typename Src, typename... Events, detail::IfNotAcc<Src> = 0,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TEXTRACT(Dst& dst, Src& src, std::uint16_t row = 0, std::uint16_t col = 0, Events&... events) {
  static_assert(
      detail::is_route(Dst::Loc, Src::Loc, detail::kIsA5) && !detail::kIsIn<Dst, TileType::Bias, TileType::Scaling>,
      "TEXTRACT: this chip has no path between these kinds of tile");
  static_assert(detail::kShareType<Dst, Src>, "TEXTRACT: both tiles must have one element type");
  static_assert(detail::can_feed<Dst, Src>(),
                "TEXTRACT: a matmul operand comes from fractals, a single row or a filter");
  TSYNC(events...);
  if constexpr (is_conv_tile_v<Src>) {
    detail::extract_filter(dst.ref(), src.ref(), row, col, "TEXTRACT");
  } else if constexpr (Src::Loc == TileType::Mat) {
    detail::feed_cube(dst.pair_ref(), src.pair_ref(), {row, col, true, dst.GetKAligned()});
  } else {
    constexpr bool kValues =
        Dst::Loc == TileType::Vec && Src::isBoxedLayout && !(Dst::ValidRow == 1 && Dst::ValidCol == 1);
    detail::extract_tile(detail::counted_ref<kValues>(dst), detail::counted_ref<kValues>(src), row, col);
  }
  return {};
}

// Two windows of a plain tile, each into fractals.
template <typename Dst0, typename Dst1, typename Src, typename... Events,
          std::enable_if_t<is_tile_data_v<Src> && all_events_v<Events...>, int> = 0, detail::IfNotAcc<Dst1> = 0>
PTO_INST RecordEvent TEXTRACT(Dst0& dst0, Dst1& dst1, Src& src, std::uint16_t row0 = 0, std::uint16_t col0 = 0,
                              std::uint16_t row1 = 0, std::uint16_t col1 = 0, Events&... events) {
  static_assert(detail::kArePlainVecRows<Src>, "TEXTRACT: the source of two windows must be a row-major Vec tile");
  static_assert(Dst0::Loc == TileType::Vec && Dst1::Loc == TileType::Vec && is_Nz_layout<Dst0>::value &&
                    is_Nz_layout<Dst1>::value,
                "TEXTRACT: two windows go to NZ Vec tiles");
  static_assert(detail::kShareType<Src, Dst0, Dst1>, "TEXTRACT: all tiles must have one element type");
  static_assert(detail::kIsA5 || (Dst0::Compact != CompactMode::RowPlusOne && Dst1::Compact != CompactMode::RowPlusOne),
                "TEXTRACT: only A5 has CompactMode::RowPlusOne");
  TSYNC(events...);
  detail::extract_tile(dst0.pair_ref(), src.ref(), row0, col0);
  detail::extract_tile(dst1.pair_ref(), src.ref(), row1, col1);
  return {};
}

template <typename Dst, typename Src, typename... Events, detail::IfNotAcc<Src> = 0,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TINSERT(Dst& dst, Src& src, std::uint16_t row, std::uint16_t col, Events&... events) {
  static_assert(Src::Loc == TileType::Vec && detail::is_route(Dst::Loc, Src::Loc, detail::kIsA5),
                "TINSERT: a Vec tile goes into a Vec tile, or on A5 a Mat tile");
  static_assert(detail::kShareType<Dst, Src>, "TINSERT: both tiles must have one element type");
  TSYNC(events...);
  detail::insert_tile(detail::counted_ref<Src::isBoxedLayout>(dst), detail::counted_ref<Src::isBoxedLayout>(src), row,
                      col);
  return {};
}

// The mode only cuts the transfer into parts.
template <TInsertMode Mode, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TINSERT(Dst& dst, Src& src, std::uint16_t row = 0, std::uint16_t col = 0, Events&... events) {
  static_assert(Dst::Loc == TileType::Mat && Src::Loc == TileType::Vec && is_Nz_layout<Src>::value,
                "TINSERT: a split insert goes from an NZ Vec tile to a Mat tile");
  return TINSERT(dst, src, row, col, events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
