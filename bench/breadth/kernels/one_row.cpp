// A matrix product in f16 with m = 1, as in decoding one token.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

using namespace pto;

constexpr int kSize = 8192, kTileK = 128, kTileN = 256;

__global__ AICORE void OneRow(__gm__ float* y, __gm__ half* x, __gm__ half* w) {
  Tile<TileType::Mat, half, 16, kTileK, BLayout::ColMajor, 1, kTileK, SLayout::RowMajor> row;
  MatTile<half, kTileK, kTileN> weights;
  TileLeft<half, 16, kTileK, 1, kTileK> left;
  TileRight<half, kTileK, kTileN> right;
  TileAcc<float, 16, kTileN, 1, kTileN> sums;
  TASSIGN(row, 0);
  TASSIGN(weights, 0x10000);
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(sums, 0);
  const int column = get_block_idx() * kTileN;
  for (int k = 0; k < kSize; k += kTileK) {
    Window<half, 1, kTileK, kSize> x_in(x + k);
    Window<half, kTileK, kTileN, kSize> w_in(w + k * kSize + column);
    TLOAD(row, x_in);
    TLOAD(weights, w_in);
    Handoff<PIPE_MTE2, PIPE_MTE1>();
    TMOV(left, row);
    TMOV(right, weights);
    Handoff<PIPE_MTE1, PIPE_M>();
    k == 0 ? TMATMUL(sums, left, right) : TMATMUL_ACC(sums, left, right);
    Handoff<PIPE_M, PIPE_MTE2>();
  }
  Handoff<PIPE_M, PIPE_FIX>();
  Window<float, 1, kTileN, kSize> out(y + column);
  TSTORE(out, sums);
}

int main() {
  harness::Runtime runtime;
  harness::Buffer<half> x(kSize, harness::Steps<half>(1, -16, 16, 0.125f));
  harness::Buffer<half> w(kSize * kSize, harness::Steps<half>(2, -16, 16, 0.125f));
  harness::Buffer<float> y(kSize);
  const double seconds = harness::BestSeconds(
      runtime, [&] { OneRow<<<kSize / kTileN, nullptr, runtime.stream>>>(y.device, x.device, w.device); });
  y.Download();
  size_t wrong = 0;
  for (int column = 0; column < kSize; column += 137) {
    float sum = 0;
    for (int k = 0; k < kSize; ++k) sum += float(x.host[k]) * float(w.host[k * kSize + column]);
    wrong += y.host[column] != sum;
  }
  return floors::Report("one_row", seconds, floors::Bytes(w.Bytes()), wrong);
}
