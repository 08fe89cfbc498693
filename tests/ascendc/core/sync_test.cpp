// Auto-sync, and each way for cores to wait for one another.
#include <gmock/gmock.h>

#include "ascendc/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using device::FindingKind;
using ::testing::Contains;
using ::testing::ElementsAre;
using Values = std::vector<int32_t>;

constexpr int kWords = 8;

auto has_race() { return Contains(::testing::Field(&device::Finding::kind, FindingKind::kRace)); }

LocalTensor<int32_t> block_at(int number) { return {TPosition::VECCALC, number * 32U, kWords}; }
LocalTensor<int32_t> scratch() { return {TPosition::VECCALC, 4096, 1024}; }

TEST(AutoSync, OrdersScalarAccessesAndTheVectorPipe) {
  const DeviceArray<int32_t> input(Values(kWords, 4)), output(kWords);
  run_ascendc(device::kVectorBlock, 1, [&] {
    DataCopy(block_at(0), tensor_of(input), kWords);
    block_at(0).SetValue(1, block_at(0).GetValue(0) + 1);
    DataCopy(block_at(1), block_at(0), kWords);
    DataCopy(block_at(2), block_at(1), kWords);
    block_at(2).SetValue(2, block_at(2).GetValue(1) + 1);
    DataCopy(tensor_of(output), block_at(2), kWords);
  });
  EXPECT_THAT(output.download(), ElementsAre(4, 5, 6, 4, 4, 4, 4, 4));
}

TEST(AutoSync, LeavesTheCopyPipesToTheKernel) {
  const DeviceArray<int32_t> data(Values(kWords, 4));
  const auto then = [&](void (*second)(const GlobalTensor<int32_t>&)) {
    return findings_of(device::kVectorBlock, 1, [&] {
      DataCopy(block_at(0), tensor_of(data), kWords);
      second(tensor_of(data));
    });
  };
  EXPECT_THAT(then([](const auto&) { DataCopy(block_at(1), block_at(0), kWords); }), has_race());
  EXPECT_THAT(then([](const auto& global) { DataCopy(global, block_at(0), kWords); }), has_race());
  EXPECT_THAT(then([](const auto&) {
                SetFlag<HardEvent::MTE2_V>(EVENT_ID3);
                TQueSync<PIPE_MTE2, PIPE_V>().WaitFlag(EVENT_ID3);
                DataCopy(block_at(1), block_at(0), kWords);
              }),
              ElementsAre());
}

void store_block(const GlobalTensor<int32_t>& to, int32_t value) {
  put(block_at(0), Values(kWords, value));
  DataCopy(to, block_at(0), kWords);
}

int32_t load_word(const GlobalTensor<int32_t>& from) {
  DataCopy(block_at(1), from, kWords);
  return block_at(1).GetValue(0);
}

// Each of four vector cores stores, calls `sync`, and reads what its neighbour stored.
std::vector<device::Finding> exchange(device::BlockShape shape, void (*sync)(const GlobalTensor<int32_t>&)) {
  const DeviceArray<int32_t> slots(Values(std::size_t{4} * kWords, 0)), workspace(Values(1024, 0));
  return findings_of(shape, 4 / shape.vector, [&] {
    const auto index = static_cast<int32_t>(GetBlockIdx());
    if ASCEND_IS_AIV {
      store_block(tensor_of(slots)[index * uint64_t{kWords}], index + 1);
    }
    if (sync != nullptr) sync(tensor_of(workspace));
    if ASCEND_IS_AIV {
      const int32_t seen = load_word(tensor_of(slots)[(index ^ 1) * uint64_t{kWords}]);
      EXPECT_TRUE(sync == nullptr || seen == (index ^ 1) + 1);
    }
  });
}

TEST(AcrossCores, EveryBarrierOrdersAnExchange) {
  void (*const barriers[])(const GlobalTensor<int32_t>&) = {
      [](const auto&) { SyncAll(); },
      [](const auto& workspace) { SyncAll(workspace, scratch()); },
      [](const auto&) {
        CrossCoreSetFlag<0, PIPE_MTE3>(3);
        CrossCoreWaitFlag(3 + 16);
      },
      [](const auto& workspace) {
        for (int round = 0; round < 3; ++round) {
          IBSet(workspace, scratch(), GetBlockIdx(), 1);
          IBWait(workspace, scratch(), GetBlockIdx() ^ 1, 1);
        }
      },
      [](const auto& workspace) {
        GroupBarrier<PipeMode::MTE3_MODE> barrier(reinterpret_cast<uint8_t*>(workspace.GetPhyAddr(0)), 4, 4);
        for (int round = 0; round < 3; ++round) {
          barrier.Arrive(GetBlockIdx());
          barrier.Wait(GetBlockIdx());
        }
      },
  };
  for (const auto barrier : barriers) EXPECT_THAT(texts_of(exchange(device::kVectorBlock, barrier)), ElementsAre());
  EXPECT_THAT(texts_of(exchange(device::kMixedBlock, [](const auto&) { SyncAll<false>(); })), ElementsAre());
  EXPECT_THAT(exchange(device::kVectorBlock, nullptr), has_race());
}

TEST(AcrossCores, BlocksTakeTurnsInOrder) {
  const DeviceArray<int32_t> digits(Values(kWords, 0)), workspace(1024);
  run_ascendc(device::kVectorBlock, 3, [&] {
    InitDetermineComputeWorkspace(tensor_of(workspace), scratch());
    for (int round = 0; round < 2; ++round) {
      WaitPreBlock(tensor_of(workspace), scratch());
      store_block(tensor_of(digits), load_word(tensor_of(digits)) * 10 + static_cast<int32_t>(GetBlockIdx()) + 1);
      NotifyNextBlock(tensor_of(workspace), scratch());
    }
  });
  EXPECT_EQ(digits.download()[0], 123123);
}

TEST(AcrossCores, APollingLoopSeesAFlushedStore) {
  const DeviceArray<int32_t> flag(Values(16, 0)), data(kWords);
  run_ascendc(device::kVectorBlock, 2, [&] {
    const auto flush = [&] { DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(tensor_of(flag)); };
    if (GetBlockIdx() == 1) {
      InitOutput(tensor_of(data), kWords, 9);
      PipeBarrier<PIPE_ALL>();
      tensor_of(flag).SetValue(0, 1);
      return flush();
    }
    while (tensor_of(flag).GetValue(0) == 0) flush();
    EXPECT_EQ(load_word(tensor_of(data)), 9);
  });
}

struct alignas(64) Request {
  CubeGroupMsgHead head;
  int32_t merged;  // How many of the next queues sent a fake message in its place.
  int32_t* counter;
};

template <typename Engine, typename Message>
struct Counting {
  static void Init(Counting& /*self*/, Engine& step, const uint8_t* /*tiling*/) { step = 10; }
  static void Call(Engine& step, Message* request, CubeResGroupHandle<Message>& group) {
    const int32_t merged = ReadGmByPassDCache(&request->merged);
    int32_t* counter = ld_dev(&request->counter, 0);
    WriteGmByPassDCache(counter, ReadGmByPassDCache(counter) + step);
    for (int other = 1; other <= merged; ++other) group.FreeMessage(request + other, CubeMsgState::FAKE);
    group.FreeMessage(request);
    group.SetSkipMsg(merged);
  }
};

TEST(AcrossCores, CubeGroupsServePlainAndMergedMessages) {
  const DeviceArray<uint8_t> workspace(std::vector<uint8_t>(4096, 0));
  const DeviceArray<int32_t> counters(Values(64, 0));
  run_ascendc(device::kMixedBlock, 2, [&] {
    KfcWorkspace messages(workspace.data());
    auto group = CreateCubeResGroup<1, int32_t, Counting, Request>(messages, 0, 4, 4, nullptr);
    if ASCEND_IS_AIC {
      return;
    }
    const int64_t queue = GetBlockIdx();
    int32_t* counter = counters.data() + 16 * queue;
    group.AssignQueue(queue);
    for (int round = 1; round <= 6; ++round) {
      Request* slot = group.AllocMessage();
      group.Wait(queue == 3 ? group.PostFakeMsg(slot) : group.PostMessage(slot, {{}, queue == 2 ? 1 : 0, counter}));
      EXPECT_EQ(ReadGmByPassDCache(counter), queue == 3 ? 0 : 10 * round);
    }
    group.SetQuit(group.AllocMessage());
  });
}

TEST(AcrossCores, ABarrierThatCannotEndStopsTheRun) {
  expect_stop([] { launch(device::Arch::kA2A3, device::kVectorBlock, 49, [] { SyncAll(); }); },
              "SyncAll needs all 49 blocks");
  expect_stop([] { launch(device::Arch::kA2A3, device::kVectorBlock, 2, [] { SyncAll<false>(); }); },
              "runs on one kind only");
}

}  // namespace
}  // namespace tilehost::testing
