// Odd splits, narrow fractals, 4-bit output and control signals, for the chip that the including file is compiled for.
#pragma once

#include <algorithm>
#include <cmath>

#include "pto/fifo/checks.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

// This vector core's part of a 17 by 37 matrix.
template <TileSplitAxis Split>
struct OddPart {
  static constexpr int kWholeRows = 17;
  static constexpr int kWholeCols = 37;
  static constexpr bool kByRows = Split == TILE_UP_DOWN_ODD;
  static constexpr int kHeight = kByRows ? kRows / 2 : kRows;
  static constexpr int kWidth = kByRows ? kCols : kCols / 2;

  int part = static_cast<int>(get_subblockid());
  int rows = kByRows ? 9 - part : kWholeRows;
  int cols = kByRows ? kWholeCols : 19 - part;

  std::vector<float> values(int serial) const {
    return window_of<float>(serial, kHeight, kWidth, kByRows ? 9 * part : 0, kByRows ? 0 : 19 * part);
  }
};

template <typename Tile>
void expect_valid(const Tile& tile, const std::vector<float>& expected) {
  const auto actual = get(tile);
  for (unsigned row = 0; row < tile.GetValidRow(); ++row) {
    for (unsigned col = 0; col < tile.GetValidCol(); ++col)
      ASSERT_EQ(actual[row * Tile::Cols + col], expected[row * Tile::Cols + col]) << row << ", " << col;
  }
}

template <Direction Dir, TileSplitAxis Split>
void check_odd_split() {
  using Odd = OddPart<Split>;
  run_mixed(1, [](void* ring) {
    using Pipe = TPipe<0, Dir, kSlotBytes, 2>;
    constexpr bool kPlain = Pipe::kThroughGlobal;
    Pipe pipe(ring, 0, 0);
    for (int serial = 0; serial < 3; ++serial) {
      if (on_cube()) {
        auto acc = placed<TileAcc<float, kRows, kCols, Odd::kWholeRows, Odd::kWholeCols>>(0);
        put(acc, window_of<float>(serial, kRows, kCols));
        TPUSH<Pipe, decltype(acc), Split>(pipe, acc);
        Tile<TileType::Mat, float, kRows, kCols, BLayout::ColMajor, Odd::kWholeRows, Odd::kWholeCols, SLayout::RowMajor>
            joined;
        TPOP<Pipe, decltype(joined), Split>(pipe, joined);
        expect_valid(joined, window_of<float>(serial + 9, kRows, kCols));
      } else {
        const Odd odd;
        VecTile<float, Odd::kHeight, Odd::kWidth> popped(odd.rows, odd.cols);
        TPOP<Pipe, decltype(popped), Split>(pipe, popped);
        expect_valid(popped, odd.values(serial));
        auto pushed =
            placed<Tile<TileType::Vec, float, Odd::kHeight, Odd::kWidth, kPlain ? BLayout::RowMajor : BLayout::ColMajor,
                        DYNAMIC, DYNAMIC, kPlain ? SLayout::NoneBox : SLayout::RowMajor>>(0x20000, odd.rows, odd.cols);
        put(pushed, odd.values(serial + 9));
        TPUSH<Pipe, decltype(pushed), Split>(pipe, pushed);
      }
      TFREE<Pipe, Split>(pipe);
    }
  });
}

// Pushes sums with `Params`, and hands `inspect` the elements that arrive, in storage order.
template <typename Sum, typename Params, typename Popped, typename Inspect>
void check_delivery(const Inspect& inspect) {
  run_mixed(1, [&](void* ring) {
    using Pipe = TPipe<0, DIR_C2V, kSlotBytes, 2, 2, true>;
    Pipe pipe(ring, 0, 0);
    if (on_cube()) {
      auto acc = placed<TileAcc<Sum, kRows, 2 * kCols, kRows / 2>>(0);
      auto scales = placed<Tile<TileType::Scaling, uint64_t, 1, 2 * kCols>>(0);
      std::vector<uint64_t> packed(std::size_t{2} * kCols);
      for (int col = 0; col < 2 * kCols; ++col) packed[col] = detail::bits_of(col % 3 == 0 ? 0.25F : 0.125F);
      put(scales, packed);
      put(acc, window_of<Sum>(0, kRows, 2 * kCols));
      SET_QUANT_VECTOR(scales);
      SET_QUANT_SCALAR<int4b_t>(0.125F);
      TPUSH<Pipe, decltype(acc), Params>(pipe, acc);
    } else if (!Part<TILE_NO_SPLIT>::is_idle()) {
      Popped tile;
      TPOP(tile, pipe);
      inspect(get(tile));
    }
  });
}

// A slot in global memory holds the valid rows of each fractal, and one in a buffer holds them all.
constexpr int kFractalPitch = detail::kIsA5 ? kRows : kRows / 2;

inline void check_channel_split() {
  using Params = FixpipeParams<LayoutMode_t::NZ2NZ, NoQuant, ReluPreMode::NormalRelu, STPhase::Unspecified, 0,
                               AtomicType::AtomicNone, NOCLIP_RELU, true>;
  check_delivery<float, Params, Tile<TileType::Vec, float, kFractalPitch, 2 * kCols>>(
      [](const std::vector<float>& got) {
        for (int row = 0; row < kRows / 2; ++row) {
          for (int col = 0; col < 2 * kCols; ++col)
            ASSERT_EQ(got[(col / 8 * kFractalPitch + row) * 8 + col % 8], std::max(col - 7 * row, 0))
                << row << ", " << col;
        }
      });
}

template <typename Sum, LayoutMode_t Order, QuantMode_t Mode>
void check_nibbles() {
  constexpr bool kFractals = Order == LayoutMode_t::NZ2NZ;
  using Popped = Tile<TileType::Vec, int4b_t, kFractals ? kFractalPitch : kRows / 2, 2 * kCols>;
  check_delivery<Sum, FixpipeParams<Order, Mode>, Popped>([](const std::vector<int4b_t>& got) {
    for (int row = 0; row < kRows / 2; ++row) {
      for (int col = 0; col < 2 * kCols; ++col) {
        const double scale = Mode == VREQ4 && col % 3 == 0 ? 0.25 : 0.125;
        const int expected = std::clamp(static_cast<int>(std::nearbyint((col - 7 * row) * scale)), -8, 7);
        const int at = kFractals ? (col / 64 * kFractalPitch + row) * 64 + col % 64 : row * 2 * kCols + col;
        ASSERT_EQ(detail::bits_of(got[at / 2]) >> at % 2 * 4 & 15, expected & 15) << row << ", " << col;
      }
    }
  });
}

inline void check_4_bit_output() {
  check_nibbles<int32_t, LayoutMode_t::NZ2ND, REQ4>();
  check_nibbles<int32_t, LayoutMode_t::NZ2NZ, VREQ4>();
  check_nibbles<float, LayoutMode_t::NZ2NZ, QF322S4_PRE>();
}

using Signal = Tile<TileType::Vec, int32_t, 1, 8>;

// `push` and `pop` go through the queue; `pop` returns the signal.
template <typename Push, typename Pop>
void exchange_signals(const Push& push, const Pop& pop) {
  auto tile = placed<Signal>(64);
  for (int serial = 0; serial < kTiles; ++serial) {
    const int word = static_cast<int>(serial * serial + get_block_idx()) % 3;
    if (on_cube()) {
      EXPECT_EQ(pop(tile, serial), word == 1) << "signal " << serial;
    } else {
      tile.SetValue(0, get_subblockid() == 0 ? word : 1 - word);
      push(tile, serial);
    }
  }
}

template <TileSplitAxis Split>
void check_control_signals() {
  run_mixed(kBlocks, [](void* /*ring*/) {
    using Pipe = TPipe<4, DIR_V2C_CTRL, 4, 2>;
    if (!on_cube() && Part<Split>::is_idle()) return;
    Pipe pipe(nullptr, 0, 16);
    exchange_signals([&](Signal& tile, int /*serial*/) { TPUSH_IMPL<Pipe, Signal, Split>(pipe, tile); },
                     [&](Signal& tile, int /*serial*/) {
                       TPOP_IMPL<Pipe, Signal, Split>(pipe, tile);
                       TFREE(pipe);
                       return pipe.fifo.ctrlSignal;
                     });
  });
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
