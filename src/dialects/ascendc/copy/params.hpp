// The parameters of DataCopy and DataCopyPad.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

namespace AscendC {

inline constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr uint16_t DEFAULT_DATA_COPY_STRIDE = 0;

// A "stride" here is a gap: from the end of one burst to the start of the next.
struct DataCopyParams {
  DataCopyParams() = default;
  TILEHOST_ASC_INLINE constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  union {
    uint16_t srcStride = 0;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride = 0;
    uint16_t dstGap;
  };
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  TILEHOST_ASC_INLINE constexpr DataCopyExtParams(uint16_t count, uint32_t bytes, uint32_t src_gap, uint32_t dst_gap,
                                                  uint32_t reserved)
      : blockCount(count), blockLen(bytes), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  TILEHOST_ASC_INLINE constexpr DataCopyPadExtParams(bool fill, uint8_t left, uint8_t right, T value)
      : isPad(fill), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = {};
};

struct DataCopyPadParams {
  DataCopyPadParams() = default;
  TILEHOST_ASC_INLINE constexpr DataCopyPadParams(bool fill, uint8_t left, uint8_t right, uint64_t bits)
      : isPad(fill), leftPadding(left), rightPadding(right), paddingValue(bits) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  uint64_t paddingValue = 0;
};

struct Nd2NzParams {
  Nd2NzParams() = default;
  constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t src_matrix_stride,
                        uint16_t src_row_stride, uint16_t dst_column_block_stride, uint16_t dst_row_stride,
                        uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(src_matrix_stride),
        srcDValue(src_row_stride),
        dstNzC0Stride(dst_column_block_stride),
        dstNzNStride(dst_row_stride),
        dstNzMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 0;
  uint16_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint16_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t src_matrix_stride,
                            uint16_t src_column_block_stride, uint16_t dst_row_stride, uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(src_matrix_stride),
        srcNStride(src_column_block_stride),
        dstDStride(dst_row_stride),
        dstNdMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;
};

struct SliceInfo {
  SliceInfo() = default;
  constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t burst, uint32_t extent = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(burst), shapeValue(extent) {}

  uint32_t startIndex = 0;
  uint32_t endIndex = ONE_BLK_SIZE - 1;
  uint32_t stride = 0;
  uint32_t burstLen = ONE_BLK_SIZE;
  uint32_t shapeValue = 0;
};

}  // namespace AscendC
