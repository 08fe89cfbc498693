// Loading a picture into L1 as a feature map (AIPP).
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace AscendC {

enum class AippInputFormat : uint8_t { YUV420SP_U8 = 0, XRGB8888_U8 = 1, RGB888_U8 = 4, YUV400_U8 = 9 };

template <typename T>
struct AippPaddingParams {
  uint32_t paddingMode = 0;  // Constants, the nearest pixel, a block, or a mirrored block.
  T paddingValueCh0 = {};
  T paddingValueCh1 = {};
  T paddingValueCh2 = {};
  T paddingValueCh3 = {};
};

struct AippSwapParams {
  bool isSwapRB = false;
  bool isSwapUV = false;
  bool isSwapAX = false;
};

struct AippSingleLineParams {
  bool isSingleLineCopy = false;
};

struct AippDataTypeConvParams {
  uint8_t dtcMeanCh0 = 0, dtcMeanCh1 = 0, dtcMeanCh2 = 0;
  half dtcMinCh0 = {}, dtcMinCh1 = {}, dtcMinCh2 = {};
  half dtcVarCh0 = half(1), dtcVarCh1 = half(1), dtcVarCh2 = half(1);
  uint32_t dtcRoundMode = 0;
};

template <typename T>
struct AippChannelPaddingParams {
  uint32_t cPaddingMode = 0;  // To 32 bytes, or to 4 channels.
  T cPaddingValue = {};
};

struct AippColorSpaceConvParams {
  bool isEnableCsc = false;
  int16_t cscMatrixR0C0 = 0, cscMatrixR0C1 = 0, cscMatrixR0C2 = 0;
  int16_t cscMatrixR1C0 = 0, cscMatrixR1C1 = 0, cscMatrixR1C2 = 0;
  int16_t cscMatrixR2C0 = 0, cscMatrixR2C1 = 0, cscMatrixR2C2 = 0;
  uint8_t cscBiasIn0 = 0, cscBiasIn1 = 0, cscBiasIn2 = 0;
  uint8_t cscBiasOut0 = 0, cscBiasOut1 = 0, cscBiasOut2 = 0;
};

template <typename T>
struct AippParams {
  AippPaddingParams<T> paddingParams;
  AippSwapParams swapParams;
  AippSingleLineParams singleLineParams;
  AippDataTypeConvParams dtcParams;
  AippChannelPaddingParams<T> cPaddingParams;
  AippColorSpaceConvParams cscParams;
};

struct LoadImageToLocalParams {
  LoadImageToLocalParams() = default;
  constexpr LoadImageToLocalParams(uint16_t width, uint16_t height, uint16_t x, uint16_t y, uint16_t src_width,
                                   uint8_t top, uint8_t bottom, uint16_t left, uint16_t right)
      : horizSize(width),
        vertSize(height),
        horizStartPos(x),
        vertStartPos(y),
        srcHorizSize(src_width),
        topPadSize(top),
        botPadSize(bottom),
        leftPadSize(left),
        rightPadSize(right) {}

  uint16_t horizSize = 0;
  uint16_t vertSize = 0;
  uint16_t horizStartPos = 0;
  uint16_t vertStartPos = 0;
  uint16_t srcHorizSize = 0;
  uint8_t topPadSize = 0;
  uint8_t botPadSize = 0;
  uint16_t leftPadSize = 0;
  uint16_t rightPadSize = 0;
  uint8_t sid = 0;
};

}  // namespace AscendC

namespace tilehost::ascendc {

struct ImageSource {
  void* first_plane;
  void* second_plane;
  AscendC::AippInputFormat format;
  DType output;
  AscendC::AippParams<std::uint64_t> params;  // Values are held as their bits.
};

void set_image_source(const ImageSource& source);
void load_image(LocalRef to, AscendC::LoadImageToLocalParams params);

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, typename U>
void SetAippFunctions(const GlobalTensor<T>& first_plane, const GlobalTensor<T>& second_plane, AippInputFormat format,
                      const AippParams<U>& params) {
  static_assert(sizeof(PrimT<T>) == 1 && detail::kIsOneOf<U, uint8_t, int8_t, half>,
                "SetAippFunctions: a picture of bytes becomes uint8_t, int8_t or half");
  using detail::bits_of;
  const AippPaddingParams<U>& pad = params.paddingParams;
  detail::set_image_source({first_plane.ref().data,
                            second_plane.ref().data,
                            format,
                            detail::dtype_of<U>,
                            {{pad.paddingMode, bits_of(pad.paddingValueCh0), bits_of(pad.paddingValueCh1),
                              bits_of(pad.paddingValueCh2), bits_of(pad.paddingValueCh3)},
                             params.swapParams,
                             params.singleLineParams,
                             params.dtcParams,
                             {params.cPaddingParams.cPaddingMode, bits_of(params.cPaddingParams.cPaddingValue)},
                             params.cscParams}});
}
template <typename T, typename U>
void SetAippFunctions(const GlobalTensor<T>& picture, AippInputFormat format, const AippParams<U>& params) {
  SetAippFunctions(picture, GlobalTensor<T>(), format, params);
}

template <typename T>
void LoadImageToLocal(const LocalTensor<T>& dst, const LoadImageToLocalParams& params) {
  detail::load_image(dst.ref(), params);
}

}  // namespace AscendC
