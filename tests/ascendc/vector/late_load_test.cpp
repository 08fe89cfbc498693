// Work that the device puts off, a load or the first of a pair, must be done for any call that could tell.
#include "ascendc/vector/vector_support.hpp"

namespace tilehost::testing {
namespace {

void run_with_late_work(const std::function<void()>& kernel) {
  const device::Chip& chip = device::chip_of(device::Arch::kA2A3);
  device::run({.name = "test", .chip = &chip, .shape = device::kVectorBlock, .blocks = 1, .late_copies = true}, kernel);
  device::synchronize(device::kDefaultStream);
}

TEST(LateLoads, GatherMaskCountsTheLoadedPattern) {
  constexpr int kWords = 2048;
  const DeviceArray<uint32_t> input(std::vector<uint32_t>(kWords, 0x0f0f0f0f));
  uint64_t kept = 0;
  const auto kernel = [&] {
    const auto values = holding(0, tabulate<uint32_t>(64, [](int at) { return at; }));
    const auto pattern = holding(1, std::vector<uint32_t>(kWords, 0));
    const auto picked = in_slot<uint32_t>(2, 64);
    DataCopy(pattern, tensor_of(input), kWords);
    PipeBarrier<PIPE_ALL>();
    GatherMask(picked, values, pattern, false, 0, {1, 1, 8, 0}, kept);
    expect_each("picked", picked, 32, [](int at) { return at / 4 * 8 + at % 4; });
  };
  run_with_late_work(kernel);
  EXPECT_EQ(kept, 32);
}

// The output is large enough to stream, and two buffers take turns.
TEST(LateLoads, ACastThatSharesAPassWithItsStoreFillsBoth) {
  constexpr int kCols = 2080, kRows = 1024, kTurns = 24;
  const auto value_at = [](int at) { return at % 1021; };
  const DeviceArray<float> input(tabulate<float>(kTurns * kCols, value_at));
  const DeviceArray<half> output(kRows * kCols);
  run_with_late_work([&] {
    const auto wide = in_slot<float>(0, kCols);
    for (int turn = 0; turn < kTurns; ++turn) {
      const auto narrow = in_slot<half>(1 + turn % 2, kCols);
      DataCopy(wide, tensor_of(input)[turn * kCols], kCols);
      PipeBarrier<PIPE_ALL>();
      Cast(narrow, wide, RoundMode::CAST_RINT, kCols);
      PipeBarrier<PIPE_ALL>();
      if (turn == kTurns - 4) {
        EXPECT_EQ(static_cast<float>(narrow.GetValue(kCols - 1)), value_at((turn + 1) * kCols - 1));
      }
      DataCopy(tensor_of(output)[turn * kCols], narrow, kCols);
      PipeBarrier<PIPE_ALL>();
      if (turn == kTurns - 1)
        expect_each("on chip", narrow, kCols, [&](int at) { return value_at(turn * kCols + at); });
    }
  });
  std::vector<half> stored = output.download();
  stored.resize(std::size_t{kTurns} * kCols);
  EXPECT_EQ(numbers(stored), numbers(tabulate<half>(kTurns * kCols, value_at)));
}

}  // namespace
}  // namespace tilehost::testing
