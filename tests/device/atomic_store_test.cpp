#include "tilehost/device/atomic_store.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>
#include <vector>

namespace tilehost::device {
namespace {

TEST(AtomicStore, LosesNoUpdateBetweenTilesOfAnyReach) {
  constexpr int kPitch = 1 << 13;
  constexpr int kRows = 96;
  constexpr int kWidth = 64;
  constexpr int kThreads = 4;
  std::vector<int> sums(kRows * kPitch);
  std::vector<int> ones(kRows * kWidth, 1);
  std::vector<std::vector<int>> counts(kThreads, std::vector<int>(kRows));
  const auto add_tiles = [&](int thread) {
    std::mt19937 random(thread);
    for (int turn = 0; turn < 20000; ++turn) {
      const int rows = 1 + static_cast<int>(random() % (turn % 8 == 0 ? kRows : 3));
      const int first = static_cast<int>(random() % (kRows - rows + 1));
      combine_atomically(engine::MapOp::kAdd,
                         {&sums[first * kPitch], engine::DType::kI32, {{rows, 4 * kPitch}, {kWidth, 4}}},
                         {ones.data(), engine::DType::kI32, {{rows, 4 * kWidth}, {kWidth, 4}}});
      for (int row = first; row < first + rows; ++row) ++counts[thread][row];
    }
  };
  {
    std::vector<std::jthread> threads(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) threads[thread] = std::jthread(add_tiles, thread);
  }
  for (int row = 0; row < kRows; ++row) {
    int expected = 0;
    for (const std::vector<int>& of_thread : counts) expected += of_thread[row];
    for (int column = 0; column < kWidth; ++column) ASSERT_EQ(sums[row * kPitch + column], expected) << row;
  }
}

}  // namespace
}  // namespace tilehost::device
