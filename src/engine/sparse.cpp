#include "tilehost/engine/sparse.hpp"

#include <algorithm>
#include <vector>

#include "tilehost/engine/matmul.hpp"

namespace tilehost::engine {

void sparse_matmul(const View& c, const View& a, const View& kept, const std::uint8_t* places, const View* start) {
  const std::int64_t groups = kept.axes[0].extent / 2;
  const std::int64_t n = kept.axes[1].extent;
  // Both of a pair may name one place, and their sum may not fit a byte. Then the second goes to a product of its own.
  std::vector<std::byte> dense(4 * groups * n);
  std::vector<std::byte> clashes;
  for (std::int64_t group = 0; group < groups; ++group) {
    for (std::int64_t second = 0; second < 2; ++second) {
      const std::int64_t row = kept.axes[0].offset(2 * group + second);
      for (std::int64_t col = 0; col < n; ++col) {
        const std::int64_t offset = row + kept.axes[1].offset(col);
        if (kept.base[offset] == std::byte{0}) continue;
        const std::int64_t place = std::min<std::int64_t>((places[offset / 4] >> offset % 4 * 2 & 3) + second, 3);
        const std::int64_t index = (4 * group + place) * n + col;
        const bool taken = dense[index] != std::byte{0};
        if (taken) clashes.resize(dense.size());
        (taken ? clashes : dense)[index] = kept.base[offset];
      }
    }
  }
  const auto right = [&](const std::vector<std::byte>& values) {
    return View(values.data(), DType::kI8, {{a.axes[1].extent, n}, {n, 1}});
  };
  matmul(c, a, right(dense), {.start = start});
  if (!clashes.empty()) matmul(c, a, right(clashes), {.start = &c});
}

}  // namespace tilehost::engine
