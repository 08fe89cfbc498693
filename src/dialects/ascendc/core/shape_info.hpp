// The optional shape that a tensor carries for its user.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

struct ShapeInfo {
  // Kernels shrink K_MAX_SHAPE_DIM to save stack. Tensors here hold only a number, so the layout can stay fixed.
  static constexpr int kMaxDims = 8;

  ShapeInfo() = default;
  ShapeInfo(uint8_t dims, const uint32_t extents[], uint8_t original_dims, const uint32_t original[],
            DataFormat format);
  ShapeInfo(uint8_t dims, const uint32_t extents[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dims, extents, dims, extents, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[kMaxDims] = {};
  uint32_t originalShape[kMaxDims] = {};
  DataFormat dataFormat = DataFormat::ND;
};

uint64_t GetShapeSize(const ShapeInfo& info);

}  // namespace AscendC

namespace tilehost::ascendc {

// Equal shapes have equal numbers on one core, for one launch. 0 is the empty shape.
enum class ShapeId : std::uint32_t {};
ShapeId remember_shape(const AscendC::ShapeInfo& info);
AscendC::ShapeInfo recall_shape(ShapeId id);

}  // namespace tilehost::ascendc
