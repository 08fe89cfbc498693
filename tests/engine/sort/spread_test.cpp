#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "support/simd_targets.hpp"
#include "tilehost/engine/gather.hpp"

namespace tilehost::engine {
namespace {

void check_spread(std::int64_t size, int period, int phase, std::int64_t count) {
  const std::int64_t pitch = count * size * period + 8;
  std::vector<std::uint8_t> in(2 * count * size), actual(2 * pitch, 7), expected = actual;
  std::iota(in.begin(), in.end(), 128);
  for (std::int64_t row = 0; row < 2; ++row) {
    for (std::int64_t byte = 0; byte < count * size * period; ++byte) {
      const std::int64_t element = byte / size;
      expected[row * pitch + byte] =
          element % period == phase ? in[(row * count + element / period) * size + byte % size] : 0;
    }
  }
  const DType type = numeric::bits_of_size(static_cast<int>(size));
  spread({actual.data(), type, {{2, pitch}, {count * period, size}}},
         {in.data(), type, {{2, count * size}, {count, size}}}, period, phase);
  EXPECT_EQ(actual, expected) << size << " bytes, " << phase << " of " << period;
}

TEST(Spread, PutsEachElementInItsGroupOfZeros) {
  test::for_each_simd_target([] {
    for (const int size : {1, 2, 4, 8}) {
      for (const int period : {1, 2, 4}) {
        for (int phase = 0; phase < period; ++phase) {
          for (const int count : {1, 32, 71}) check_spread(size, period, phase, count);
        }
      }
    }
  });
}

}  // namespace
}  // namespace tilehost::engine
