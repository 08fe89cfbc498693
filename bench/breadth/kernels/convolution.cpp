// A 3 x 3 convolution in f16 with a border of zeros, through TIMG2COL. Images are NC1HWC0 and results NHWC.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

using namespace pto;

constexpr int kImages = 8, kSide = 56, kPixels = kSide * kSide, kGroups = 4, kChannels = 16 * kGroups, kFilters = 64;
constexpr int kDepth = 9 * kChannels, kTileM = 112, kTileK = 144;

__global__ AICORE void Convolve(__gm__ float* y, __gm__ half* x, __gm__ half* w) {
  ConvTile<TileType::Mat, half, kPixels * kChannels, Layout::NC1HWC0, ConvTileShape<1, kGroups, kSide, kSide, 16>>
      image;
  MatTile<half, kDepth, kFilters> filters;
  TileLeft<half, kTileM, kTileK> left;
  TileRight<half, kTileK, kFilters> right;
  TileAcc<float, kTileM, kFilters> sums;
  TASSIGN(image, 0);
  TASSIGN(filters, kPixels * kChannels * sizeof(half));
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(sums, 0);
  const uint8_t border[] = {1, 1, 1, 1};
  image.SetFmapH(kSide);
  image.SetFmapW(kSide);
  image.SetFilterH(3);
  image.SetFilterW(3);
  image.SetChannelSize(kChannels);
  image.SetPadListArray(border);

  GlobalTensor<half, Shape<1, kGroups, kSide, kSide, 16>, Stride<kPixels * kChannels, kPixels * 16, kSide * 16, 16, 1>,
               Layout::NC1HWC0>
      x_in(x + get_block_idx() * kPixels * kChannels);
  Window<half, kDepth, kFilters, kFilters> w_in(w);
  TLOAD(image, x_in);
  TLOAD(filters, w_in);
  Handoff<PIPE_MTE2, PIPE_MTE1>();
  for (int pixel = 0; pixel < kPixels; pixel += kTileM) {
    for (int k = 0; k < kDepth; k += kTileK) {
      SETFMATRIX(image);
      TIMG2COL(left, image, pixel, k);
      TEXTRACT(right, filters, k, 0);
      Handoff<PIPE_MTE1, PIPE_M>();
      k == 0 ? TMATMUL(sums, left, right) : TMATMUL_ACC(sums, left, right);
      Handoff<PIPE_M, PIPE_MTE1>();
    }
    Handoff<PIPE_M, PIPE_FIX>();
    Window<float, kTileM, kFilters, kFilters> out(y + (get_block_idx() * kPixels + pixel) * kFilters);
    TSTORE(out, sums);
    Handoff<PIPE_FIX, PIPE_M>();
  }
}

int main() {
  harness::Runtime runtime;
  harness::Buffer<half> x(kImages * kPixels * kChannels, harness::Steps<half>(1, -16, 16, 0.125f));
  harness::Buffer<half> w(kDepth * kFilters, harness::Steps<half>(2, -16, 16, 0.125f));
  harness::Buffer<float> y(kImages * kPixels * kFilters);
  const double seconds = harness::BestSeconds(
      runtime, [&] { Convolve<<<kImages, nullptr, runtime.stream>>>(y.device, x.device, w.device); });
  y.Download();
  size_t wrong = 0;
  for (int at = 0; at < kImages * kPixels * kFilters; at += 211) {
    const int image = at / kFilters / kPixels, pixel = at / kFilters % kPixels;
    float sum = 0;
    for (int k = 0; k < kDepth; ++k) {
      const int row = pixel / kSide + k / 48 % 3 - 1, column = pixel % kSide + k / 16 % 3 - 1;
      if (std::min(row, column) < 0 || std::max(row, column) >= kSide) continue;
      const half input = x.host[((image * kGroups + k / 144) * kPixels + row * kSide + column) * 16 + k % 16];
      sum += float(input) * float(w.host[k * kFilters + at % kFilters]);
    }
    wrong += y.host[at] != sum;
  }
  const double floor = floors::Products(1.0 * y.host.size() * kDepth, floors::DType::kF16);
  return floors::Report("convolution", seconds, floor, wrong);
}
