#include "pto/fifo/variants.hpp"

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

TEST(FifoA2A3, AnOddSplitGivesTheFirstCoreMore) {
  check_odd_split<DIR_BOTH, TILE_UP_DOWN_ODD>();
  check_odd_split<DIR_BOTH, TILE_LEFT_RIGHT_ODD>();
}

TEST(FifoA2A3, WarnsOfAnOddSplitThatTheDeviceLibraryLacks) {
  const DeviceArray<char> ring(kSlotBytes);
  const Findings findings;
  launch(detail::kArch, tilehost::device::kMixedBlock, 1, [&] {
    using Pipe = TPipe<0, DIR_V2C, kSlotBytes, 1>;
    using Half = GlobalTensor<float, Shape<1, 1, 1, 3, 8>, Stride<1, 1, 1, 8, 1>>;
    Pipe pipe(ring.data(), 0, 0);
    Half slot;
    if (on_cube()) {
      TPOP<Pipe, Half, TILE_UP_DOWN_ODD>(pipe, slot);
      TFREE<Pipe, Half, TILE_UP_DOWN_ODD>(pipe, slot);
    } else {
      TALLOC<Pipe, Half, TILE_UP_DOWN_ODD>(pipe, slot);
      EXPECT_EQ(reinterpret_cast<char*>(slot.data()), ring.data() + get_subblockid() * 3 * 32);
      TPUSH<Pipe, Half, TILE_UP_DOWN_ODD>(pipe, slot);
    }
  });
  EXPECT_TRUE(findings.errors().empty());
  ASSERT_FALSE(findings.all().empty());
  EXPECT_NE(findings.all()[0].text.find("does not carry out an odd split"), std::string::npos);
}

TEST(FifoA2A3, SplitsChannels) { check_channel_split(); }

TEST(FifoA2A3, QuantizesToFourBits) { check_4_bit_output(); }

TEST(FifoA2A3, CarriesControlSignals) { check_control_signals<TILE_NO_SPLIT>(); }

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
