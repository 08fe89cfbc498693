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

TEST(VectorLoops, TheScalarOfAnyCallChanges) {
  run_ascendc([] {
    const auto values = holding(0, tabulate<float>(256, [](int at) { return at; }));
    const auto out = in_slot<float>(1, 256);
    const auto bits = in_slot<uint8_t>(2, 32);
    const auto numbers = holding(3, tabulate<int32_t>(64, [](int at) { return at; }));
    const auto shifted = in_slot<int32_t>(4, 64);
    for (int turn = 0; turn < kTurns; ++turn) {
      const auto scalar = static_cast<float>(turn);
      Duplicate(out, scalar, 256);
      Axpy(out, values, scalar + 1, 256);
      expect_each("Axpy", out, 256, [=](int at) { return turn + at * (turn + 1); });
      Muls(out, values, scalar, 40, 4, {});
      expect_each("Muls", out, 256, [=](int at) { return at % 64 < 40 ? at * turn : turn + at * (turn + 1); });
      CompareScalar(bits, values, scalar, CMPMODE::LT, 256);
      Select(out, bits, values, -scalar, SELMODE::VSEL_TENSOR_SCALAR_MODE, 256);
      expect_each("Select", out, 256, [=](int at) { return at < turn ? at : -turn; });
      CreateVecIndex(out, scalar, 256);
      expect_each("CreateVecIndex", out, 256, [=](int at) { return at + turn; });
      ShiftLeft(shifted, numbers, turn % 3, 64);
      expect_each("ShiftLeft", shifted, 64, [=](int at) { return at << turn % 3; });
    }
  });
}

TEST(VectorLoops, ThePaddingOfALoadChanges) {
  const DeviceArray<float> input(tabulate<float>(8 * kTurns, [](int at) { return at; }));
  run_ascendc([&] {
    const auto rows = in_slot<float>(0, 16);
    for (int turn = 0; turn < 4 * kTurns; ++turn) {
      const bool is_given = turn % 2 == 0;
      const int held = -(turn / 20);
      SetPadValue(static_cast<float>(held));
      DataCopyPad(rows, tensor_of(input)[turn], DataCopyExtParams(2, 20, 0, 0, 0), {is_given, 1, 1, 0.5F});
      PipeBarrier<PIPE_ALL>();
      const double pad = is_given ? 0.5 : held;
      expect_each("rows", rows, 16, [=](int at) {
        const int loaded = turn + at / 8 * 5 + at % 8 - 1;
        return at % 8 < 1 || at % 8 > 5 ? pad : loaded;
      });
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
      DataCopy(tensor_of(output), ones, 32);
      DataCopyPad(tensor_of(output)[32], ones, DataCopyParams(1, 128, 0, 0));
      PipeBarrier<PIPE_ALL>();
    }
    SetAtomicNone();
  });
  EXPECT_THAT(output.download(), ::testing::Each(1 + kTurns / 2));
}

}  // namespace
}  // namespace tilehost::testing
