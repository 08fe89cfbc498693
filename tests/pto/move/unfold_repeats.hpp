// TIMG2COL with repeats and a transpose, for the chip that the including file is compiled for.
#pragma once

#include "pto/move/matrices.hpp"

namespace tilehost::testing {
namespace {

// Three repeats of a window of 32 rows by one channel block, from a 1 by 2 filter on a 12 by 13 map.
template <typename T, bool AlongK, bool Transpose>
void check_repeated_unfolding() {
  static constexpr int kBlock = 32 / sizeof(T);
  static constexpr int kM = AlongK ? 32 : 96;
  static constexpr int kK = AlongK ? 3 * kBlock : kBlock;
  run_pto([] {
    using Map = ConvTile<kMat, T, 0, Layout::NC1HWC0, ConvTileShape<1, 3, 12, 13, kBlock>>;
    auto from = conv_at<Map>(0);
    const auto values = scramble(storage_of<T, 3 * 156, kBlock>(from));
    from.SetFmapH(12);
    from.SetFmapW(13);
    from.SetFilterW(2);
    from.SetChannelSize(3 * kBlock);
    from.SetTranspose(Transpose);
    from.SetRepeatMode(AlongK);
    from.SetRepeatStride(AlongK ? 2 : 3);
    from.SetRepeatTime(3);
    auto to = placed<TileLeft<T, 32, kBlock>>(0);
    TIMG2COL<decltype(to), Map, SetFmatrixMode::FMATRIX_A_AUTO>(to, from, 7, kBlock);

    const auto whole = placed<TileLeft<T, Transpose ? (kK + 15) / 16 * 16 : kM, Transpose ? kM : kK>>(0);
    const auto got = get(whole);
    for (int m = 0; m < kM; ++m) {
      for (int k = 0; k < kK; ++k) {
        const int stop = 7 + m / 32 * 48 + m % 32;
        const int tap = 1 + k / kBlock * 2;
        const T expected = values(tap / 2 * 156 + stop / 12 * 13 + stop % 12 + tap % 2, k % kBlock);
        ASSERT_EQ(pto::bits_of(got[Transpose ? k * kM + m : m * kK + k]), pto::bits_of(expected)) << m << ", " << k;
      }
    }
  });
}

template <typename T>
void check_repeats_and_transposes() {
  check_repeated_unfolding<T, false, false>();
  check_repeated_unfolding<T, true, false>();
  check_repeated_unfolding<T, false, true>();
  check_repeated_unfolding<T, true, true>();
}

}  // namespace
}  // namespace tilehost::testing
