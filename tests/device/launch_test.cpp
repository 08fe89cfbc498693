#include <atomic>
#include <cfenv>
#include <set>

#include "device/fixture.hpp"

namespace tilehost::device {
namespace {

using testing::DeviceArray;
using testing::expect_stop;
using testing::launch;
using LaunchTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Threads, LaunchTest, ::testing::Values(1, 2, 5));

TEST_P(LaunchTest, RunsEachBlockOnceOnItsCore) {
  std::vector<int> runs(kMaxBlocks);
  std::vector<int> cores(kMaxBlocks);
  launch(Arch::kA2A3, kVectorBlock, kMaxBlocks, [&] {
    const Core& core = Core::current();
    ++runs[core.block()];
    cores[core.block()] = core.index();
  });
  EXPECT_THAT(runs, ::testing::Each(1));
  for (int block = 0; block < kMaxBlocks; ++block) ASSERT_EQ(cores[block], block % 48);
}

TEST_P(LaunchTest, AMixedBlockIsOneCubeAndTwoVectorCores) {
  std::mutex mutex;
  std::set<std::tuple<std::int64_t, CoreKind, int>> seen;
  launch(Arch::kA2A3, kMixedBlock, 30, [&] {
    const Core& core = Core::current();
    EXPECT_EQ(core.has(Space::kL1), core.kind() == CoreKind::kCube);
    EXPECT_EQ(core.block_cores(core.kind()).first + core.sub_block(), core.index());
    const std::lock_guard lock(mutex);
    seen.emplace(core.block(), core.kind(), core.sub_block());
  });
  EXPECT_EQ(seen.size(), 90U);
  EXPECT_TRUE(seen.contains({29, CoreKind::kVector, 1}));
}

TEST_P(LaunchTest, RegistersArePerCoreAndPerLaunch) {
  struct Counter {
    int value;
  };
  for (int round = 0; round < 2; ++round) {
    launch(Arch::kA2A3, kVectorBlock, 96, [] {
      Core& core = Core::current();
      EXPECT_EQ(core.registers<Counter>().value++, core.block() / 48);
    });
  }
}

TEST_P(LaunchTest, AUnifiedPointerHasItsOffsetInItsLowBits) {
  launch(Arch::kA2A3, kVectorBlock, 3, [] {
    const Core& core = Core::current();
    const auto pointer = reinterpret_cast<std::uint64_t>(core.address(Space::kUnified, 96));
    EXPECT_EQ(static_cast<std::uint32_t>(pointer), 96U);
    EXPECT_EQ(core.address(Space::kUnified, pointer + 4), core.address(Space::kUnified, 100));
  });
}

TEST_P(LaunchTest, APollingCoreLetsALaterOneRun) {
  const DeviceArray<int> turn(1);
  launch(Arch::kA2A3, kVectorBlock, 12, [&] {
    Core& core = Core::current();
    const std::atomic_ref<int> value(*turn.data());
    do core.access_scalar(Space::kGlobal, turn.data(), sizeof(int), Use::kRead);
    while (value != 11 - core.block());
    ++value;
  });
  EXPECT_EQ(turn.download().front(), 12);
}

#ifdef __x86_64__
TEST_P(LaunchTest, KernelsDoNotInheritTheHostsRounding) {
  std::atomic<int> others = 0;
  std::fesetround(FE_UPWARD);
  launch(Arch::kA5, kCubeBlock, 8, [&] { others += std::fegetround() == FE_TONEAREST ? 0 : 1; });
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(others, 0);
}
#endif

TEST_P(LaunchTest, TheTimeLimitEndsAnEndlessKernel) {
  const auto spin = [] {
    settings().timeout_seconds = 0.05;
    launch(Arch::kA2A3, [] {
      for (volatile bool forever = true; forever;) {
      }
    });
  };
  expect_stop(spin, "test has not finished after 0.05 s .deadlock.");
}

TEST_P(LaunchTest, RefusesABadGridOrStream) {
  expect_stop([] { launch(Arch::kA2A3, kVectorBlock, 0, [] {}); }, "launched on 0 blocks");
  expect_stop([] { launch(Arch::kA2A3, kVectorBlock, kMaxBlocks + 1, [] {}); }, "the range is 1 to 65535");
  expect_stop([] { run({"k", &chip_of(Arch::kA2A3), kVectorBlock, 1, 99}, [] {}); }, "destroyed or never created");
  expect_stop([] { Core::current(); }, "host code called a device function");
}

}  // namespace
}  // namespace tilehost::device
