// The views that dialects make again and again.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Whether an axis is as good as plain, with this stride.
inline bool steps_by(const Axis& axis, std::int64_t stride) {
  if (axis.extent <= 1) return true;
  return axis.stride == stride &&
         (axis.tile == 0 || axis.extent <= axis.tile || axis.tile_stride == axis.tile * stride);
}

// Builds the view in place. A list of axes would be stored and loaded again in wider pieces, which stalls.
[[gnu::always_inline]] inline void lay_out_matrix(View& view, const void* first, DType type, std::int64_t rows,
                                                  std::int64_t row_stride, std::int64_t cols, std::int64_t stride) {
  view.base = static_cast<std::byte*>(const_cast<void*>(first));
  view.type = type;
  view.rank = 2;
  view.axes[0] = {rows, row_stride};
  view.axes[1] = {cols, stride};
}

// `pitch` counts elements.
[[gnu::always_inline]] inline View matrix_at(const void* first, DType type, std::int64_t rows, std::int64_t cols,
                                             std::int64_t pitch) {
  View view;
  lay_out_matrix(view, first, type, rows, pitch * size_of(type), cols, size_of(type));
  return view;
}

// `bits`, which must outlive the view, at every index of a matrix, and of its type.
[[gnu::always_inline]] inline View scalar_view(const void* bits, const View& matrix) {
  View view;
  lay_out_matrix(view, bits, matrix.type, matrix.axes[0].extent, 0, matrix.axes[1].extent, 0);
  return view;
}

// The extents of `shape`, in row-major order with no gaps.
inline View packed_like(const void* first, DType type, const View& shape) {
  View packed(first, type, {});
  packed.rank = shape.rank;
  std::int64_t stride = size_of(type);
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    packed.axes[axis] = {shape.axes[axis].extent, stride};
    stride *= shape.axes[axis].extent;
  }
  return packed;
}

// Indices [first, first + count) of one axis. On a tiled axis they start a run or stay within one.
inline View slice(View view, int axis, std::int64_t first, std::int64_t count) {
  if (first != 0) view.base += view.axes[axis].offset(first);
  view.axes[axis].extent = count;
  return view;
}

}  // namespace tilehost::engine
