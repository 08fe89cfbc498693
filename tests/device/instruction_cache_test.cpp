#include <numeric>

#include "device/fixture.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::device {
namespace {

using testing::DeviceArray;

constexpr int kTurns = 50;
int calls = 0;
std::vector<std::string> events;

// A pointer that is the cache's anchor, and so no part of its key.
struct Anchored {
  std::uint8_t* data;
};

template <typename Visit>
void for_each_word(const Anchored& /*pointer*/, const Visit& /*visit*/) {}

void fill(Anchored to, int value) {
  ++calls;
  Core::current().issue({"fill", Pipe::kMte3, Dataflow::kLanewise},
                        {bytes_at(Space::kGlobal, to.data + 1, 3, Use::kWrite)},
                        [value](const Operand* all) { engine::fill(all[0].view, value); });
}

const void* anchor_of(const Anchored& anchored) { return anchored.data; }

void fill_cached(std::uint8_t* to, int value) { Core::current().issue_cached<fill>(Anchored{to}, value); }

// One instruction, and whatever else the bits ask for.
enum Extra : unsigned {
  kBarrierBefore = 1,
  kBarrierAfter = 2,
  kSecond = 4,
  kOrder = 8,
  kFinding = 16,
  kOtherPipe = 32
};

void probe(unsigned extras) {
  Core& core = Core::current();
  if ((extras & kBarrierBefore) != 0) core.barrier((extras & kOtherPipe) != 0 ? Pipe::kMte2 : Pipe::kVector);
  if ((extras & kFinding) != 0) report_constraint("a rule");
  issue_on(Pipe::kVector, [] { events.emplace_back("first"); });
  if ((extras & kOrder) != 0) core.order(Pipe::kVector, Pipe::kScalar);
  if ((extras & kSecond) != 0) issue_on(Pipe::kVector, [] { events.emplace_back("second"); });
  if ((extras & kBarrierAfter) != 0) core.barrier((extras & kOtherPipe) != 0 ? Pipe::kMte3 : Pipe::kVector);
}

struct Log : CoreObserver {
  void on_barrier(Pipe pipe, Site /*site*/) override { events.emplace_back(name_of(pipe)); }
  void on_set_flag(Flag /*flag*/, Site /*site*/) override { events.emplace_back("flag"); }
};

using InstructionCacheTest = DeviceTest;

TEST_P(InstructionCacheTest, AGlobalOperandFollowsItsAnchorAcrossAllocations) {
  const DeviceArray<std::uint8_t> arrays[] = {DeviceArray<std::uint8_t>(4 * kTurns),
                                              DeviceArray<std::uint8_t>(4 * kTurns)};
  calls = 0;
  testing::launch(Arch::kA2A3, [&] {
    for (int turn = 0; turn < 2 * kTurns; ++turn) fill_cached(arrays[turn % 2].data() + turn / 2 * 4, 7 + turn % 3);
  });
  EXPECT_LT(calls, 30);
  for (int array = 0; array < 2; ++array) {
    const auto bytes = arrays[array].download();
    for (int at = 0; at < 4 * kTurns; ++at) ASSERT_EQ(bytes[at], at % 4 == 0 ? 0 : 7 + (at / 4 * 2 + array) % 3) << at;
  }
}

void announce(Immediate number) {
  ++calls;
  Core::current().issue(
      {"announce", Pipe::kVector, Dataflow::kLanewise}, std::span<const Operand>(),
      number.bind([](const Operand* /*all*/, std::uint64_t bits) { events.push_back(std::to_string(bits)); }));
}

TEST_P(InstructionCacheTest, AnImmediateChangesWithoutAnotherEntry) {
  calls = 0;
  events.clear();
  testing::launch(Arch::kA2A3, [&] {
    for (std::uint64_t turn = 0; turn < kTurns; ++turn) Core::current().issue_cached<announce>(Immediate{turn});
  });
  EXPECT_LT(calls, 25);
  ASSERT_EQ(events.size(), kTurns);
  for (int turn = 0; turn < kTurns; ++turn) EXPECT_EQ(events[turn], std::to_string(turn));
}

TEST_P(InstructionCacheTest, MoreInstructionsThanItHoldsAllRun) {
  constexpr int kKinds = 2500;
  const DeviceArray<std::uint8_t> array(4 * kKinds * 8);
  testing::launch(Arch::kA2A3, [&] {
    for (int at = 0; at < kKinds * 8; ++at) fill_cached(array.data() + 4 * at, at < kKinds * 5 ? at / 5 : at % kKinds);
  });
  const auto bytes = array.download();
  for (int at = 0; at < kKinds * 8; ++at)
    ASSERT_EQ(bytes[4 * at + 1], (at < kKinds * 5 ? at / 5 : at % kKinds) % 256) << at;
}

TEST_P(InstructionCacheTest, ALoopOverHundredsOfRowsIsKeptWhole) {
  constexpr int kRows = 700;
  const DeviceArray<std::uint8_t> array(4 * kRows);
  testing::launch(Arch::kA2A3, [&] {
    for (int turn = 0; turn < 20 * kRows; ++turn) {
      if (turn == 10 * kRows) calls = 0;
      fill_cached(array.data() + turn % kRows * 4, turn % kRows);
    }
  });
  EXPECT_LT(calls, kRows / 2);
  const auto bytes = array.download();
  for (int row = 0; row < kRows; ++row) ASSERT_EQ(bytes[4 * row + 1], row % 256) << row;
}

TEST_P(InstructionCacheTest, AFullCacheMakesRoomForTheNextLoop) {
  const DeviceArray<std::uint8_t> array(4);
  testing::launch(Arch::kA2A3, [&] {
    for (int at = 0; at < 20000; ++at) fill_cached(array.data(), 1000 + at / 10);
    calls = 0;
    for (int at = 0; at < 1000; ++at) fill_cached(array.data(), 200);
  });
  EXPECT_LT(calls, 100);
  EXPECT_EQ(array.download()[1], 200);
}

TEST_P(InstructionCacheTest, ALoopThatLeavesItsAllocationIsStopped) {
  const auto overrun = [] {
    const DeviceArray<std::uint8_t> array(4 * kTurns);
    testing::launch(Arch::kA2A3, [&] {
      for (int turn = 0; turn <= kTurns; ++turn) fill_cached(array.data() + 4 * turn, 1);
    });
  };
  testing::expect_stop(overrun, R"(fill writes bytes \[201, 204\) of a 200-byte)");
}

TEST_P(InstructionCacheTest, AnObserverSeesWhatItWouldWithoutTheCache) {
  settings().check = true;
  for (unsigned extras = 0; extras < 64; ++extras) {
    const auto observed = [extras](bool cached) {
      const testing::Findings findings;
      events.clear();
      testing::launch(Arch::kA2A3, [&] {
        Log log;
        Core::current().observe(&log);
        for (int turn = 0; turn < 30; ++turn) cached ? Core::current().issue_cached<probe>(extras) : probe(extras);
        Core::current().observe(nullptr);
      });
      return std::pair(events, findings.errors());
    };
    ASSERT_EQ(observed(true), observed(false)) << extras;
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, InstructionCacheTest, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::device
