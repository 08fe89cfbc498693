// DataCopy between two on-chip buffers, other than within the unified buffer.
#pragma once

#include "tilehost/dialects/ascendc/copy/params.hpp"
#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/params.hpp"

namespace tilehost::ascendc {

void copy_between_buffers(LocalRef to, LocalRef from, AscendC::DataCopyParams params);
// `count` is in elements of the source.
void copy_between_buffers(LocalRef to, LocalRef from, std::uint32_t count);

// Stops the run, saying why this chip has no such copy.
[[noreturn]] void fail_buffer_path(const char* call, LocalRef to, LocalRef from);

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, bool> = true>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
  static_assert(
      std::is_same_v<PrimT<T>, PrimT<U>> || (std::is_same_v<PrimT<T>, float> && std::is_same_v<PrimT<U>, half>),
      "DataCopy: the only conversion on chip is of a half bias to float");
  detail::copy_between_buffers(dst.ref(), src.ref(), params);
}

template <typename T, typename U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& /*enhanced*/) {
  if constexpr (std::is_same_v<T, U>) {
    DataCopy(dst, src, params);
  } else {
    detail::fail_buffer_path("DataCopy with DataCopyEnhancedParams", dst.ref(), src.ref());
  }
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& /*params*/) {
  detail::fail_buffer_path("DataCopy with Nd2NzParams", dst.ref(), src.ref());
}

template <typename T, typename Params = DataCopyExtParams>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& /*params*/,
                 const Nd2NzParams& /*fractals*/) {
  detail::fail_buffer_path("DataCopyPad", dst.ref(), src.ref());
}

}  // namespace AscendC
