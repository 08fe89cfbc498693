// The cube calls that dav-2201 does not have. Using one is a compile error that names it.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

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

template <typename T>
struct LoadData3DParamsV1 {
  static_assert(detail::kNever<T>, "LoadData3DParamsV1 is not available on dav-2201: use LoadData3DParamsV2");
};

}  // namespace AscendC
