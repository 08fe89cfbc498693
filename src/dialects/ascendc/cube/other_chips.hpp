// The cube calls that dav-2201 does not have. Using one is a compile error that names it.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace AscendC {

#define TILEHOST_CALL_OF_OTHER_CHIPS(name)                                              \
  template <typename... Types, typename... Arguments>                                   \
  void name(const Arguments&...) {                                                      \
    static_assert(detail::kNever<Arguments...>, #name " is not available on dav-2201"); \
  }

TILEHOST_CALL_OF_OTHER_CHIPS(BroadCastVecToMM)
TILEHOST_CALL_OF_OTHER_CHIPS(Conv2D)
TILEHOST_CALL_OF_OTHER_CHIPS(DataCopyL1ToUB)
TILEHOST_CALL_OF_OTHER_CHIPS(Gemm)
TILEHOST_CALL_OF_OTHER_CHIPS(LoadDataUnzip)
TILEHOST_CALL_OF_OTHER_CHIPS(LoadDataWithStride)
TILEHOST_CALL_OF_OTHER_CHIPS(LoadUnzipIndex)
TILEHOST_CALL_OF_OTHER_CHIPS(MmadMx)
TILEHOST_CALL_OF_OTHER_CHIPS(SetFixPipeAddr)
TILEHOST_CALL_OF_OTHER_CHIPS(SetFixPipeClipRelu)
TILEHOST_CALL_OF_OTHER_CHIPS(SetLoadDataRepeatWithStride)

#undef TILEHOST_CALL_OF_OTHER_CHIPS

// Kernels for several chips name this outside their #if.
struct LoadData2DParamsV2 {
  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};
// A template, so that a braced list never means it.
template <typename T, typename Source, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData2DParamsV2>, bool> = true>
void LoadData(const LocalTensor<T>& /*dst*/, const Source& /*src*/, const Params& /*params*/) {
  static_assert(detail::kNever<T>, "LoadData2DParamsV2 is not available on dav-2201: use LoadData2DParams");
}

template <typename T>
struct LoadData3DParamsV1 {
  static_assert(detail::kNever<T>, "LoadData3DParamsV1 is not available on dav-2201: use LoadData3DParamsV2");
};

}  // namespace AscendC
