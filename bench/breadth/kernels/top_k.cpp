// The 256 largest of each row of 2,048 floats, with their positions: a sort of blocks, then three merges.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

#include <hwy/contrib/sort/vqsort.h>

using namespace pto;

constexpr int kRows = 512, kCols = 2048, kKept = 256;

__global__ AICORE void TopK(__gm__ float* pairs, __gm__ float* x) {
  VecTile<float, 1, kCols> values;
  VecTile<uint32_t, 1, kCols> positions;
  VecTile<float, 1, 2 * kCols> first, second;
  VecTile<float, 1, 2 * kKept> best;
  TASSIGN(values, 0);
  TASSIGN(positions, 0x4000);
  TASSIGN(first, 0x8000);
  TASSIGN(second, 0x10000);
  TASSIGN(best, 0x10000);
  TCI<decltype(positions), uint32_t, 0>(positions, 0);
  pipe_barrier(PIPE_ALL);
  for (int row = get_block_idx(); row < kRows; row += kBlocks) {
    Window<float, 1, kCols, kCols> in(x + row * kCols);
    Window<float, 1, 2 * kKept, 2 * kKept> out(pairs + row * 2 * kKept);
    TLOAD(values, in);
    Handoff<PIPE_MTE2, PIPE_V>();
    TSORT32(first, values, positions);
    pipe_barrier(PIPE_V);
    TMRGSORT(second, first, 64);
    pipe_barrier(PIPE_V);
    TMRGSORT(first, second, 256);
    pipe_barrier(PIPE_V);
    TMRGSORT(second, first, 1024);
    Handoff<PIPE_V, PIPE_MTE3>();
    TSTORE(out, best);
    Handoff<PIPE_MTE3, PIPE_MTE2>();
  }
}

int main() {
  harness::Runtime runtime;
  harness::Buffer<float> x(kRows * kCols, harness::Steps<float>(1, 1, 1 << 20)), pairs(kRows * 2 * kKept);
  const double seconds =
      harness::BestSeconds(runtime, [&] { TopK<<<kBlocks, nullptr, runtime.stream>>>(pairs.device, x.device); });
  pairs.Download();

  // The values are whole and positive, so one integer sorts a value and then its position.
  std::vector<uint64_t> keys(x.host.size());
  const double floor = floors::Native(kBlocks, [&](int block) {
    const hwy::Sorter sort;
    for (int at = block * kCols; at < kRows * kCols; at += kBlocks * kCols) {
      for (uint32_t i = 0; i < kCols; ++i) keys[at + i] = uint64_t(int(x.host[at + i])) << 32 | ~i;
      sort(&keys[at], kCols, hwy::SortDescending());
    }
  });
  size_t wrong = 0;
  for (int at = 0; at < kRows * kKept; ++at) {
    uint32_t position = 0;
    std::memcpy(&position, &pairs.host[2 * at + 1], sizeof position);
    wrong += keys[at / kKept * kCols + at % kKept] != (uint64_t(pairs.host[2 * at]) << 32 | ~position);
  }
  return floors::Report("top_k", seconds, floor, wrong);
}
