// Transposes of 16 blocks at a time, and between NCHW and NHWC.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, int64_t times, uint16_t dst_repeat, uint16_t src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(times >> 8 == 0 ? times : detail::wrapped_times("TransDataTo5HD", times)),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace tilehost::ascendc {

void transpose(LocalRef dst, LocalRef src, LocalRef tmp, AscendC::TransposeParamsExt params);
// The lists hold 16 addresses each.
void transpose_blocks(int element_size, bool auto_sync, const std::uint64_t* to, const std::uint64_t* from,
                      AscendC::TransDataTo5HDParams params);

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T>
TILEHOST_ASC_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  static_assert(sizeof(PrimT<T>) == 2, "Transpose: elements must have 2 bytes");
  detail::transpose(dst.ref(), src.ref(), {}, {});
}
template <typename T>
TILEHOST_ASC_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const LocalTensor<uint8_t>& tmp, const TransposeParamsExt& params) {
  static_assert(sizeof(PrimT<T>) <= 4, "Transpose: elements must have 1, 2 or 4 bytes");
  detail::transpose(dst.ref(), src.ref(), tmp.ref(), params);
}

template <typename T>
TILEHOST_ASC_INLINE void TransDataTo5HD(const uint64_t dst[], const uint64_t src[],
                                        const TransDataTo5HDParams& params) {
  static_assert(sizeof(PrimT<T>) <= 4, "TransDataTo5HD: elements must have 1, 2 or 4 bytes");
  detail::transpose_blocks(sizeof(PrimT<T>), detail::kAutoSync, dst, src, params);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params) {
  uint64_t to[NCHW_CONV_ADDR_LIST_SIZE];
  uint64_t from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int block = 0; block < NCHW_CONV_ADDR_LIST_SIZE; ++block) {
    to[block] = dst[block].GetPhyAddr();
    from[block] = src[block].GetPhyAddr();
  }
  TransDataTo5HD<T>(to, from, params);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
  uint64_t to[NCHW_CONV_ADDR_LIST_SIZE];
  uint64_t from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int block = 0; block < NCHW_CONV_ADDR_LIST_SIZE; ++block) {
    to[block] = dst.GetValue(block);
    from[block] = src.GetValue(block);
  }
  TransDataTo5HD<T>(to, from, params);
}

}  // namespace AscendC
