// Filling a tile, or the part of it outside its valid region.
#pragma once

#include "tilehost/dialects/pto/move/rules.hpp"

namespace tilehost::pto {

void fill_tile(TileRef tile, std::uint64_t bits);
void fill_conv_tile(ConvRef tile, std::uint64_t bits);
void pad_tile(TileRef to, TileRef from);
// Zeroes the rows and the whole fractal columns beyond the valid region.
void pad_fractals(TileRef tile);

}  // namespace tilehost::pto

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename TileData, typename... Events>
PTO_INST RecordEvent TEXPANDS(TileData& dst, typename TileData::DType scalar, Events&... events) {
  static_assert(detail::kIsIn<TileData, TileType::Vec, TileType::Mat>, "TEXPANDS: the tile must be a Vec or Mat tile");
  static_assert(sizeof scalar < 8 || detail::kIsA5, "TEXPANDS: only A5 takes 64-bit elements");
  TSYNC(events...);
  if constexpr (is_conv_tile_v<TileData>) {
    detail::fill_conv_tile(dst.ref(), detail::bits_of(scalar));
  } else {
    detail::fill_tile(dst.pair_ref(), detail::bits_of(scalar));
  }
  return {};
}

}  // namespace TILEHOST_PTO_CHIP

template <typename TileData, PadValue Pad = PadValue::Zero, std::enable_if_t<TileData::Loc == TileType::Mat, int> = 0,
          typename... Events>
PTO_INST RecordEvent TFILLPAD(TileData& dst, TileData& /*src*/, Events&... events) {
  static_assert(is_Nz_layout<TileData>::value, "TFILLPAD: a Mat tile must be NZ");
  static_assert(Pad == PadValue::Zero || Pad == PadValue::Null, "TFILLPAD: a Mat tile can only be padded with zeros");
  TSYNC(events...);
  detail::pad_fractals(dst.pair_ref());
  return {};
}

template <TFillPadMode Mode = TFillPadMode::Normal, typename Dst, typename Src,
          std::enable_if_t<Dst::Loc == TileType::Vec && Src::Loc == TileType::Vec, int> = 0, typename... Events>
PTO_INST RecordEvent TFILLPAD(Dst& dst, Src& src, Events&... events) {
  static_assert(Dst::PadVal != PadValue::Null, "TFILLPAD: the destination needs a pad value");
  static_assert(detail::kShareSize<Dst, Src> && sizeof(typename Dst::DType) <= 4,
                "TFILLPAD: both tiles must have elements of 1, 2 or 4 bytes, of one size");
  static_assert(Mode == TFillPadMode::Expand || (Dst::Rows == Src::Rows && Dst::Cols == Src::Cols),
                "TFILLPAD: both tiles must have one shape, unless the mode is Expand");
  static_assert(Dst::Rows >= Src::Rows && Dst::Cols >= Src::Cols,
                "TFILLPAD: the destination is smaller than the source");
  TSYNC(events...);
  // In place, the data is taken to be in the destination already.
  const detail::TileRef from = src.pair_ref();
  detail::pad_tile(dst.pair_ref(), Mode == TFillPadMode::InPlace ? from.at(dst.address()) : from);
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TFILLPAD_INPLACE(Dst& dst, Src& src, Events&... events) {
  return TFILLPAD<TFillPadMode::InPlace>(dst, src, events...);
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TFILLPAD_EXPAND(Dst& dst, Src& src, Events&... events) {
  return TFILLPAD<TFillPadMode::Expand>(dst, src, events...);
}

}  // namespace pto
