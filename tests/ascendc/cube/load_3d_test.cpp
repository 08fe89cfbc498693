#include "ascendc/cube/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using enum TPosition;

const Bytes kSource = noise(32 << 10, 4);
const Bytes kBackground = noise(32 << 10, 5);
constexpr std::uint32_t kPad = 0x89abcdef;

// The element types differ only in their width, so the tests' own copy of the parameters has no type.
struct Load {
  LoadData3DParamsV2<std::uint32_t> params;
  LoadDataRepeatParam repeat;
  TPosition to = A2;
  int boundary = 0;
};

// Writes element (row, col) of the unfolded matrix at `index`.
void unfold_element(Bytes& to, int index, const Load& load, int bits, int row, int col) {
  const auto& p = load.params;
  const int c0 = 256 / bits;
  const int taps = p.filterH * p.filterW;
  const int out_h = (p.l1H + p.padList[2] + p.padList[3] - p.dilationFilterH * (p.filterH - 1) - 1) / p.strideH + 1;
  const int out_w = (p.l1W + p.padList[0] + p.padList[1] - p.dilationFilterW * (p.filterW - 1) - 1) / p.strideW + 1;
  if (col >= taps * p.channelSize) return move_element(to, index, Bytes(4), 0, bits);
  if (row >= out_h * out_w) return move_element(to, index, Bytes(4), 0, bits);
  const int plane = col / (taps * c0);
  const int width = std::min(c0, p.channelSize - plane * c0);
  const int tap = col % (taps * c0) / width;
  const int y = row / out_w * p.strideH + tap / p.filterW * p.dilationFilterH - p.padList[2];
  const int x = row % out_w * p.strideW + tap % p.filterW * p.dilationFilterW - p.padList[0];
  if (y < 0 || y >= p.l1H || x < 0 || x >= p.l1W) return move_element(to, index, {0xef, 0xcd, 0xab, 0x89}, 0, bits);
  const int source = plane * p.l1H * p.l1W * c0 + (y * p.l1W + x) * width + col % width;
  move_element(to, index, kSource, load.boundary == 0 ? source : source % (load.boundary * 8 / bits), bits);
}

Bytes expected_load(const Load& load, int bits) {
  const auto& p = load.params;
  const int c0 = 256 / bits;
  const bool along_k = load.repeat.repeatMode == 1;
  const int cols = up(p.kExtension, c0);
  const int all_rows = up(p.mExtension, 16) * (along_k ? 1 : load.repeat.repeatTime);
  const int all_cols = cols * (along_k ? load.repeat.repeatTime : 1);
  Bytes expected = kBackground;
  for (int repeat = 0; repeat < load.repeat.repeatTime; ++repeat) {
    const int down = along_k ? 0 : repeat;
    const int across = along_k ? repeat : 0;
    for (int row = 0; row < p.mExtension; ++row) {
      for (int col = 0; col < cols; ++col) {
        const int r = down * up(p.mExtension, 16) + row;
        const int c = across * cols + col;
        const int index = load.to == B2   ? in_right(r, c, all_cols, c0)
                          : p.enTranspose ? in_left(c, r, all_rows, c0)
                                          : in_left(r, c, all_cols, c0);
        unfold_element(expected, index, load, bits, p.mStartPt + down * load.repeat.repeatStride * 16 + row,
                       p.kStartPt + across * load.repeat.repeatStride * c0 + col);
      }
    }
  }
  return expected;
}

template <typename T>
void expect_load(const Load& load) {
  const auto& p = load.params;
  const LoadData3DParamsV2<T> params(p.padList, p.l1H, p.l1W, p.channelSize, p.kExtension, p.mExtension, p.kStartPt,
                                     p.mStartPt, p.strideW, p.strideH, p.filterW, p.filterH, p.dilationFilterW,
                                     p.dilationFilterH, p.enTranspose, false, ascend::from_bits<T>(kPad));
  EXPECT_EQ(after_load(load.to, kBackground, kSource,
                       [&] {
                         SetLoadDataRepeat(load.repeat);
                         SetLoadDataBoundary(load.boundary);
                         LoadData(at<T>(load.to), at<T>(A1), params);
                       }),
            expected_load(load, ascendc::kBitsIn<T>));
}

template <typename T>
void expect_random_loads() {
  constexpr int kC0 = 256 / ascendc::kBitsIn<T>;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 generator(seed);
    const auto pick = [&](int low, int high) { return low + static_cast<int>(generator() % (high - low + 1)); };
    Load load;
    auto& p = load.params;
    p.l1H = pick(5, 8);
    p.l1W = pick(5, 9);
    p.channelSize = pick(1, 3) * kC0 + (seed % 3 == 0 ? kC0 / 2 : 0);
    if (seed % 2 == 0) {
      for (std::uint8_t& pad : p.padList) pad = pick(0, 2);
      for (std::uint8_t* step : {&p.strideW, &p.strideH, &p.dilationFilterW, &p.dilationFilterH}) *step = pick(1, 2);
      p.filterW = pick(1, 3);
      p.filterH = pick(1, 3);
    } else if (seed % 5 == 0) {
      load.boundary = 1024 + 32 * pick(0, 9);
    }
    p.kStartPt = pick(0, (p.channelSize * p.filterW * p.filterH - 1) / kC0) * kC0;
    p.kExtension = pick(1, 4) * kC0;
    // Rows beyond the matrix are tested with no filter, where they have no padding value to take.
    p.mExtension = pick(1, 48);
    p.mStartPt = pick(0, 20);
    if (seed % 2 == 0) {
      const auto stops = [](int extent, int taps, int dilation, int stride) {
        return (extent - dilation * (taps - 1) - 1) / stride + 1;
      };
      const int rows = stops(p.l1H + p.padList[2] + p.padList[3], p.filterH, p.dilationFilterH, p.strideH) *
                       stops(p.l1W + p.padList[0] + p.padList[1], p.filterW, p.dilationFilterW, p.strideW);
      p.mStartPt = pick(0, rows / 2);
      p.mExtension = std::min(rows - p.mStartPt, 64);
    }
    if (seed % 7 < 3) load.repeat = LoadDataRepeatParam(pick(0, 2), pick(2, 3), seed % 2 == 0 ? 1 : pick(0, 1));
    if (sizeof(T) > 1) {
      load.to = pick(0, 2) == 0 ? B2 : A2;
      p.enTranspose = pick(0, 1) == 1;
    }
    expect_load<T>(load);
  }
}

TEST(LoadData3D, UnfoldsNibbles) { expect_random_loads<int4b_t>(); }
TEST(LoadData3D, UnfoldsBytes) { expect_random_loads<int8_t>(); }
TEST(LoadData3D, UnfoldsHalves) { expect_random_loads<half>(); }
TEST(LoadData3D, UnfoldsFloats) { expect_random_loads<float>(); }

constexpr IsResetLoad3dConfig kFromRegisters = {false, false};

TEST(LoadData3D, TakesTheMapAndPaddingFromTheirRegisters) {
  const std::uint8_t pads[] = {1, 0, 2, 1};
  const Load load = {{pads, 6, 5, 32, 48, 16, 16, 3, 1, 2, 2, 3, 1, 1, false, false, 0}, {}};
  const auto set_registers = [&](FmatrixMode mode) {
    SetFmatrix(6, 5, pads, mode);
    SetLoadDataPaddingValue(kPad);
  };
  EXPECT_EQ(after_load(A2, kBackground, kSource,
                       [&] {
                         set_registers(FmatrixMode::FMATRIX_LEFT);
                         const std::uint8_t unused[] = {9, 9, 9, 9};
                         LoadData<half, kFromRegisters>(at<half>(A2), at<half>(A1),
                                                        LoadData3DParamsV2<half>(unused, 1, 1, 32, 48, 16, 16, 3, 1, 2,
                                                                                 2, 3, 1, 1, false, false, half(1)));
                       }),
            expected_load(load, 16));
  EXPECT_EQ(after_load(A2, kBackground, kSource,
                       [&] {
                         set_registers(FmatrixMode::FMATRIX_RIGHT);
                         LoadData(at<half>(A2), at<half>(A1),
                                  LoadData3DParamsV2Pro(32, false, false, false, false, true, 0x0003001000100030,
                                                        0x010103020201));
                       }),
            expected_load(load, 16));
}

TEST(LoadData3D, NeedsAFeatureMap) {
  expect_stop([] { run_ascendc([] { LoadData(at<half>(A2), at<half>(A1), LoadData3DParamsV2Pro()); }); }, "SetFmatrix");
}

}  // namespace
}  // namespace tilehost::testing
