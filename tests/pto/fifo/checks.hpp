// Streams of tiles through a queue, for the chip that the including file is compiled for.
#pragma once

#include <pto/pto-inst.hpp>

#include "pto/support.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

using namespace tilehost::testing;

// More tiles than any ring here has slots, and more blocks than the chip has cores.
constexpr int kTiles = 7;
constexpr int kBlocks = 40;
constexpr int kRows = 32;
constexpr int kCols = 64;
constexpr int kSlotBytes = kRows * kCols * 4;

inline bool on_cube() { return tilehost::device::Core::current().kind() == tilehost::device::CoreKind::kCube; }

// Runs `kernel(ring)` on mixed blocks, each with global memory for two rings of four slots.
template <typename Kernel>
void run_mixed(int blocks, const Kernel& kernel) {
  const DeviceArray<char> rings(std::size_t{8} * kSlotBytes * blocks);
  const Findings findings;
  launch(detail::kArch, tilehost::device::kMixedBlock, blocks,
         [&] { kernel(rings.data() + get_block_idx() * 8 * kSlotBytes); });
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

// A window on the matrix that is number `serial` in the stream.
template <typename T>
std::vector<T> window_of(int serial, int rows, int cols, int top = 0, int left = 0) {
  std::vector<T> values(rows * cols);
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col)
      values[row * cols + col] = static_cast<T>(serial * 100 - (top + row) * 7 + left + col);
  }
  return values;
}

template <TileSplitAxis Split>
struct Part {
  static constexpr int kHeight = Split == TILE_UP_DOWN ? kRows / 2 : kRows;
  static constexpr int kWidth = Split == TILE_LEFT_RIGHT ? kCols / 2 : kCols;

  static bool is_idle() { return detail::kIsA5 && Split == TILE_NO_SPLIT && get_subblockid() == 1; }
  static std::vector<float> values(int serial) {
    const int part = static_cast<int>(get_subblockid());
    return window_of<float>(serial, kHeight, kWidth, part * (kRows - kHeight), part * (kCols - kWidth));
  }
};

template <TileSplitAxis Split, typename Pipe>
void cube_to_vector(Pipe& pipe, int serial) {
  if (on_cube()) {
    auto acc = placed<TileAcc<float, kRows, kCols>>(0);
    put(acc, window_of<float>(serial, kRows, kCols));
    TPUSH<Pipe, decltype(acc), Split>(pipe, acc);
  } else if (!Part<Split>::is_idle()) {
    Tile<TileType::Vec, float, Part<Split>::kHeight, Part<Split>::kWidth> tile;
    TPOP<Pipe, decltype(tile), Split>(pipe, tile);
    EXPECT_TRUE(get(tile) == Part<Split>::values(serial)) << "tile " << serial;
    TFREE<Pipe, Split>(pipe);
  }
}

template <TileSplitAxis Split, typename Pipe>
void vector_to_cube(Pipe& pipe, int serial) {
  if (on_cube()) {
    Tile<TileType::Mat, float, kRows, kCols, BLayout::ColMajor, kRows, kCols, SLayout::RowMajor> tile;
    TPOP<Pipe, decltype(tile), Split>(pipe, tile);
    EXPECT_TRUE(get(tile) == window_of<float>(serial, kRows, kCols)) << "tile " << serial;
    TFREE<Pipe, Split>(pipe);
  } else if (!Part<Split>::is_idle()) {
    // A direct push keeps the tile's layout.
    constexpr bool kPlain = Pipe::kThroughGlobal;
    constexpr int kHeight = Part<Split>::kHeight, kWidth = Part<Split>::kWidth;
    auto tile = placed<Tile<TileType::Vec, float, kHeight, kWidth, kPlain ? BLayout::RowMajor : BLayout::ColMajor,
                            kHeight, kWidth, kPlain ? SLayout::NoneBox : SLayout::RowMajor>>(0x20000);
    put(tile, Part<Split>::values(serial));
    TPUSH<Pipe, decltype(tile), Split>(pipe, tile);
  }
}

template <Direction Dir, TileSplitAxis Split, int Slots>
void check_stream(int blocks = 1) {
  run_mixed(blocks, [](void* ring) {
    using Pipe = TPipe<2, Dir, kSlotBytes, Slots, 2, Split == TILE_NO_SPLIT>;
    Pipe pipe(ring, 0x100, 0x200);
    for (int serial = 0; serial < kTiles; ++serial) {
      if constexpr (!Pipe::is_v2c) cube_to_vector<Split>(pipe, serial);
      if constexpr (!Pipe::is_c2v) vector_to_cube<Split>(pipe, serial);
    }
  });
}

template <Direction Dir>
void check_slot_views() {
  run_mixed(1, [](void* ring) {
    using Pipe = TPipe<0, Dir, kSlotBytes, 2>;
    using Whole = GlobalTensor<float, Shape<1, 1, 1, kRows, kCols>, Stride<1, 1, 1, kCols, 1>>;
    using Half = GlobalTensor<float, Shape<1, 1, 1, kRows / 2, kCols>, Stride<1, 1, 1, kCols, 1>>;
    Pipe pipe(ring, 0, 0);
    for (int serial = 0; serial < kTiles; ++serial) {
      if (on_cube()) {
        auto acc = placed<TileAcc<float, kRows, kCols>>(0);
        put(acc, window_of<float>(serial, kRows, kCols));
        Whole slot;
        TALLOC<Pipe, Whole, TILE_UP_DOWN>(pipe, slot);
        TSTORE(slot, acc);
        TPUSH<Pipe, Whole, TILE_UP_DOWN>(pipe, slot);
      } else {
        auto tile = placed<Tile<TileType::Vec, float, kRows / 2, kCols>>(0);
        Half slot;
        TPOP<Pipe, Half, TILE_UP_DOWN>(pipe, slot);
        TLOAD(tile, slot);
        TFREE<Pipe, Half, TILE_UP_DOWN>(pipe, slot);
        EXPECT_TRUE(get(tile) == Part<TILE_UP_DOWN>::values(serial)) << "tile " << serial;
      }
    }
  });
}

inline void check_dequantizing_push() {
  run_mixed(1, [](void* ring) {
    using Pipe = TPipe<0, DIR_C2V, kSlotBytes, 2, 2, true>;
    Pipe pipe(ring, 0, 0);
    if (on_cube()) {
      auto acc = placed<TileAcc<int32_t, kRows, kCols>>(0);
      auto scales = placed<Tile<TileType::Scaling, uint64_t, 1, kCols>>(0);
      put(acc, window_of<int32_t>(1, kRows, kCols));
      // The parameters are read by the push, not by SET_QUANT_VECTOR.
      SET_QUANT_VECTOR(scales);
      std::vector<uint64_t> packed(kCols);
      for (int col = 0; col < kCols; ++col) packed[col] = detail::bits_of(static_cast<float>(1 + col % 4));
      put(scales, packed);
      TPUSH<Pipe, decltype(acc), FixpipeParams<LayoutMode_t::NZ2ND, VDEQF16, ReluPreMode::NormalRelu>>(pipe, acc);
    } else if (!Part<TILE_NO_SPLIT>::is_idle()) {
      Tile<TileType::Vec, half, kRows, kCols> tile;
      TPOP(tile, pipe);
      std::vector<half> expected;
      for (const int sum : window_of<int>(1, kRows, kCols))
        expected.push_back(static_cast<half>(std::max(sum, 0) * (1 + expected.size() % 4)));
      EXPECT_EQ(bit_patterns(get(tile)), bit_patterns(expected));
    }
  });
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
