#include "pto/fifo/checks.hpp"

namespace pto {
namespace {

TEST(FifoA2A3, CarriesEverySplitBothWays) {
  check_stream<DIR_C2V, TILE_NO_SPLIT, 1>();
  check_stream<DIR_C2V, TILE_UP_DOWN, 4>();
  check_stream<DIR_V2C, TILE_NO_SPLIT, 2>();
  check_stream<DIR_V2C, TILE_UP_DOWN, 3>();
  check_stream<DIR_BOTH, TILE_LEFT_RIGHT, 2>();
}

TEST(FifoA2A3, LeavesNoCreditForTheCoresNextBlock) { check_stream<DIR_C2V, TILE_UP_DOWN, 4>(kBlocks); }

TEST(FifoA2A3, HandsOutSlotsAsTensors) { check_slot_views<DIR_C2V>(); }

TEST(FifoA2A3, DequantizesOnTheWay) { check_dequantizing_push(); }

template <TileSplitAxis Split>
void check_odd_split() {
  run_mixed(1, [](void* ring) {
    using Pipe = TPipe<0, DIR_C2V, kSlotBytes, 2>;
    Pipe pipe(ring, 0, 0);
    if (on_cube()) {
      auto acc = placed<TileAcc<float, kRows, kCols, 17, 33>>(0);
      put(acc, window_of<float>(0, kRows, kCols));
      TPUSH<Pipe, decltype(acc), Split>(pipe, acc);
      return;
    }
    const int part = static_cast<int>(get_subblockid());
    const bool by_rows = Split == TILE_UP_DOWN_ODD;
    VecTile<float, kRows, kCols> tile(by_rows ? 9 - part : 17, by_rows ? 33 : 17 - part);
    TPOP<Pipe, decltype(tile), Split>(pipe, tile);
    const auto actual = get(tile);
    const auto expected = window_of<float>(0, kRows, kCols, by_rows ? 9 * part : 0, by_rows ? 0 : 17 * part);
    for (unsigned row = 0; row < tile.GetValidRow(); ++row) {
      for (unsigned col = 0; col < tile.GetValidCol(); ++col)
        ASSERT_EQ(actual[row * kCols + col], expected[row * kCols + col]);
    }
  });
}

TEST(FifoA2A3, AnOddSplitGivesTheFirstCoreMore) {
  check_odd_split<TILE_UP_DOWN_ODD>();
  check_odd_split<TILE_LEFT_RIGHT_ODD>();
}

TEST(FifoA2A3, UnclaimedCreditsAreFreesLessWaits) {
  for (uint32_t slots = 1; slots <= 9; ++slots) {
    const detail::RingShape shape = {32, slots, 2, false};
    uint32_t credits = 0;
    for (uint32_t count = 0; count < 50; ++count) {
      ASSERT_EQ(shape.unclaimed_credits(count), credits) << slots << " slots, " << count << " tiles";
      credits += int{shape.frees_after(count)} - int{shape.waits_before(count)};
    }
  }
}

TEST(FifoA2A3, APopWithNoPushIsADeadlock) {
  const auto starve = [] {
    run_mixed(1, [](void* ring) {
      TPipe<0, DIR_C2V, kSlotBytes, 2> pipe(ring, 0, 0);
      if (!on_cube()) cube_to_vector<TILE_UP_DOWN>(pipe, 0);
    });
  };
  expect_stop(starve, "deadlock");
}

}  // namespace
}  // namespace pto
