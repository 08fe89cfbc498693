// From a rectangle of a surface to a bounded view of memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tilehost/dialects/xetla/runtime/work_group.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::xetla {

// Relative to a surface's corner.
struct Rectangle {
  std::int64_t top;
  std::int64_t left;
  std::int64_t rows;
  std::int64_t columns;

  bool is_empty() const { return rows <= 0 || columns <= 0; }
  Rectangle within(const Rectangle& other) const {
    const std::int64_t row = std::max(top, other.top);
    const std::int64_t column = std::max(left, other.left);
    return {row, column, std::min(top + rows, other.top + other.rows) - row,
            std::min(left + columns, other.left + other.columns) - column};
  }
  friend bool operator==(const Rectangle&, const Rectangle&) = default;
};

// The part that reaches memory.
inline Rectangle clip(const Surface& surface, const Rectangle& wanted) {
  if (surface.edges == Edges::kIgnored) return wanted;
  return wanted.within({-std::int64_t{surface.y}, -std::int64_t{surface.x}, surface.height, surface.width});
}

// Rows by columns, of a rectangle that is not empty. Stops the run if it leaves its allocation.
engine::View locate(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

// Whether to store these rows past the caches, which then need not fetch them first.
bool should_stream(const Surface& surface, const Rectangle& part);

// Fetches the tile that is likely to follow this one.
void fetch_next(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

// With checking on: reports a broken rule of 2D block messages, or a race on shared local memory.
void check_access(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

}  // namespace tilehost::xetla
