#include "pto/move/unfold_repeats.hpp"

namespace tilehost::testing {
namespace {

template <TileType Where, Layout Order, int... Extents>
using Conv = ConvTile<Where, Word, 0, Order, ConvTileShape<Extents...>>;

TEST(ConvTile, LoadsAWindowOfAFeatureMap) {
  const auto values = random_bits<Word>(4096, 1);
  const DeviceArray<Word> in(values);
  run_pto([&] {
    auto flat = conv_at<Conv<kMat, Layout::NC1HWC0, 1, 2, 3, 4, 16>>(0);
    auto deep = conv_at<Conv<kMat, Layout::NDC1HWC0, 1, 2, 1, 3, 4, 16>>(1024);
    Tensor<Word, Layout::NC1HWC0> from(in.data(), {1, 2, 3, 4, 16}, {0, 1600, 160, 16, 1});
    Tensor<Word, Layout::NDC1HWC0> layers(in.data(), {1, 2, 1, 3, 4}, {0, 1600, 0, 160, 16});
    TLOAD(flat, from);
    TLOAD(deep, layers);
    const auto window = [&](int line, int at) { return values[line / 3 * 1600 + line % 3 * 160 + at]; };
    expect_tile(storage_of<Word, 6, 64>(flat), window);
    expect_tile(storage_of<Word, 6, 64>(deep), window);
    TEXPANDS(deep, 9);
    expect_tile(storage_of<Word, 6, 64>(deep), [](int /*line*/, int /*at*/) { return 9; });
  });
}

TEST(ConvTile, TransposesChannelsIntoBlocksAndBack) {
  run_pto([] {
    auto plain = conv_at<Conv<kVec, Layout::GNCHW, 2, 3, 32, 2, 8>>(0);
    auto blocked = conv_at<Conv<kVec, Layout::GNC1HWC0, 2, 3, 2, 2, 8, 16>>(8192);
    auto back = conv_at<Conv<kVec, Layout::GNCHW, 2, 3, 32, 2, 8>>(16384);
    auto scratch = placed<Nd<kVec, Word, 16, 16>>(32768, 16, 16);
    const auto values = scramble(storage_of<Word, 192, 16>(plain));
    TTRANS(blocked, plain, scratch);
    expect_tile(storage_of<Word, 192, 16>(blocked),
                [&](int pixel, int lane) { return values(pixel / 16 * 16 + lane, pixel % 16); });
    TTRANS(back, blocked, scratch);
    expect_tile(storage_of<Word, 192, 16>(back), values);
  });
}

TEST(ConvTile, TransposesFiltersWhoseGroupsArePadded) {
  run_pto([] {
    auto from = conv_at<Conv<kVec, Layout::GNC1HWC0, 2, 3, 1, 1, 5, 16>>(0);
    auto to = conv_at<Conv<kVec, Layout::FRACTAL_Z, 10, 2, 2, 16>>(8192);
    auto scratch = placed<Nd<kVec, Word, 16, 16>>(32768, 16, 16);
    const auto values = scramble(storage_of<Word, 40, 16>(from)), old = scramble(storage_of<Word, 40, 16>(to));
    TTRANS(to, from, scratch);
    expect_tile(storage_of<Word, 40, 16>(to), [&](int run, int lane) {
      const int filter = run % 4;
      return filter < 3 ? values(run / 20 * 20 + filter * 5 + run / 4 % 5, lane) : old(run, lane);
    });
  });
}

TEST(ConvTile, TransposesAVolumeDepthFirstAndZeroesSpareChannels) {
  run_pto([] {
    auto from = conv_at<Conv<kVec, Layout::NCDHW, 16, 19, 2, 1, 8>>(0);
    auto to = conv_at<Conv<kVec, Layout::FRACTAL_Z_3D, 32, 1, 16, 16>>(16384);
    auto scratch = placed<Nd<kVec, Word, 16, 16>>(65536, 16, 16);
    const auto values = scramble(storage_of<Word, 16 * 19, 16>(from));
    TTRANS(to, from, scratch);
    expect_tile(storage_of<Word, 512, 16>(to), [&](int run, int lane) {
      const int channel = run / 128 % 2 * 16 + lane;
      return channel < 19 ? values(run % 16 * 19 + channel, run / 256 * 8 + run / 16 % 8) : 0;
    });
  });
}

TEST(ConvTile, FeedsAFilterAsTheRightMatrix) {
  run_pto([] {
    auto filter = conv_at<Conv<kMat, Layout::FRACTAL_Z, 1, 2, 2, 48, 16>>(0);
    auto right = placed<TileRight<Word, 64, 64, 32, 32>>(0);
    const auto values = scramble(storage_of<Word, 4 * 48, 16>(filter));
    TEXTRACT(right, filter, 16, 16);
    expect_tile(placed<TileRight<Word, 32, 32>>(0),
                [&](int k, int n) { return values((1 + k / 16) * 48 + 16 + n, k % 16); });
  });
}

using Features = Conv<kMat, Layout::NC1HWC0, 1, 3, 9, 11, 16>;

Features features(int stride, int dilation) {
  auto tile = conv_at<Features>(0);
  const Byte pads[] = {2, 1, 1, 3};
  tile.SetFmapH(9);
  tile.SetFmapW(11);
  tile.SetPadListArray(pads);
  tile.SetFilterH(2);
  tile.SetFilterW(3);
  tile.SetStrideW(stride);
  tile.SetDilationH(dilation);
  tile.SetChannelSize(48);
  tile.SetPadValue(77);
  return tile;
}

template <typename Left, SetFmatrixMode Mode>
void check_unfolding(int stride, int dilation) {
  run_pto([=] {
    auto from = features(stride, dilation);
    auto to = placed<Left>(0);
    const auto values = scramble(storage_of<Word, 3 * 99, 16>(from));
    SETFMATRIX<Features, Mode>(from);
    SET_IMG2COL_PADDING<Features, Mode>(from);
    SET_IMG2COL_RPT<Features, Mode>(from);
    TIMG2COL<Left, Features, Mode>(to, from, 5, 112);
    const int across = (11 + 3 - 3) / stride + 1;
    expect_tile(to, [&](int m, int k) {
      const int tap = (112 + k) / 16;
      const int y = (5 + m) / across + tap / 3 % 2 * dilation - 1;
      const int x = (5 + m) % across * stride + tap % 3 - 2;
      if (tap >= 18) return Word{0};
      return y >= 0 && y < 9 && x >= 0 && x < 11 ? values(tap / 6 * 99 + y * 11 + x, k % 16) : Word{77};
    });
  });
}

TEST(Img2col, UnfoldsWithPaddingStrideAndDilation) {
  using ByStrips = Tile<TileType::Left, Word, 48, 192, BLayout::ColMajor, 48, 192, SLayout::RowMajor>;
  for (const auto& [stride, dilation] : {std::pair{1, 1}, {2, 3}}) {
    check_unfolding<TileLeft<Word, 48, 192>, SetFmatrixMode::FMATRIX_A_MANUAL>(stride, dilation);
    check_unfolding<ByStrips, SetFmatrixMode::FMATRIX_B_AUTO>(stride, dilation);
  }
}

TEST(Img2col, RepeatsAndTransposes) {
  check_repeats_and_transposes<Word>();
  check_repeats_and_transposes<float>();
  expect_stop(check_repeated_unfolding<Byte, true, true>, "a transpose needs elements of 2 or 4 bytes");
}

TEST(Img2col, StopsWithoutAUsableWindow) {
  const auto unfold = [](bool overwritten, int dilation) {
    launch(pto::kArch, [=] {
      auto from = features(1, dilation);
      auto to = placed<TileLeft<Word, 16, 16>>(0);
      auto other = placed<Nz<kMat, Word, 16, 16>>(32768, 16, 16);
      SETFMATRIX(from);
      if (overwritten) TMOV(to, other);
      TIMG2COL(to, from);
    });
  };
  expect_stop([&] { unfold(true, 1); }, "needs a SETFMATRIX");
  expect_stop([&] { unfold(false, 20); }, "does not fit a feature map of height 9");
}

}  // namespace
}  // namespace tilehost::testing
