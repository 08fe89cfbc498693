// A quantized int8 layer, y = int8(relu(scale * (x w))), as one PTO kernel for A2/A3.
//
//   tilehost run examples/pto_quantized_layer.cpp
//
// In each block, the cube core multiplies a tile and pushes it through the fix pipe, which scales each column to half
// precision. The block's two vector cores each pop half of the rows, apply ReLU and round to int8.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <pto/pto-inst.hpp>
#include <vector>

#include "acl/acl.h"
#include "runtime/rt.h"

using namespace pto;

constexpr int kM = 1024, kK = 2048, kN = 1024;
constexpr int kTileM = 128, kTileK = 128, kTileN = 256;
constexpr int kBlocks = 8, kSlots = 2;

// Rows by Cols of a row-major matrix in global memory.
template <typename T, int Rows, int Cols, int Pitch>
using Window = GlobalTensor<T, Shape<1, 1, 1, Rows, Cols>, Stride<1, 1, 1, Pitch, 1>>;
template <int Rows, int Cols>
using Staged = Tile<TileType::Mat, int8_t, Rows, Cols, BLayout::ColMajor, Rows, Cols, SLayout::RowMajor>;
using Sums = TileAcc<int32_t, kTileM, kTileN>;
using Fifo = TPipe<0, Direction::DIR_C2V, kTileM * kTileN * sizeof(half), kSlots>;

// Pipes run on their own: this makes later work on To wait for earlier work on From. Remove a call, and tilehost
// reports the race.
template <pipe_t From, pipe_t To>
AICORE void Order() {
  set_flag(From, To, EVENT_ID0);
  wait_flag(From, To, EVENT_ID0);
}

#ifdef __DAV_CUBE__
AICORE void MultiplyAndPush(Fifo& fifo, __gm__ int8_t* x, __gm__ int8_t* w, __gm__ uint64_t* scales) {
  Staged<kTileM, kTileK> x_staged;
  Staged<kTileK, kTileN> w_staged;
  Tile<TileType::Mat, uint64_t, 1, kTileN> scales_staged;
  TileLeft<int8_t, kTileM, kTileK> left;
  TileRight<int8_t, kTileK, kTileN> right;
  Tile<TileType::Scaling, uint64_t, 1, kTileN> scaling;
  Sums sums;
  TASSIGN(x_staged, 0);
  TASSIGN(w_staged, 0x10000);
  TASSIGN(scales_staged, 0x20000);
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(scaling, 0);
  TASSIGN(sums, 0);

  for (int k = 0; k < kK; k += kTileK) {
    Window<int8_t, kTileM, kTileK, kK> x_window(x + k);
    Window<int8_t, kTileK, kTileN, kN> w_window(w + k * kN);
    TLOAD(x_staged, x_window);
    TLOAD(w_staged, w_window);
    Order<PIPE_MTE2, PIPE_MTE1>();
    TMOV(left, x_staged);
    TMOV(right, w_staged);
    Order<PIPE_MTE1, PIPE_MTE2>();
    Order<PIPE_MTE1, PIPE_M>();
    k == 0 ? TMATMUL(sums, left, right) : TMATMUL_ACC(sums, left, right);
    Order<PIPE_M, PIPE_MTE1>();
  }

  Window<uint64_t, 1, kTileN, kTileN> scales_window(scales);
  TLOAD(scales_staged, scales_window);
  Order<PIPE_MTE2, PIPE_FIX>();
  TMOV(scaling, scales_staged);
  pipe_barrier(PIPE_FIX);
  Order<PIPE_M, PIPE_FIX>();
  SET_QUANT_VECTOR(scaling);
  TPUSH<Fifo, Sums, FixpipeParams<LayoutMode_t::NZ2ND, QuantMode_t::VDEQF16>>(fifo, sums);
  pipe_barrier(PIPE_ALL);
}
#endif

#ifdef __DAV_VEC__
AICORE void PopAndRequantize(Fifo& fifo, __gm__ int8_t* y) {
  constexpr int kRows = kTileM / 2;
  Tile<TileType::Vec, half, kRows, kTileN> scaled, rectified;
  Tile<TileType::Vec, int8_t, kRows, kTileN> quantized;
  TASSIGN(rectified, 0x20000);
  TASSIGN(quantized, 0x28000);

  TPOP<Fifo, decltype(scaled), TileSplitAxis::TILE_UP_DOWN>(fifo, scaled);
  Order<PIPE_MTE2, PIPE_V>();
  TRELU(rectified, scaled);
  TFREE<Fifo, TileSplitAxis::TILE_UP_DOWN>(fifo);
  pipe_barrier(PIPE_V);
  TCVT(quantized, rectified, RoundMode::CAST_RINT, SaturationMode::ON);
  Order<PIPE_V, PIPE_MTE3>();
  Window<int8_t, kRows, kTileN, kN> y_window(y + get_subblockid() * kRows * kN);
  TSTORE(y_window, quantized);
  Order<PIPE_MTE3, PIPE_MTE2>();
}
#endif

__global__ AICORE void Layer(uint64_t signals, __gm__ int8_t* y, __gm__ int8_t* x, __gm__ int8_t* w,
                             __gm__ uint64_t* scales, __gm__ half* slots) {
  set_ffts_base_addr(signals);
  Fifo fifo(slots + get_block_idx() * kSlots * kTileM * kTileN, 0, 0);
  for (int tile = get_block_idx(); tile < kM / kTileM * (kN / kTileN); tile += kBlocks) {
    const int row = tile / (kN / kTileN) * kTileM;
    const int column = tile % (kN / kTileN) * kTileN;
#ifdef __DAV_CUBE__
    MultiplyAndPush(fifo, x + row * kK, w + column, scales + column);
#endif
#ifdef __DAV_VEC__
    PopAndRequantize(fifo, y + row * kN + column);
#endif
  }
}

template <typename T>
T* Upload(const std::vector<T>& values) {
  void* device = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(device, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<T*>(device);
}

int main() {
  std::vector<int8_t> x(kM * kK), w(kK * kN), y(kM * kN);
  const auto random_byte = [state = 1U]() mutable { return int8_t((state = state * 1664525 + 1013904223) >> 24); };
  std::generate(w.begin(), w.end(), random_byte);
  std::reverse_copy(w.begin(), w.end(), x.begin());
  // The low half of a quantization parameter is its scale, as a float.
  const auto scale = [](int column) { return float(1 + column % 7) / 16384; };
  std::vector<uint64_t> scales(kN);
  for (int column = 0; column < kN; ++column) {
    const float value = scale(column);
    std::memcpy(&scales[column], &value, sizeof value);
  }

  aclrtStream stream = nullptr;
  uint64_t signals = 0;
  uint32_t signal_bytes = 0;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  rtGetC2cCtrlAddr(&signals, &signal_bytes);
  int8_t *device_x = Upload(x), *device_w = Upload(w), *device_y = Upload(y);
  uint64_t* device_scales = Upload(scales);
  half* slots = Upload(std::vector<half>(kBlocks * kSlots * kTileM * kTileN));

  double seconds = 1e9;
  for (int run = 0; run < 10; ++run) {
    const auto start = std::chrono::steady_clock::now();
    Layer<<<kBlocks, nullptr, stream>>>(signals, device_y, device_x, device_w, device_scales, slots);
    aclrtSynchronizeStream(stream);
    seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  aclrtMemcpy(y.data(), y.size(), device_y, y.size(), ACL_MEMCPY_DEVICE_TO_HOST);
  aclFinalize();

  // A prime step reaches every row and every column.
  int compared = 0, wrong = 0;
  for (int at = 0; at < kM * kN; at += 61, ++compared) {
    int sum = 0;
    for (int k = 0; k < kK; ++k) sum += x[at / kN * kK + k] * w[k * kN + at % kN];
    const float scaled = half(float(sum) * scale(at % kN));
    wrong += y[at] != std::clamp(std::nearbyint(scaled), 0.0F, 127.0F);
  }
  std::printf("int8 layer, %d x %d x %d, on %d cube and %d vector cores\n", kM, kK, kN, kBlocks, 2 * kBlocks);
  std::printf("%s: %d of %d sampled outputs equal a plain C++ loop's\n", wrong == 0 ? "right" : "WRONG",
              compared - wrong, compared);
  std::printf("%.2f ms a launch (best of 10): %.0f GOP/s\n", seconds * 1e3, 2e-9 * kM * kK * kN / seconds);
  return wrong == 0 ? 0 : 1;
}
