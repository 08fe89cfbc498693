// The steps between one access of a loop and the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace tilehost::device {

struct Stride {
  // Notes an access. Returns whether its step is that of the one before.
  [[gnu::always_inline]] bool repeats_at(const std::byte* first) {
    const std::int64_t taken = last == nullptr ? 0 : first - last;
    last = first;
    return taken == std::exchange(step, taken);
  }

  const std::byte* last = nullptr;
  std::int64_t step = 0;
};

// Tiles that follow each other along the rows of a matrix. Memory is quickest in its own order, so where bands fill
// their rows, each tile fetches its share of the next band as one run.
struct Band {
  struct Shape {
    std::int64_t width = 0;
    std::int64_t step = 0;  // To the next band.
  };

  // Begins another. Returns the shape of the one that ends at `row_end`, or zeros unless it nearly fills its rows.
  Shape turn_to(const std::byte* next, const std::byte* row_end, std::int64_t pitch) {
    const std::byte* const ended = std::exchange(first, next);
    if (ended == nullptr || pitch <= 0 || 4 * (row_end - ended) < 3 * pitch) return {};
    return {row_end - ended, next - ended};
  }

  const std::byte* first = nullptr;
};

}  // namespace tilehost::device
