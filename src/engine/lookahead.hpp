// Memory that will be read soon, for a computation to prefetch in the gaps between its own instructions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::engine {

inline constexpr std::int64_t kLineBytes = 64;

enum CacheLevel { kSecondLevel = 2, kFirstLevel = 3 };  // As __builtin_prefetch numbers them.

// Out of line, GCC would drop a call that only prefetches.
template <CacheLevel kLevel = kFirstLevel>
[[gnu::always_inline]] inline void fetch_lines(const std::byte* first, std::int64_t bytes) {
  for (const std::byte* const end = first + bytes; first < end; first += kLineBytes)
    __builtin_prefetch(first, 0, kLevel);
}

struct Lookahead {
  const std::byte* row = nullptr;  // The next one to fetch.
  std::int64_t rows = 0;           // Still to fetch.
  std::int64_t row_bytes = 0;
  std::int64_t pitch = 0;
  std::int64_t rows_per_turn = 1;

  void spread_over(std::int64_t turns) { rows_per_turn = rows <= turns ? 1 : (rows + turns - 1) / turns; }

  [[gnu::always_inline]] void take_turn() {
    for (std::int64_t left = rows_per_turn; left > 0 && rows > 0; --left, --rows, row += pitch) {
      fetch_lines<kSecondLevel>(row, row_bytes);
    }
  }
  [[gnu::always_inline]] void take_rest() {
    rows_per_turn = rows;
    take_turn();
  }
};

}  // namespace tilehost::engine
