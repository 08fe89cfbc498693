// What the vector unit remembers between calls, apart from its mask. For the library's own sources.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace tilehost::ascendc {

struct WrappedStride {
  const char* name;
  int slot;
  std::int64_t given;
  Strides kept;
};

struct VectorState {
  // Settings, which a call copies when it is issued.
  bool saturates_floats = false;
  bool saturates_casts = true;
  std::uint64_t dequant = 0;
  std::vector<WrappedStride> wraps;

  // Results, which a call writes when it runs.
  alignas(8) std::array<std::byte, 16> compare_mask = {};
  std::uint32_t sum = 0;
  std::uint32_t extreme = 0;
  std::uint32_t extreme_index = 0;
  std::array<std::int64_t, 4> merged = {};
};

// For the scalar unit to read results from.
const VectorState& results(bool auto_sync);

// What saturation mode does to f16 and bf16 results: infinities become the largest number, and NaN becomes 0.
void saturate(const engine::View& values);

// `bits`, which must outlive the view, at every index of a matrix.
inline engine::View scalar_view(const void* bits, DType type, const engine::View& shape) {
  return {bits, type, {{shape.axes[0].extent, 0}, {shape.axes[1].extent, 0}}};
}

}  // namespace tilehost::ascendc
