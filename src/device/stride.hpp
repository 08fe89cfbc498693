// The step between one access of a loop and the next.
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

}  // namespace tilehost::device
