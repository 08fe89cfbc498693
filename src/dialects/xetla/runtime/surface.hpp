// From a rectangle of a surface to a bounded view of memory.
#pragma once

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
  Rectangle within(const Rectangle& other) const;
  friend bool operator==(const Rectangle&, const Rectangle&) = default;
};

// The part that reaches memory.
Rectangle clip(const Surface& surface, const Rectangle& wanted);

// Rows by columns, of a rectangle that is not empty. Stops the run if it leaves its allocation.
engine::View locate(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

// With checking on: reports a broken rule of 2D block messages, or a race on shared local memory.
void check_access(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

}  // namespace tilehost::xetla
