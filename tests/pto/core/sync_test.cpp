#include <gmock/gmock.h>

#include <pto/pto-inst.hpp>

#include "pto/support.hpp"

using namespace pto;
using namespace tilehost::testing;
using ::testing::Each;
using ::testing::HasSubstr;

namespace {

using Row = Tile<TileType::Vec, int32_t, 1, 16>;
using Line = GlobalTensor<int32_t, Shape<1, 1, 1, 1, 16>, Stride<1, 1, 1, 16, 1>>;

std::vector<std::string> errors_of_copy(bool with_event) {
  const DeviceArray<int32_t> from(std::vector<int32_t>(16, 5)), to(16);
  const Findings findings;
  launch(detail::kArch, [&] {
    auto tile = placed<Row>(0);
    Line in(from.data()), out(to.data());
    if (with_event) {
      Event<Op::TLOAD, Op::TSTORE_VEC> loaded = TLOAD(tile, in);
      TSTORE(out, tile, loaded);
    } else {
      TLOAD(tile, in);
      TSTORE(out, tile);
    }
  });
  EXPECT_THAT(to.download(), Each(5));
  return findings.errors();
}

TEST(Event, OrdersTheInstructionsThatItJoins) {
  EXPECT_EQ(errors_of_copy(true).size(), 0U);
  EXPECT_EQ(errors_of_copy(false).size(), 1U);
}

TEST(Event, IdsRotateForEachPairOfPipes) {
  run_pto([] {
    for (int i = 0; i < 10; ++i) EXPECT_EQ((Event<Op::TLOAD, Op::TADD>().token), i % 8);
    EXPECT_EQ((Event<Op::TADD, Op::TLOAD>().token), 0);
  });
}

TEST(Event, CrossesFromTheCubeToBothVectorCores) {
  const DeviceArray<float> sums(256);
  const Findings findings;
  launch(detail::kArch, tilehost::device::kMixedBlock, 1, [&] {
    Event<Op::TMOV_A2V, Op::TADD, false> stored;
    GlobalTensor<float, TileShape2D<float, 16, 16>, BaseShape2D<float, 16, 16>> memory(sums.data());
    if (tilehost::device::Core::current().kind() == tilehost::device::CoreKind::kCube) {
      auto acc = placed<TileAcc<float, 16, 16>>(0);
      put(acc, std::vector<float>(256, 3));
      TSTORE(memory, acc);
      stored.Record<4>();
    } else {
      auto tile = placed<Tile<TileType::Vec, float, 16, 16>>(0);
      stored.Wait<4>();
      TLOAD(tile, memory);
      EXPECT_THAT(get(tile), Each(3));
    }
  });
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

// Each core writes a line, and reads its neighbour's after the barrier.
template <typename Barrier>
void check_barrier(tilehost::device::BlockShape shape, int blocks, int participants, const Barrier& barrier) {
  const DeviceArray<int32_t> lines(std::size_t{16} * participants);
  const Findings findings;
  launch(detail::kArch, shape, blocks, [&] {
    const int core = tilehost::device::Core::current().index();
    if (core >= participants) return;
    st_dev(core + 100, lines.data() + 16L * core, 0);
    barrier();
    const int next = (core + 1) % participants;
    EXPECT_EQ(ld_dev(lines.data() + 16L * next, 0), next + 100);
  });
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

TEST(Syncall, JoinsEachKindOfCore) {
  check_barrier(tilehost::device::kVectorBlock, 48, 48, [] { SYNCALL(); });
  check_barrier(tilehost::device::kMixedBlock, 5, 5, [] { SYNCALL<SyncCoreType::AICOnly>(); });
  check_barrier(tilehost::device::kMixedBlock, 24, 72, [] { SYNCALL<SyncCoreType::Mix>(); });
}

TEST(Syncall, TheSoftFormJoinsSomeCoresAndCountsArrivals) {
  const DeviceArray<int32_t> workspace(std::vector<int32_t>(16));
  check_barrier(tilehost::device::kVectorBlock, 8, 5, [&] {
    Line counter(workspace.data());
    SYNCALL<SyncAllMode::Soft>(counter, 5);
    SYNCALL<SyncAllMode::Soft>(counter, 5);
  });
  EXPECT_EQ(workspace.download()[0], 10);
}

TEST(Syncall, MoreBlocksThanCoresIsADeadlock) {
  expect_stop([] { launch(detail::kArch, tilehost::device::kVectorBlock, 49, [] { SYNCALL(); }); },
              "all 49 blocks running at once");
}

TEST(Prefetch, AcceptsOnlyADenseTensorWithAWorkspace) {
  const DeviceArray<uint8_t> memory(64);
  const Findings findings;
  launch(detail::kArch, [&] {
    GlobalTensor<uint8_t, Shape<1, 1, 1, 2, 16>, Stride<1, 1, 1, DYNAMIC, 1>> dense(memory.data(), {}, 16),
        gappy(memory.data(), {}, 32);
    PrefetchAsyncContext context(memory.data()), bare(nullptr);
    EXPECT_TRUE(TPREFETCH_ASYNC(dense, context).Wait(context.GetSession()));
    EXPECT_FALSE(TPREFETCH_ASYNC(gappy, context).valid());
    EXPECT_FALSE(TPREFETCH_ASYNC(dense, bare).valid());
  });
  EXPECT_THAT(findings.errors(), ::testing::ElementsAre(HasSubstr("no gaps"), HasSubstr("workspace")));
}

TEST(Print, MarksTheEndOfTheValidRegion) {
  ::testing::internal::CaptureStdout();
  run_pto([] {
    auto tile = placed<VecTile<float, 2, 8>>(0, 1, 2);
    put(tile, std::vector<float>(16, -1.5F));
    TPRINT<PrintFormat::Width8_Precision2>(tile);
  });
  const std::string text = ::testing::internal::GetCapturedStdout();
  EXPECT_THAT(text, HasSubstr("f32 tile [2, 8], valid [1, 2]\n    -1.50    -1.50 |    -1.50"));
  EXPECT_THAT(text, HasSubstr("\n--\n"));
}

}  // namespace
