// Memory that the calling thread will need soon, for row loops to prefetch between their own steps.
//
// A processor drops prefetches that come faster than memory answers, so they must be spread over the whole of the
// work that they are to hide behind.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/lookahead.hpp"

namespace tilehost::engine {

struct Upcoming {
  struct Cursor {
    const std::byte* next;
    const std::byte* end;
    std::int64_t step;  // For each turn; at most a cache line.
  };

  Cursor cursors[2];
  std::int64_t turns;  // So far, which tells whoever sets the cursors how large a step to choose.
};

extern __thread Upcoming upcoming [[gnu::tls_model("initial-exec")]];

// Keeps the cursors in registers for the length of a loop.
class Trickle {
 public:
  [[gnu::always_inline]] Trickle() : first_(upcoming.cursors[0]), second_(upcoming.cursors[1]) {}
  Trickle(const Trickle&) = delete;
  [[gnu::always_inline]] ~Trickle() {
    first_.put_back(upcoming.cursors[0]);
    second_.put_back(upcoming.cursors[1]);
  }

  // A turn is due about every eight cycles. Lines that only reach the second-level cache hold up their reader again,
  // but they leave the first to a loop that fills it.
  template <int kTurns, CacheLevel kLevel = kFirstLevel>
  [[gnu::always_inline]] void take_turns() {
#pragma GCC unroll 4
    for (int turn = 0; turn < kTurns; ++turn) {
      first_.fetch<kLevel>();
      second_.fetch<kLevel>();
    }
  }
  // Counting outside the loop leaves it a register.
  [[gnu::always_inline]] static void count_turns(std::int64_t turns) { upcoming.turns += turns; }

 private:
  class Place {
   public:
    // One that has reached its end stays on a line that is in the cache.
    [[gnu::always_inline]] explicit Place(const Upcoming::Cursor& cursor)
        : next_(cursor.next < cursor.end ? cursor.next : reinterpret_cast<const std::byte*>(&cursor)),
          step_(cursor.next < cursor.end ? cursor.step : 0) {}

    template <CacheLevel kLevel>
    [[gnu::always_inline]] void fetch() {
      __builtin_prefetch(next_, 0, kLevel);
      next_ += step_;
    }
    [[gnu::always_inline]] void put_back(Upcoming::Cursor& cursor) const {
      if (step_ != 0) cursor.next = next_;
    }

   private:
    const std::byte* next_;
    std::int64_t step_;
  };

  Place first_;
  Place second_;
};

}  // namespace tilehost::engine
