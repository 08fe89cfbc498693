// From a rectangle of a surface to a bounded view of memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tilehost/device/core.hpp"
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

// A rectangle as runs of adjacent bytes.
struct Runs {
  Runs(const Surface& surface, const Rectangle& part) {
    const std::int64_t size = numeric::size_of(surface.type);
    const std::int64_t row = surface.y + part.top;
    const std::int64_t column = surface.x + part.left;
    pitch = surface.pitch * size;
    count = surface.column_major ? part.columns : part.rows;
    bytes = (surface.column_major ? part.rows : part.columns) * size;
    first = surface.base + (surface.column_major ? column * pitch + row * size : row * pitch + column * size);
  }

  std::byte* first_byte() const { return reinterpret_cast<std::byte*>(first); }
  std::int64_t span() const { return (count - 1) * pitch + bytes; }
  engine::Lookahead ahead() const { return {first_byte(), count, bytes, pitch}; }

  std::uintptr_t first;
  std::int64_t count;
  std::int64_t bytes;
  std::int64_t pitch;
};

// For a rectangle that is not empty. Each stops the run if it leaves its allocation.
inline const device::Allocation& allocation_of(std::byte* first, std::int64_t bytes, bool writes) {
  device::Core& core = device::Core::current();
  if (const device::Allocation* recent = core.recent_allocation_of(first, first + bytes)) return *recent;
  const device::Allocation* allocation = core.allocation_at(first);
  if (allocation == nullptr || !allocation->holds(first, first + bytes)) {
    device::fail_global_access(writes ? "the kernel writes" : "the kernel reads", first, first + bytes);
  }
  return *allocation;
}
std::byte* locate(WorkGroup& group, const Runs& runs, bool local, bool writes);
// Rows by columns.
engine::View view_of(std::byte* first, const Surface& surface, const Rectangle& part);
engine::View locate(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

// Single lines that are whole pages apart stream slowly on Zen 3, and quickly on Zen 5. AVX-512 tells the two apart.
bool streams_lone_lines();

// Whether to store these rows past the caches, which then need not fetch them first.
inline bool should_stream(const Surface& surface, const Runs& runs) {
  constexpr std::int64_t kPageBytes = 4096;
  const std::byte* const first = runs.first_byte();
  const bool are_lone_lines = runs.bytes == engine::kLineBytes && runs.pitch % kPageBytes == 0;
  return !surface.local && !surface.column_major && (!are_lone_lines || streams_lone_lines()) &&
         device::Prefetcher::Rows{runs.bytes, runs.count, runs.pitch}.are_whole_lines(first) &&
         device::Core::current().should_stream(first, runs.count * runs.bytes);
}

// With checking on: reports a broken rule of 2D block messages, or a race on shared local memory.
void check_access(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes);

}  // namespace tilehost::xetla
