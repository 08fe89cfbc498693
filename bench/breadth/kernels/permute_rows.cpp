// Swaps the two outer axes of a tensor. Each tile's rows are stored one by one, with no wait between them.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

using namespace pto;

constexpr int kOuter = 800, kInner = 160, kCols = 128, kCount = kOuter * kInner * kCols;

__global__ AICORE void Permute(__gm__ float* y, __gm__ float* x) {
  VecTile<float, kInner, kCols> tile;
  VecTile<float, 1, kCols> row;
  TASSIGN(tile, 0);
  for (int outer = get_block_idx(); outer < kOuter; outer += kBlocks) {
    Window<float, kInner, kCols, kCols> in(x + outer * kInner * kCols);
    TLOAD(tile, in);
    Handoff<PIPE_MTE2, PIPE_MTE3>();
    for (int inner = 0; inner < kInner; ++inner) {
      Window<float, 1, kCols, kCols> out(y + (inner * kOuter + outer) * kCols);
      TASSIGN(row, inner * kCols * sizeof(float));
      TSTORE(out, row);
    }
    Handoff<PIPE_MTE3, PIPE_MTE2>();
  }
}

int main() {
  harness::Runtime runtime;
  harness::Buffer<float> x(kCount, harness::Steps<float>(1, -999, 999)), y(kCount);
  const double seconds =
      harness::BestSeconds(runtime, [&] { Permute<<<kBlocks, nullptr, runtime.stream>>>(y.device, x.device); });
  y.Download();
  size_t wrong = 0;
  for (int at = 0; at < kCount; ++at) {
    const int row = at / kCols;
    wrong += y.host[at] != x.host[(row % kOuter * kInner + row / kOuter) * kCols + at % kCols];
  }
  return floors::Report("permute_rows", seconds, floors::Bytes(2 * x.Bytes()), wrong);
}
