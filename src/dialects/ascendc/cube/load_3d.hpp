// The LoadData that unfolds a feature map, and its registers.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/params.hpp"

namespace tilehost::ascendc {

void load_unfolded(LocalRef to, LocalRef from, AscendC::LoadData3DParamsV2Pro params);

struct FeatureMap {
  std::uint16_t height;
  std::uint16_t width;
  std::uint8_t left, right, top, bottom;
};
void set_load_map(FeatureMap map, bool right);

template <int Bits, typename... Fields>
TILEHOST_ASC_INLINE constexpr std::uint64_t pack_fields(std::uint64_t lowest, Fields... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return lowest | pack_fields<Bits>(higher...) << Bits;
  }
}

}  // namespace tilehost::ascendc

namespace AscendC {

TILEHOST_ASC_INLINE void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE], FmatrixMode mode) {
  detail::set_load_map({height, width, pads[0], pads[1], pads[2], pads[3]}, mode == FmatrixMode::FMATRIX_RIGHT);
}

template <typename T>
TILEHOST_ASC_INLINE void SetLoadDataPaddingValue(T value) {
  set_padding(detail::bits_of(value));
}

void SetLoadDataBoundary(uint32_t bytes);
void SetLoadDataRepeat(LoadDataRepeatParam params);

template <typename T>
TILEHOST_ASC_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                  const LoadData3DParamsV2Pro& params) {
  static_assert(sizeof(PrimT<T>) <= 4, "LoadData: elements must have at most 4 bytes");
  detail::load_unfolded(dst.ref(), src.ref(), params);
}

template <typename T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
TILEHOST_ASC_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                  const LoadData3DParamsV2<U>& params) {
  static_assert(std::is_same_v<PrimT<T>, U>, "LoadData: padValue must have the tensors' element type");
  if constexpr (Config.isSetFMatrix) {
    SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<FmatrixMode>(params.fMatrixCtrl));
  }
  if constexpr (Config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
  LoadData(dst, src,
           LoadData3DParamsV2Pro(
               params.channelSize, params.enTranspose, params.enSmallK, params.filterSizeW, params.filterSizeH,
               params.fMatrixCtrl,
               detail::pack_fields<16>(params.kExtension, params.mExtension, params.kStartPt, params.mStartPt),
               detail::pack_fields<8>(params.strideW, params.strideH, params.filterW, params.filterH,
                                      params.dilationFilterW, params.dilationFilterH)));
}

}  // namespace AscendC
