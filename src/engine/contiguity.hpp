// Whether a view fills the memory that it spans, and in what order.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Whether the elements follow one another in memory, in the order of their indices.
inline bool is_run(const View& view) {
  std::int64_t bytes = view.element_size();
  for (int index = view.rank - 1; index >= 0; --index) {
    const Axis& axis = view.axes[index];
    if (axis.tile != 0 || (axis.stride != bytes && axis.extent != 1)) return false;
    bytes *= axis.extent;
  }
  return !view.masked;
}

// Whether it is one run, or evenly spaced runs.
inline bool has_plain_rows(const View& view) {
  return view.rank >= 1 && view.rank <= 2 && !view.masked && view.axes[0].tile == 0 &&
         steps_by(view.axes[view.rank - 1], view.element_size());
}

// Whether no byte lies within the spans of both.
inline bool are_apart(const View& one, const View& other) {
  const std::int64_t shift = reinterpret_cast<std::intptr_t>(one.base) - reinterpret_cast<std::intptr_t>(other.base);
  const ByteSpan first = one.span();
  const ByteSpan second = other.span();
  return first.begin + shift >= second.end || second.begin >= first.end + shift;
}

// Whether this is a matrix of whole tiles that has each byte of its span exactly once.
bool is_gapless_matrix(const View& view);

// If `part` is a window of a gapless matrix that starts at a tile's corner: its first row and column there.
std::optional<std::array<std::int64_t, 2>> corner_in(const View& matrix, const View& part);

}  // namespace tilehost::engine
