// Bytes that the calling thread will need soon. Long row loops prefetch a few with each step, so that waiting for
// memory overlaps their arithmetic; as a burst between operations, prefetches would wait for each other.
#pragma once

#include <cstddef>

namespace tilehost::engine {

struct Upcoming {
  const std::byte* next;
  const std::byte* end;
};

extern __thread Upcoming upcoming [[gnu::tls_model("initial-exec")]];

// Keeps the place in registers for the length of a loop.
class Trickle {
 public:
  Trickle() = default;
  Trickle(const Trickle&) = delete;
  [[gnu::always_inline]] ~Trickle() { upcoming.next = left_.next; }

  template <int kLines>
  [[gnu::always_inline]] void fetch() {
    if (left_.next >= left_.end) return;
#pragma GCC unroll 8
    for (int line = 0; line < kLines; ++line, left_.next += 64) __builtin_prefetch(left_.next, 0, 2);
  }

 private:
  Upcoming left_ = upcoming;
};

}  // namespace tilehost::engine
