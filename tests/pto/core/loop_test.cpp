// A loop's instructions come from the cache, and must still see whatever changes between them.
#include <gmock/gmock.h>

#include <numeric>
#include <pto/pto-inst.hpp>

#include "pto/support.hpp"

using namespace pto;
using namespace tilehost::testing;

namespace {

constexpr int kTurns = 32, kCols = 64;

template <typename T>
using Line = GlobalTensor<T, Shape<1, 1, 1, 1, kCols>, Stride<1, 1, 1, kCols, 1>>;

TEST(Loops, AComparisonsScalarChanges) {
  std::vector<float> numbers(kCols);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const DeviceArray<float> input(numbers);
  run_pto([&] {
    auto values = placed<Tile<TileType::Vec, float, 1, kCols>>(0);
    auto mask = placed<Tile<TileType::Vec, uint8_t, 1, 32, BLayout::RowMajor, 1, kCols / 8>>(0x1000);
    Line<float> in(input.data());
    TLOAD(values, in);
    for (int turn = 0; turn < kTurns; ++turn) {
      pipe_barrier(PIPE_ALL);
      TCMPS(mask, values, static_cast<float>(turn), CmpMode::LT);
      pipe_barrier(PIPE_ALL);
      EXPECT_EQ(mask.GetValue(turn / 8), (1 << turn % 8) - 1) << turn;
    }
  });
}

}  // namespace
