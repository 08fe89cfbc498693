#include <atomic>
#include <string>

#include "device/fixture.hpp"

namespace tilehost::device {
namespace {

using testing::expect_stop;
using testing::launch;
using PipesTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Threads, PipesTest, ::testing::Values(1, 2, 5));

constexpr Flag kLoaded = {Pipe::kMte2, Pipe::kVector, 0};

void log_on(Pipe pipe, std::string& log, char letter, Interlock interlock = {}) {
  issue_on(
      pipe, [&log, letter] { log += letter; }, interlock);
}

TEST_P(PipesTest, AWaitStallsOnePipeAndNotTheCore) {
  std::string log;
  launch(Arch::kA2A3, [&] {
    Core& core = Core::current();
    core.wait_flag(kLoaded);
    log_on(Pipe::kVector, log, 'v');
    core.order(Pipe::kVector, Pipe::kMte3);
    log_on(Pipe::kMte3, log, 's');
    log_on(Pipe::kMte2, log, 'l');
    core.set_flag(kLoaded);
    log += '.';
  });
  EXPECT_EQ(log, "lvs.");
}

TEST_P(PipesTest, AnInterlockHoldsBackAPipeThatIsNotStalled) {
  std::string log;
  launch(Arch::kA2A3, [&] {
    const Flag flag = {Pipe::kMte2, Pipe::kFix, 0};
    Core::current().wait_flag(flag);
    log_on(Pipe::kFix, log, 'f', kUnitFlag);
    log_on(Pipe::kMatrix, log, 'm', kUnitFlag);
    Core::current().set_flag(flag);
  });
  EXPECT_EQ(log, "fm");
}

TEST_P(PipesTest, AStalledPipeCatchesUpPastTheBacklogsDepth) {
  int done = 0;
  launch(Arch::kA5, kMixedBlock, 1, [&] {
    Core& core = Core::current();
    for (int round = 0; round < 5000; ++round) {
      if (core.kind() == CoreKind::kCube) {
        core.wait_signal(Pipe::kFix, 1);
        issue_on(Pipe::kFix, [&done, round] { EXPECT_EQ(done++, round); });
      } else {
        core.signal(Pipe::kVector, {core.block_cores(CoreKind::kVector), core.block_cores(CoreKind::kCube), 1});
      }
    }
  });
  EXPECT_EQ(done, 5000);
}

TEST_P(PipesTest, NoCoreLeavesAGridBarrierBeforeAllArrive) {
  std::atomic<int> arrivals = 0;
  launch(Arch::kA2A3, kVectorBlock, 48, [&] {
    Core& core = Core::current();
    const CoreRange all = core.launch_cores(CoreKind::kVector);
    for (int round = 1; round <= 50; ++round) {
      ++arrivals;
      core.signal(Pipe::kMte3, {all, all, 3});
      core.wait_signal(Pipe::kScalar, 3);
      ASSERT_GE(arrivals, round * 48);
    }
  });
  EXPECT_EQ(arrivals, 50 * 48);
}

TEST_P(PipesTest, AFlagThatIsNeverSetIsADeadlock) {
  expect_stop([] { launch(Arch::kA2A3, [] { Core::current().wait_flag(kLoaded); }); },
              "deadlock.*PIPE_V of .* waits for set_flag.PIPE_MTE2, PIPE_V, EVENT_ID0.");
}

TEST_P(PipesTest, ABarrierThatOneCoreSkipsIsADeadlock) {
  const auto kernel = [] {
    Core& core = Core::current();
    if (core.block() == 6) return;
    const CoreRange all = core.launch_cores(CoreKind::kVector);
    core.signal(Pipe::kMte3, {all, all, 3});
    core.wait_signal(Pipe::kScalar, 3);
  };
  expect_stop([&] { launch(Arch::kA2A3, kVectorBlock, 7, kernel); }, "deadlock.*waits for cross-core flag 3");
}

}  // namespace
}  // namespace tilehost::device
