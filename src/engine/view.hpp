// A strided, tiled view of memory: the operand of every engine call and the footprint of every instruction.
//
// The operands of one call share their extents and differ in layout, so that a copy from a plain matrix into a
// fractal, a transpose and a broadcast are all "the same indices, other strides".
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tilehost/numeric/dtype.hpp"

namespace tilehost::engine {

using numeric::DType;

// Strides are in bytes, and may be zero or negative. A tiled axis is cut into runs of `tile` indices that start
// `tile_stride` apart; the last run may be short.
struct Axis {
  std::int64_t extent;
  std::int64_t stride;
  std::int64_t tile;  // 0 on a plain axis.
  std::int64_t tile_stride;

  // Leaves the axis unset: a view is built for every instruction, and most of its axes go unused.
  Axis() = default;
  constexpr Axis(std::int64_t extent, std::int64_t stride, std::int64_t tile = 0, std::int64_t tile_stride = 0)
      : extent(extent), stride(stride), tile(tile), tile_stride(tile_stride) {}

  constexpr std::int64_t offset(std::int64_t index) const {
    return tile == 0 ? index * stride : index / tile * tile_stride + index % tile * stride;
  }
};

// Which indices of the last axis take part. That axis has at most 128 under a mask.
struct LaneMask {
  std::uint64_t low;
  std::uint64_t high;

  constexpr bool has(std::int64_t lane) const { return (((lane < 64 ? low : high) >> (lane & 63)) & 1) != 0; }
};

// Byte offsets from a view's base: [begin, end).
struct ByteSpan {
  std::int64_t begin;
  std::int64_t end;
};

struct View {
  static constexpr int kMaxRank = 8;

  std::byte* base = nullptr;
  DType type = DType::kU8;
  bool masked = false;  // On a destination: lanes outside `mask` keep their values, but may be stored again.
  int rank = 0;
  LaneMask mask = {};
  Axis axes[kMaxRank];  // Outermost first.

  View() = default;
  View(const void* first, DType type, std::initializer_list<Axis> outermost_first)
      : base(static_cast<std::byte*>(const_cast<void*>(first))), type(type) {
    for (const Axis& axis : outermost_first) append(axis);
  }
  View(const View& other) { *this = other; }
  View& operator=(const View& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    base = other.base;
    type = other.type;
    masked = other.masked;
    rank = other.rank;
    mask = other.mask;
    for (int axis = 0; axis < rank; ++axis) axes[axis] = other.axes[axis];
    return *this;
  }

  static View dense(const void* first, DType type, std::int64_t count) {
    return {first, type, {{count, numeric::size_of(type)}}};
  }

  // One element seen at every index of `shape`.
  static View broadcast(const void* element, DType type, const View& shape) {
    View view(element, type, {});
    for (int axis = 0; axis < shape.rank; ++axis) view.append({shape.axes[axis].extent, 0});
    return view;
  }

  void append(const Axis& axis) { axes[rank++] = axis; }

  int element_size() const { return numeric::size_of(type); }
  std::int64_t bytes() const { return count() * element_size(); }  // Without gaps.

  std::int64_t count() const {
    std::int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= axes[axis].extent;
    return product;
  }

  // The smallest span that holds every element taking part; empty if there is none.
  ByteSpan span() const;
};

}  // namespace tilehost::engine
