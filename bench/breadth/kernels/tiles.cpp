// y = relu(2 x + z) in f32, on the tiles and the grid that the argument names.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

#include <string>

using namespace pto;

template <int Rows, int Cols, int Pitch>
__global__ AICORE void Layer(__gm__ float* y, __gm__ float* x, __gm__ float* z, int tiles) {
  Tile<TileType::Vec, float, Rows, (Cols + 7) / 8 * 8, BLayout::RowMajor, Rows, Cols> first, second;
  TASSIGN(first, 0);
  TASSIGN(second, 0x8000);
  const int each = tiles / get_block_num();
  for (int tile = get_block_idx() * each; tile < (get_block_idx() + 1) * each; ++tile) {
    const int at = tile / (Pitch / Cols) * Rows * Pitch + tile % (Pitch / Cols) * Cols;
    Window<float, Rows, Cols, Pitch> x_in(x + at), z_in(z + at), out(y + at);
    TLOAD(first, x_in);
    TLOAD(second, z_in);
    Handoff<PIPE_MTE2, PIPE_V>();
    TMULS(first, first, 2.0f);
    pipe_barrier(PIPE_V);
    TADD(first, first, second);
    pipe_barrier(PIPE_V);
    TRELU(first, first);
    Handoff<PIPE_V, PIPE_MTE3>();
    TSTORE(out, first);
    Handoff<PIPE_MTE3, PIPE_MTE2>();
  }
}

template <int Rows, int Cols, int Pitch>
int Run(const std::string& name, int tiles, int blocks, int launches = 1) {
  harness::Runtime runtime;
  const int count = tiles * Rows * Cols;
  harness::Buffer<float> x(count, harness::Steps<float>(1, -99, 99)), z(count, harness::Steps<float>(2, -99, 99));
  harness::Buffer<float> y(count);
  const double seconds = harness::BestSeconds(runtime, [&] {
    for (int launch = 0; launch < launches; ++launch) {
      Layer<Rows, Cols, Pitch><<<blocks, nullptr, runtime.stream>>>(y.device, x.device, z.device, tiles);
    }
  });
  y.Download();
  size_t wrong = 0;
  for (int at = 0; at < count; ++at) wrong += y.host[at] != std::max(2 * x.host[at] + z.host[at], 0.0f);
  const double floor = floors::Bytes(3 * y.Bytes() * launches, std::min(blocks, floors::Threads()));
  return floors::Report(name.c_str(), seconds, floor, wrong);
}

// For tiles.py.
extern "C" double CopySeconds(size_t bytes) { return floors::Bytes(bytes); }

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "tiny_tiles") return Run<1, 64, 64>(name, 196608, kBlocks);
  if (name == "odd_tiles") return Run<13, 37, 37 * 27>(name, 27 * 960, kBlocks);
  if (name == "one_block") return Run<16, 256, 256>(name, 3000, 1);
  if (name == "many_blocks") return Run<16, 256, 256>(name, 3000, 1000);
  if (name == "small_launches") return Run<1, 64, 64>(name, kBlocks, kBlocks, 1000);
  std::fputs("name one of tiny_tiles, odd_tiles, one_block, many_blocks and small_launches\n", stderr);
  return 2;
}
