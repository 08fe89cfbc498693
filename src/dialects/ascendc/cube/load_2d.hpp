// Loading and filling whole fractals.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/params.hpp"

namespace tilehost::ascendc {

void load_fractals(LocalRef to, LocalRef from, AscendC::LoadData2DParams params);
void load_fractals(LocalRef to, GlobalRef from, AscendC::LoadData2DParams params);
void load_turned_squares(LocalRef to, LocalRef from, AscendC::LoadData2dTransposeParams params);
void fill_blocks_with_bits(const char* call, LocalRef to, AscendC::InitConstValueParams<std::uint32_t> params);

template <typename T>
TILEHOST_ASC_INLINE void fill_blocks(const char* call, LocalRef to, const AscendC::InitConstValueParams<T>& params) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "Fill: elements must have 2 or 4 bytes");
  const AscendC::InitConstValueParams<std::uint32_t> bits(params.repeatTimes, params.blockNum, params.dstGap,
                                                          static_cast<std::uint32_t>(bits_of(params.initValue)));
  fill_blocks_with_bits(call, to, bits);
}

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T>
TILEHOST_ASC_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                  const LoadData2DParams& params) {
  detail::load_fractals(dst.ref(), src.ref(), params);
}
template <typename T>
TILEHOST_ASC_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                  const LoadData2DParams& params) {
  detail::load_fractals(dst.ref(), src.ref(), params);
}

template <typename T>
TILEHOST_ASC_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                               const LoadData2dTransposeParams& params) {
  static_assert(sizeof(PrimT<T>) <= 4, "LoadDataWithTranspose: elements must have at most 4 bytes");
  detail::load_turned_squares(dst.ref(), src.ref(), params);
}

template <typename T, typename U = PrimT<T>>
TILEHOST_ASC_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  static_assert(std::is_same_v<PrimT<T>, U>, "Fill: the value must have the tensor's element type");
  detail::fill_blocks("Fill", dst.ref(), params);
}
template <typename T, typename U = PrimT<T>>
TILEHOST_ASC_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  static_assert(std::is_same_v<PrimT<T>, U>, "InitConstValue: the value must have the tensor's element type");
  detail::fill_blocks("InitConstValue", dst.ref(), params);
}

}  // namespace AscendC
