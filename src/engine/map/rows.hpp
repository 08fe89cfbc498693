// What the row kernels of map, compare and reduce take: rows of adjacent elements, and how any view becomes such rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/lane_runs.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/view_buffer.hpp"

namespace tilehost::engine {

inline constexpr int kTypeCount = static_cast<int>(DType::kU64) + 1;

// A broadcast input is a pattern as long as the widest vector, which its row repeats. So one loop serves both kinds.
inline constexpr std::int64_t kPatternBytes = 64;

struct RowInput {
  static constexpr std::int64_t kAdjacent = -1;
  static constexpr std::int64_t kRepeating = kPatternBytes - 1;

  const std::byte* base;
  std::int64_t row_stride;
  std::int64_t wrap;  // Byte b of a row is at b & wrap.
};

struct Rows {
  std::int64_t rows;
  std::int64_t length;
  const LaneMask* mask;  // Null if every element takes part.
  std::byte* out;
  std::int64_t out_row_stride;
  RowInput in[3];

  // How many vectors at the start of a row need no mask.
  std::int64_t whole_vectors(std::int64_t lanes) const {
    return mask == nullptr ? static_cast<std::int64_t>(static_cast<std::uint64_t>(length) / lanes) : 0;
  }

  // Bit i says whether element first + i takes part, up to the next multiple of 64.
  std::uint64_t lanes_from(std::int64_t first) const {
    const std::uint64_t in_row = low_bits(length - first);
    return mask == nullptr ? in_row : in_row & ((first < 64 ? mask->low : mask->high) >> (first & 63));
  }
};

using RowKernel = void (*)(const Rows&);

// How many lanes of E a step along a bit mask takes: whole vectors, and whole bytes of the mask.
template <typename E>
inline constexpr std::int64_t kStepBits = E::kLanes < 8 ? 8 : E::kLanes;

// A view as rows of adjacent elements, one row for each index of its outer axes: in place if it has that layout, and
// in a buffer otherwise.
class AdjacentRows {
 public:
  // Leaves the buffer unset.
  AdjacentRows() {}  // NOLINT(modernize-use-equals-default)
  explicit AdjacentRows(const View& view) { attach(view); }

  void attach(const View& view) {
    view_ = &view;
    base_ = view.base;
    row_stride_ = view.axes[0].stride;
    const bool plain_rows = view.rank == 1 || (view.rank == 2 && view.axes[0].tile == 0);
    if (!plain_rows || !steps_by(view.axes[view.rank - 1], view.element_size())) allocate();
  }

  std::byte* base() const { return base_; }
  std::int64_t row_stride() const { return row_stride_; }

  // Brings in the view's elements; with a mask, only those.
  RowInput read(const LaneMask* mask = nullptr) {
    if (base_ != view_->base) fetch(mask);
    return {base_, row_stride_, RowInput::kAdjacent};
  }

  // Hands the rows back to the view.
  void write() const {
    if (base_ != view_->base) flush();
  }

 private:
  void allocate();
  void fetch(const LaneMask* mask);
  void flush() const;

  const View* view_ = nullptr;
  std::byte* base_ = nullptr;
  std::int64_t row_stride_ = 0;
  View dense_;
  ViewBuffer buffer_;
};

// The rows and length of a view, and its mask.
inline Rows rows_of(const View& view) {
  Rows job;
  job.rows = 1;
  for (int axis = 0; axis + 1 < view.rank; ++axis) job.rows *= view.axes[axis].extent;
  job.length = view.axes[view.rank - 1].extent;
  job.mask = view.masked ? &view.mask : nullptr;
  return job;
}

// Throws std::invalid_argument.
[[noreturn]] void refuse_type(const char* operation, DType type);

}  // namespace tilehost::engine
