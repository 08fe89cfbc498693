// Memory that will be read soon, for a computation to prefetch in the gaps between its own instructions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::engine {

struct Lookahead {
  const std::byte* row = nullptr;  // The next one to fetch.
  std::int64_t rows = 0;           // Still to fetch.
  std::int64_t row_bytes = 0;
  std::int64_t pitch = 0;
  std::int64_t rows_per_turn = 1;

  void spread_over(std::int64_t turns) { rows_per_turn = rows <= turns ? 1 : (rows + turns - 1) / turns; }

  [[gnu::always_inline]] void take_turn() {
    for (std::int64_t left = rows_per_turn; left > 0 && rows > 0; --left, --rows, row += pitch) {
      for (std::int64_t at = 0; at < row_bytes; at += 64) __builtin_prefetch(row + at, 0, 2);
    }
  }
};

}  // namespace tilehost::engine
