// The host's side of the high-level calls that are implemented.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tilehost/dialects/ascendc/host/platform.hpp"
#include "tilehost/dialects/ascendc/host/tiling_data.hpp"

namespace ge {

enum DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_DOUBLE = 11,
  DT_BOOL = 12,
  DT_BF16 = 27,
  DT_INT4 = 29,
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<int64_t> dims) : dims_(std::move(dims)) {}

  std::size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(std::size_t index) const { return dims_.at(index); }
  std::vector<int64_t> GetDims() const { return dims_; }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// The quantization calls keep their intermediate values off the chip, and a size of 0 is the documented way to say
// that a call needs no temporary.
inline void GetAscendQuantMaxMinTmpSize(const TensorShape& /*src*/, uint32_t /*type_size*/, uint32_t& most,
                                        uint32_t& least) {
  most = least = 0;
}
inline void GetAscendDequantMaxMinTmpSize(const TensorShape& /*src*/, uint32_t /*type_size*/, uint32_t& most,
                                          uint32_t& least) {
  most = least = 0;
}
inline uint32_t GetAscendAntiQuantMaxTmpSize(const TensorShape& /*src*/, const TensorShape& /*scale*/,
                                             bool /*transposed*/, TensorDataType /*input*/, TensorDataType /*output*/) {
  return 0;
}
inline uint32_t GetAscendAntiQuantMinTmpSize(const TensorShape& src, const TensorShape& scale, bool transposed,
                                             TensorDataType input, TensorDataType output) {
  return GetAscendAntiQuantMaxTmpSize(src, scale, transposed, input, output);
}
inline void GetAscendAntiQuantMaxMinTmpSize(const TensorShape& src, const TensorShape& scale, bool transposed,
                                            TensorDataType input, TensorDataType output, uint32_t& most,
                                            uint32_t& least) {
  most = least = GetAscendAntiQuantMaxTmpSize(src, scale, transposed, input, output);
}

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& live_copies, uint32_t& extra_bytes) {
  live_copies = extra_bytes = 0;
}
inline void GetAscendDequantTmpBufferFactorSize(const TensorShape& /*src*/, uint32_t& live_copies,
                                                uint32_t& extra_bytes) {
  live_copies = extra_bytes = 0;
}
inline void GetAscendAntiQuantTmpBufferFactorSize(const TensorShape& /*src*/, const TensorShape& /*scale*/,
                                                  bool /*transposed*/, TensorDataType /*input*/,
                                                  TensorDataType /*output*/, uint32_t& live_copies,
                                                  uint32_t& extra_bytes) {
  live_copies = extra_bytes = 0;
}

}  // namespace AscendC

namespace matmul_tiling {

#define TILEHOST_MATMUL_TILING(Name) \
  class [[gnu::unavailable("Matmul is part of Ascend C's high-level API, which is not implemented")]] Name;
TILEHOST_MATMUL_TILING(MatmulApiTiling)
TILEHOST_MATMUL_TILING(MultiCoreMatmulTiling)
TILEHOST_MATMUL_TILING(BatchMatmulTiling)
#undef TILEHOST_MATMUL_TILING

}  // namespace matmul_tiling
