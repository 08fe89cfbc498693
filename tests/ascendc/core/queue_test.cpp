// Queues order their pipes, and name their misuse.
#include <gmock/gmock.h>

#include <numeric>

#include "ascendc/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kTile = 64, kTiles = 5, kBytes = kTile * sizeof(int32_t);

std::vector<int32_t> counting() {
  std::vector<int32_t> values(std::size_t{kTile} * kTiles);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

enum class Slip : uint8_t { kNone, kNoQueue, kEarlyFree };

// Global memory, VECIN, VECOUT, global memory.
std::vector<device::Finding> pipeline(int buffers, Slip slip) {
  const FreshChecker checker;
  const DeviceArray<int32_t> input(counting()), output(input.size());
  auto findings = findings_of(device::kVectorBlock, 1, [&] {
    TPipe pipe;
    TQue<QuePosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, buffers, kBytes);
    pipe.InitBuffer(out, buffers, kBytes);
    for (uint64_t at = 0; at < input.size(); at += kTile) {
      auto x = in.AllocTensor<int32_t>();
      DataCopy(x, tensor_of(input)[at], kTile);
      if (slip != Slip::kNoQueue) {
        in.EnQue(x);
        x = in.DeQue<int32_t>();
      }
      auto y = out.AllocTensor<int32_t>();
      if (slip == Slip::kEarlyFree) in.FreeTensor(x);
      DataCopy(y, x, kTile);
      if (slip != Slip::kEarlyFree) in.FreeTensor(x);
      out.EnQue<int32_t>(y);
      y = out.DeQue<int32_t>();
      DataCopy(tensor_of(output)[at], y, kTile);
      out.FreeTensor(y);
    }
  });
  EXPECT_EQ(output.download(), counting());
  return findings;
}

TEST(Queue, OrdersAPipelineAndNothingElseDoes) {
  for (const int buffers : {1, 2, 3}) {
    EXPECT_THAT(texts_of(pipeline(buffers, Slip::kNone)), ElementsAre());
    for (const Slip slip : {Slip::kNoQueue, Slip::kEarlyFree}) {
      EXPECT_THAT(pipeline(buffers, slip),
                  Contains(::testing::Field(&device::Finding::kind, device::FindingKind::kRace)));
    }
  }
}

TEST(Queue, ABoundQueueServesBothRoutes) {
  const DeviceArray<int32_t> input(counting()), output(input.size());
  run_ascendc([&] {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 2, 2 * kBytes);
    for (uint64_t at = 0; at < input.size(); at += kTile) {
      auto x = queue.AllocTensor<int32_t>();
      DataCopy(x, tensor_of(input)[at], kTile);
      queue.EnQue<TPosition::GM, TPosition::VECIN>(x);
      x = queue.DeQue<TPosition::GM, TPosition::VECIN, int32_t>();
      DataCopy(x[kTile], x, kTile);
      queue.EnQue<TPosition::VECOUT, TPosition::GM>(x);
      x = queue.DeQue<TPosition::VECOUT, TPosition::GM, int32_t>();
      DataCopy(tensor_of(output)[at], x[kTile], kTile);
      queue.FreeTensor(x);
    }
  });
  EXPECT_EQ(output.download(), counting());
}

TEST(Queue, KeepsOrderTagsAndCounts) {
  run_ascendc([] {
    TPipe pipe;
    TBuf<> scratch;
    TQue<TPosition::VECIN, 2> queue;
    pipe.InitBuffer(scratch, 33);
    pipe.InitBuffer(queue, 2, 100);
    EXPECT_EQ(GetTPipePtr(), &pipe);
    EXPECT_EQ(scratch.Get<half>().GetSize(), 32U);
    EXPECT_EQ(scratch.GetWithOffset<float>(8, 32).GetPhyAddr(), 32U);
    for (const int tag : {7, 8}) {
      auto tensor = queue.AllocTensor<float>();
      tensor.SetUserTag(tag);
      EXPECT_TRUE(queue.VacantInQue());
      EXPECT_TRUE(queue.EnQue(tensor));
    }
    EXPECT_FALSE(queue.VacantInQue() || queue.HasIdleBuffer());
    EXPECT_EQ(pipe.FetchEventID(HardEvent::MTE2_V), 2);
    for (const unsigned index : {0, 1}) {
      auto tensor = queue.DeQue<float>();
      EXPECT_EQ(tensor.GetUserTag(), static_cast<int>(7 + index));
      EXPECT_EQ(tensor.GetPhyAddr(), 64 + 128 * index);
      queue.FreeTensor(tensor);
    }
    EXPECT_EQ(pipe.FetchEventID<HardEvent::V_MTE2>(), 2);
    queue.FreeAllEvent();
    EXPECT_EQ(pipe.AllocEventID<HardEvent::V_MTE2>(), 0);
    LocalTensor<uint8_t> rest;
    PopStackBuffer<uint8_t, TPosition::LCM>(rest);
    EXPECT_EQ(rest.GetPhyAddr(), 320U);
  });
}

TEST(Queue, EachKindOfCoreSkipsTheOthersFlags) {
  run_ascendc(device::kMixedBlock, 2, [] {
    TPipe pipe;
    TQue<TPosition::A2, 1> left;
    TQue<TPosition::VECIN, 0> in_place;
    pipe.InitBuffer(left, 1, 512);
    pipe.InitBuffer(in_place, 1, 512);
    if ASCEND_IS_AIC {
      EXPECT_EQ(pipe.FetchEventID(HardEvent::M_MTE1), 3);
    }
    LocalTensor<half> tensor;
    in_place.AllocTensor(tensor);
    in_place.EnQue(tensor);
    in_place.DeQue(tensor);
    in_place.FreeTensor(tensor);
    left.FreeTensor(left.AllocTensor<half>());
  });
}

TEST(Pool, SharesMemoryAndStartsAgainAfterReset) {
  run_ascendc([] {
    TPipe pipe;
    TBuf<> first;
    TBufPool<TPosition::VECCALC> one, other;
    pipe.InitBuffer(first, 64);
    pipe.InitBufPool(one, 1024);
    pipe.InitBufPool(other, 512, one);
    for (int round = 0; round < 300; ++round) {
      auto& pool = round % 2 == 0 ? one : other;
      TQue<TPosition::VECIN, 1> queue;
      pool.InitBuffer(queue, 2, 256);
      const auto tensor = queue.AllocTensor<float>();
      EXPECT_EQ(tensor.GetPhyAddr(), 64U);
      queue.FreeTensor(tensor);
      pool.Reset();
    }
    pipe.Reset();
    TQue<TPosition::VECIN, 1> placed;
    pipe.InitBuffer(placed, Std::make_tuple(4096, 64), Std::make_tuple(128, 32));
    EXPECT_EQ(placed.AllocTensor<float>().GetPhyAddr(), 4096U);
    EXPECT_EQ(placed.AllocTensor<float>().GetSize(), 8U);
  });
}

TEST(Pipe, SpillsToGlobalMemoryAndBack) {
  const DeviceArray<int32_t> area(512);
  run_ascendc([&] {
    TPipe pipe;
    LocalMemAllocator<> allocator;
    const auto from = allocator.Alloc<int32_t, kTile * kTiles>();
    const auto to = allocator.Alloc<TPosition::VECIN, int32_t>(kTile * kTiles);
    put(from, counting());
    pipe.InitSpmBuffer(tensor_of(area), 2048);
    pipe.WriteSpmBuffer(from, kTile * kTiles, 64);
    pipe.ReadSpmBuffer(to, kTile * kTiles, 64);
    EXPECT_EQ(get(to, counting().size()), counting());
  });
}

using InQueue = TQue<TPosition::VECIN, 1>;

std::vector<std::string> misuse(void (*body)(TPipe&, InQueue&)) {
  return texts_of(findings_of([body] {
    TPipe pipe;
    InQueue queue;
    pipe.InitBuffer(queue, 2, 64);
    body(pipe, queue);
  }));
}

TEST(QueueMisuse, IsNamedOnce) {
  const std::pair<const char*, void (*)(TPipe&, InQueue&)> cases[] = {
      {"error: FreeTensor is given a tensor that has already been freed",
       [](TPipe&, InQueue& queue) {
         const auto tensor = queue.AllocTensor<float>();
         queue.FreeTensor(tensor);
         queue.FreeTensor(tensor);
       }},
      {"error: FreeTensor is given a tensor that is still in a queue",
       [](TPipe&, InQueue& queue) {
         const auto tensor = queue.AllocTensor<float>();
         queue.EnQue(tensor);
         queue.FreeTensor(tensor);
       }},
      {"error: this tensor is still in its VECIN queue when its TPipe ends",
       [](TPipe&, InQueue& queue) { queue.EnQue(queue.AllocTensor<float>()); }},
      {"error: EnQue on a full VECIN queue, whose depth is 1",
       [](TPipe&, InQueue& queue) {
         queue.EnQue(queue.AllocTensor<float>());
         EXPECT_FALSE(queue.EnQue(queue.AllocTensor<float>()));
         queue.DeQue<float>();
         queue.DeQue<float>();
       }},
      {"error: InitBuffer brings the total to 196736 bytes, and UB has 196608",
       [](TPipe& pipe, InQueue& queue) { pipe.InitBuffer(queue, 2, 96 * 1024); }},
      {"error: a second TPipe", [](TPipe&, InQueue&) { const TPipe second; }},
      {"error: DataCopy writes 32 bytes past the end of a VECIN tensor of 64 bytes",
       [](TPipe&, InQueue& queue) {
         const LocalTensor<float> from(TPosition::VECCALC, 1024, 24);
         DataCopy(queue.AllocTensor<float>(), from, 24);
       }},
  };
  for (const auto& [text, body] : cases) EXPECT_THAT(misuse(body), ElementsAre(HasSubstr(text)));
}

TEST(QueueMisuse, StopsTheRunWhereItWouldHang) {
  const std::pair<const char*, void (*)(TPipe&, InQueue&)> cases[] = {
      {"DeQue on an empty VECIN queue", [](TPipe&, InQueue& queue) { queue.DeQue<float>(); }},
      {"AllocTensor finds no free buffer among the 2",
       [](TPipe&, InQueue& queue) {
         for (int tile = 0; tile < 3; ++tile) queue.AllocTensor<float>();
       }},
      {"AllocTensor comes before InitBuffer", [](TPipe&, InQueue&) { InQueue().AllocTensor<float>(); }},
      {"AllocTensor uses memory that has been taken back",
       [](TPipe& pipe, InQueue& queue) {
         pipe.Reset();
         queue.AllocTensor<float>();
       }},
      {"all 8 event ids from PIPE_V to PIPE_MTE2 are in use",
       [](TPipe& pipe, InQueue& queue) {
         pipe.InitBuffer(queue, 9, 32);
         for (int tile = 0; tile < 9; ++tile) queue.FreeTensor(queue.AllocTensor<float>());
       }},
  };
  for (const auto& entry : cases) expect_stop([&] { misuse(entry.second); }, entry.first);
}

}  // namespace
}  // namespace tilehost::testing
