// TIMG2COL and the registers that it reads.
#pragma once

#include "tilehost/dialects/pto/move/rules.hpp"

namespace tilehost::pto {

void set_feature_map(ConvWindow window, SetFmatrixMode mode);
// Another instruction has used the register.
void forget_feature_map(SetFmatrixMode mode);
void set_img2col_repeat(ConvWindow window, SetFmatrixMode mode);
void set_img2col_padding(std::uint32_t bits, SetFmatrixMode mode);
void unfold_features(TileRef to, ConvRef from, ConvWindow window, SetFmatrixMode mode, std::uint32_t row,
                     std::uint32_t col);

}  // namespace tilehost::pto

namespace pto {

template <typename Conv, SetFmatrixMode Mode = SetFmatrixMode::FMATRIX_A_MANUAL, typename... Events>
PTO_INST RecordEvent SETFMATRIX(Conv& src, Events&... events) {
  static_assert(is_conv_tile_v<Conv>, "SETFMATRIX: the operand must be a ConvTile");
  TSYNC(events...);
  detail::set_feature_map(src.window(), Mode);
  return {};
}

template <typename Conv, SetFmatrixMode Mode = SetFmatrixMode::FMATRIX_A_MANUAL, typename... Events>
PTO_INST RecordEvent SET_IMG2COL_RPT(Conv& src, Events&... events) {
  static_assert(is_conv_tile_v<Conv>, "SET_IMG2COL_RPT: the operand must be a ConvTile");
  TSYNC(events...);
  detail::set_img2col_repeat(src.window(), Mode);
  return {};
}

template <typename Conv, SetFmatrixMode Mode = SetFmatrixMode::FMATRIX_A_MANUAL, typename... Events>
PTO_INST RecordEvent SET_IMG2COL_PADDING(Conv& src, Events&... events) {
  static_assert(is_conv_tile_v<Conv>, "SET_IMG2COL_PADDING: the operand must be a ConvTile");
  TSYNC(events...);
  detail::set_img2col_padding(src.window().pad_bits, Mode);
  return {};
}

template <typename Dst, typename Conv, SetFmatrixMode Mode = SetFmatrixMode::FMATRIX_A_MANUAL, typename... Events>
PTO_INST RecordEvent TIMG2COL(Dst& dst, Conv& src, std::uint16_t row = 0, std::uint16_t col = 0, Events&... events) {
  static_assert(Dst::Loc == TileType::Left, "TIMG2COL: the destination must be a Left tile");
  static_assert(Conv::Loc == TileType::Mat && (Conv::layout == Layout::NC1HWC0 || Conv::layout == Layout::NDC1HWC0),
                "TIMG2COL: the source must be a Mat ConvTile in NC1HWC0 or NDC1HWC0");
  static_assert(detail::kShareType<Dst, Conv> && sizeof(typename Dst::DType) <= 4,
                "TIMG2COL: both tiles must have one element type, of 1, 2 or 4 bytes");
  TSYNC(events...);
  detail::unfold_features(dst.ref(), src.ref(), src.window(), Mode, row, col);
  return {};
}

}  // namespace pto
