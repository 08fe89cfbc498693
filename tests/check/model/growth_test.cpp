// What the checker keeps must not grow with the length of a regular loop, or with the number of launches.
#include <malloc.h>

#include "steps.hpp"

namespace tilehost::check {
namespace {

using Growth = Checked;

template <typename Work>
std::int64_t bytes_kept_by(const Work& work) {
  const auto in_use = [] { return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  work(100);
  const std::int64_t before = in_use();
  work(20000);
  return in_use() - before;
}

TEST_P(Growth, NoneWithTheLengthOfALoop) {
  const auto loop = [&](int rounds) {
    on_cores(2, [&] {
      for (int round = 0; round < rounds; ++round) {
        const char* own = reinterpret_cast<char*>(data) + 2 * round + core().index();
        issue("update", Pipe::kMte3, {global(own, 1, Use::kUpdate), unified(round * round % 7 * 32, 32, Use::kWrite)});
        core().barrier(Pipe::kMte3);
      }
    });
  };
  EXPECT_LT(bytes_kept_by(loop), 200'000);
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Growth, NoneWithAGatherUnderAnInterlock) {
  constexpr device::Interlock kLock = {4, 2};
  const auto gather = [&](int loads) {
    on_cores(1, [&] {
      for (int load = 0; load < loads; ++load) {
        // It comes to every element, never at the same step.
        const int* element = data + load * (load + 1) / 2 % (1 << 14);
        core().access_scalar(Space::kGlobal, element, sizeof(int), Use::kRead, true, kLock);
        core().access_scalar(Space::kUnified, core().address(Space::kUnified, 0), 4, Use::kWrite, true, kLock);
      }
    });
  };
  EXPECT_LT(bytes_kept_by(gather), 200'000);
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Growth, LittleWithScalarLoopsThatSkipElements) {
  constexpr int kSide = 512;
  const testing::DeviceArray<int> matrix{std::vector<int>(2 * kSide * kSide)};
  const auto transpose = [&](int columns) {
    on_cores(1, [&] {
      for (int index = 0; index < std::min(columns / 50, kSide) * kSide / 2; ++index) {
        load(matrix.data() + 2 * index);
        store(matrix.data() + kSide * kSide + index % kSide * kSide + index / kSide, 1);
      }
    });
  };
  EXPECT_LT(bytes_kept_by(transpose), 400'000);
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Growth, NoneWithRoundsOfLookupsInOneTable) {
  const auto look_up = [&](int rounds) {
    on_cores(1, [&] {
      Dice dice(1);
      for (int round = 0; round < rounds; ++round) {
        for (int lookup = 0; lookup < 60; ++lookup) load(data + dice.below(256));
        issue("between", Pipe::kVector, {unified(0, 32, Use::kWrite)});
        core().full_barrier();
      }
    });
  };
  EXPECT_LT(bytes_kept_by(look_up), 600'000);
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Growth, NoneWithLaunchesThatNobodyWaitsFor) {
  const auto launches = [&](int count) {
    for (int launch = 0; launch < count; ++launch) {
      device::run({"kernel", &device::chip_of(Arch::kA2A3), device::kVectorBlock, 1},
                  [&] { issue("update", Pipe::kMte3, {global(data + launch % 3 * 8, 32, Use::kUpdate)}); });
    }
  };
  EXPECT_LT(bytes_kept_by(launches), 20'000);
  device::synchronize_all();
  EXPECT_THAT(session.lines(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Threads, Growth, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::check
