// A loop's calls come from the instruction cache, and must still see whatever changes between them.
#include "ascendc/vector/vector_support.hpp"

namespace tilehost::testing {
namespace {

constexpr int kTurns = 24;

TEST(VectorLoops, AScalarChanges) {
  run_ascendc([] {
    const auto values = holding(0, tabulate<float>(256, [](int at) { return at; }));
    const auto sums = in_slot<float>(1, 256);
    for (int turn = 0; turn < kTurns; ++turn) {
      Adds(sums, values, static_cast<float>(turn), 256);
      expect_each("apart", sums, 256, [=](int at) { return at + turn; });
      // Overlapping operands take another way.
      Adds(sums, sums[128], static_cast<float>(turn), 128);
      Adds(sums, sums[64], static_cast<float>(turn), 128);
      expect_each("shifted", sums, 64, [=](int at) { return at + 192 + 3 * turn; });
    }
  });
}

TEST(VectorLoops, TheMaskChanges) {
  run_ascendc([] {
    const auto ones = holding(0, std::vector<float>(64, 1));
    const auto sums = in_slot<float>(1, 64);
    const auto total = in_slot<float>(2, 8);
    for (int turn = 0; turn < kTurns; ++turn) {
      const int lanes = 8 + turn % 3 * 16;
      const uint64_t bits[] = {(uint64_t{1} << lanes) - 1, 0};
      Duplicate(sums, 0.0F, 64);
      Add(sums, sums, ones, bits, 1, {});
      Add<float, false>(sums, sums, ones, MASK_PLACEHOLDER, 1, {});
      WholeReduceSum<float, false>(total, ones, MASK_PLACEHOLDER, 1, 1, 1, 8);
      expect_each("sums", sums, 64, [=](int at) { return at < lanes ? 2 : 0; });
      expect_each("total", total, 1, [=](int) { return lanes; });
    }
  });
}

TEST(VectorLoops, AStoreTurnsAtomic) {
  const DeviceArray<float> output(std::vector<float>(64, 0));
  run_ascendc([&] {
    const auto ones = holding(0, std::vector<float>(64, 1));
    for (int turn = 0; turn < kTurns; ++turn) {
      if (turn == kTurns / 2) SetAtomicAdd<float>();
      DataCopy(tensor_of(output), ones, 64);
      PipeBarrier<PIPE_ALL>();
    }
    SetAtomicNone();
  });
  EXPECT_THAT(output.download(), ::testing::Each(1 + kTurns / 2));
}

}  // namespace
}  // namespace tilehost::testing
