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

// Builds the view in place. A list of axes would be stored and loaded again in wider pieces, which stalls.
[[gnu::always_inline]] inline void lay_out_matrix(engine::View& view, const void* first, DType type, std::int64_t rows,
                                                  std::int64_t row_stride, std::int64_t cols, std::int64_t stride) {
  view.base = static_cast<std::byte*>(const_cast<void*>(first));
  view.type = type;
  view.rank = 2;
  view.axes[0] = {rows, row_stride};
  view.axes[1] = {cols, stride};
}

// `pitch` counts elements.
[[gnu::always_inline]] inline engine::View matrix_at(const void* first, DType type, std::int64_t rows,
                                                     std::int64_t cols, std::int64_t pitch) {
  engine::View view;
  lay_out_matrix(view, first, type, rows, pitch * size_of(type), cols, size_of(type));
  return view;
}

// `bits`, which must outlive the view, at every index of a matrix.
[[gnu::always_inline]] inline engine::View scalar_view(const void* bits, DType type, const engine::View& shape) {
  engine::View view;
  lay_out_matrix(view, bits, type, shape.axes[0].extent, 0, shape.axes[1].extent, 0);
  return view;
}

}  // namespace tilehost::ascendc
