// TCVT.
#pragma once

#include "tilehost/dialects/pto/convert/rules.hpp"

namespace tilehost::pto {

void cast_tile(TileRef dst, TileRef src, RoundMode mode, SaturationMode saturation);
void cast_tile(TileRef dst, TileRef src, TileRef tmp, RoundMode mode, SaturationMode saturation);

constexpr bool can_cast(bool a5, DType to, DType from) {
  switch (from) {
    case DType::kF32:
      return is_any_of(to, DType::kF32, DType::kF16, DType::kBF16, DType::kI16, DType::kI32, DType::kI64) ||
             (a5 && is_any_of(to, DType::kF8E4M3, DType::kF8E5M2, DType::kHiF8));
    case DType::kF16:
      return is_any_of(to, DType::kF32, DType::kI32, DType::kI16, DType::kI8, DType::kU8,
                       a5 ? DType::kHiF8 : DType::kI4x2);
    case DType::kBF16:
      return is_any_of(to, DType::kF32, DType::kI32) ||
             (a5 && is_any_of(to, DType::kF16, DType::kF4E1M2x2, DType::kF4E2M1x2));
    case DType::kI16:
      return is_any_of(to, DType::kF16, DType::kF32) || (a5 && is_any_of(to, DType::kU8, DType::kU32, DType::kI32));
    case DType::kI32:
      return is_any_of(to, DType::kF32, DType::kI16, DType::kI64) ||
             (a5 ? is_any_of(to, DType::kU16, DType::kU8) : to == DType::kF16);
    case DType::kI64:
      return is_any_of(to, DType::kF32, DType::kI32);
    case DType::kU8:
      return to == DType::kF16 || (a5 && to == DType::kU16);
    case DType::kI8:
      return to == DType::kF16 || (a5 && is_any_of(to, DType::kI16, DType::kI32));
    case DType::kI4x2:
      return !a5 && to == DType::kF16;
    case DType::kU32:
      return a5 && is_any_of(to, DType::kU8, DType::kU16, DType::kI16);
    case DType::kF8E4M3:
    case DType::kF8E5M2:
    case DType::kHiF8:
      return a5 && to == DType::kF32;
    case DType::kF4E1M2x2:
    case DType::kF4E2M1x2:
      return a5 && to == DType::kBF16;
    default:
      return false;
  }
}

constexpr SaturationMode default_saturation(DType to, DType from) {
  const bool wraps = (from == DType::kF16 && is_any_of(to, DType::kI8, DType::kU8)) ||
                     (to == DType::kI16 && is_any_of(from, DType::kF16, DType::kF32, DType::kI32)) ||
                     (to == DType::kI32 && from == DType::kI64);
  return wraps ? SaturationMode::OFF : SaturationMode::ON;
}

// A 4-bit tile's shape counts values. Rows of fp4 lie as close as that allows; rows of int4 are a byte per value apart.
template <typename Tile>
PTO_INLINE TileRef cast_ref(const Tile& tile) {
  return kTypeOfTile<Tile> == DType::kI4x2 ? tile.ref()
                                           : tile.pair_ref().with_shape(tile.GetValidRow(), tile.GetValidCol());
}

template <bool kA5, typename Dst, typename Src>
constexpr void check_cast() {
  static_assert(Dst::Loc == TileType::Vec && Src::Loc == TileType::Vec, "TCVT: both tiles must be Vec tiles");
  static_assert(can_cast(kA5, kTypeOfTile<Dst>, kTypeOfTile<Src>),
                "TCVT: this chip does not convert between these types");
}

}  // namespace tilehost::pto

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

// There is no control register to leave unset, so NeedSetCtrl changes nothing.
template <bool NeedSetCtrl = true, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TCVT(Dst& dst, Src& src, RoundMode mode, SaturationMode saturation, Events&... events) {
  detail::check_cast<detail::kIsA5, Dst, Src>();
  TSYNC(events...);
  detail::cast_tile(detail::cast_ref(dst), detail::cast_ref(src), mode, saturation);
  return {};
}

template <bool NeedSetCtrl = true, typename Dst, typename Src, typename... Events,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TCVT(Dst& dst, Src& src, RoundMode mode, Events&... events) {
  constexpr SaturationMode kDefault = detail::default_saturation(detail::kTypeOfTile<Dst>, detail::kTypeOfTile<Src>);
  return TCVT(dst, src, mode, kDefault, events...);
}

template <bool NeedSetCtrl = true, typename Dst, typename Src, typename Tmp, typename... Events,
          std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TCVT(Dst& dst, Src& src, Tmp& tmp, RoundMode mode, SaturationMode saturation, Events&... events) {
  detail::check_cast<detail::kIsA5, Dst, Src>();
  TSYNC(events...);
  detail::cast_tile(detail::cast_ref(dst), detail::cast_ref(src), tmp.ref(), mode, saturation);
  return {};
}

template <bool NeedSetCtrl = true, typename Dst, typename Src, typename Tmp, typename... Events,
          std::enable_if_t<is_tile_data_v<Tmp> && all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TCVT(Dst& dst, Src& src, Tmp& tmp, RoundMode mode, Events&... events) {
  constexpr SaturationMode kDefault = detail::default_saturation(detail::kTypeOfTile<Dst>, detail::kTypeOfTile<Src>);
  return TCVT(dst, src, tmp, mode, kDefault, events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
