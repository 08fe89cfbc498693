#define __NPU_ARCH__ 3101

#include "pto/fifo/variants.hpp"

namespace pto {
namespace {

TEST(FifoA5, CarriesEverySplitBetweenBuffers) {
  check_stream<DIR_C2V, TILE_NO_SPLIT, 1>();
  check_stream<DIR_C2V, TILE_UP_DOWN, 4>();
  check_stream<DIR_V2C, TILE_NO_SPLIT, 2>();
  check_stream<DIR_V2C, TILE_UP_DOWN, 3>();
  check_stream<DIR_BOTH, TILE_LEFT_RIGHT, 2>();
}

TEST(FifoA5, CarriesTilesThroughGlobalMemory) {
  check_stream<DIR_BOTH_GM, TILE_UP_DOWN, 2>();
  check_slot_views<DIR_C2V_GM>();
}

TEST(FifoA5, LeavesNoCreditForTheCoresNextBlock) { check_stream<DIR_C2V, TILE_UP_DOWN, 4>(kBlocks); }

TEST(FifoA5, DequantizesOnTheWay) { check_dequantizing_push(); }

TEST(FifoA5, AnOddSplitGivesTheFirstCoreMore) {
  check_odd_split<DIR_BOTH, TILE_UP_DOWN_ODD>();
  check_odd_split<DIR_BOTH, TILE_LEFT_RIGHT_ODD>();
  check_odd_split<DIR_BOTH_GM, TILE_LEFT_RIGHT_ODD>();
}

TEST(FifoA5, SplitsChannels) { check_channel_split(); }

TEST(FifoA5, QuantizesToFourBits) { check_4_bit_output(); }

TEST(FifoA5, CarriesControlSignals) {
  check_control_signals<TILE_NO_SPLIT>();
  check_control_signals<TILE_UP_DOWN>();
}

TEST(FifoA5, AManualPipeCarriesControlSignalsWithItsDefaultPacing) {
  run_mixed(kBlocks, [](void* /*ring*/) {
    TMPipe<0, FIFOType::CTRL_FIFO, 2, 1, Signal, Signal> pipe(0);
    exchange_signals(
        [&](Signal& tile, int serial) {
          pipe.prod.setTileId(serial, 0);
          TPUSH(tile, pipe);
        },
        [&](Signal& tile, int serial) {
          pipe.cons.setTileId(serial, 0);
          TPOP(tile, pipe);
          TFREE(pipe);
          return pipe.fifo.ctrlSignal;
        });
  });
}

TEST(FifoA5, ReadsADynamicAccumulatorAsAProductLeavesIt) {
  run_mixed(1, [](void* ring) {
    TPipe<0, DIR_C2V, kSlotBytes, 2, 2, true> pipe(ring, 0, 0);
    if (on_cube()) {
      put(placed<TileAcc<float, 16, kCols>>(0), window_of<float>(0, 16, kCols));
      auto acc = placed<TileAcc<float, kRows, kCols, DYNAMIC, DYNAMIC>>(0, 16, kCols);
      TPUSH(acc, pipe);
    } else if (get_subblockid() == 0) {
      Tile<TileType::Vec, float, 16, kCols> tile;
      TPOP(tile, pipe);
      EXPECT_TRUE(get(tile) == window_of<float>(0, 16, kCols));
    }
  });
}

// Two pushes side by side make one pop.
TEST(FifoA5, AManualPipeJoinsPiecesInGlobalMemory) {
  run_mixed(1, [](void* ring) {
    using Acc = TileAcc<float, kRows, kCols / 2>;
    using Vec = Tile<TileType::Vec, float, kRows / 2, kCols>;
    TMPipe<0, FIFOType::GM_FIFO, 2, 1, Acc, Vec> pipe(static_cast<float*>(ring), 0);
    pipe.prod.setTileId(1, 0);
    pipe.cons.setTileId(1, 0);
    if (on_cube()) {
      auto acc = placed<Acc>(0);
      pipe.prod.setAllocateStatus(false);
      for (const int piece : {0, 1}) {
        put(acc, window_of<float>(3, kRows, kCols / 2, 0, piece * kCols / 2));
        pipe.prod.setEntryOffset(piece * kSlotBytes / 2);
        pipe.prod.setRecordStatus(piece == 1);
        TPUSH(acc, pipe);
      }
      pipe.prod.allocate();
    } else {
      Vec tile;
      pipe.cons.setEntryOffset(static_cast<int>(get_subblockid()) * kSlotBytes / 4);
      TPOP(tile, pipe);
      EXPECT_TRUE(get(tile) == Part<TILE_UP_DOWN>::values(3));
    }
  });
}

}  // namespace
}  // namespace pto
