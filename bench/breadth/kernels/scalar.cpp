// Scalar loops through plain pointers to global memory, each beside the same function compiled for the host.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

#include <string>

constexpr int kRows = 1 << 17, kPerRow = 16, kCount = kRows * kPerRow;

// y = A x, where each row of A has a few entries at random columns.
struct SparseProduct {
  AICORE static void Run(int block, __gm__ float* y, __gm__ float* values, __gm__ int* columns, __gm__ float* x) {
    for (int row = block * (kRows / kBlocks); row < (block + 1) * (kRows / kBlocks); ++row) {
      float sum = 0;
      for (int at = row * kPerRow; at < (row + 1) * kPerRow; ++at) sum += values[at] * x[columns[at]];
      y[row] = sum;
    }
  }
};

struct RunningSum {
  AICORE static void Run(int block, __gm__ float* y, __gm__ float* values, __gm__ int* /*columns*/,
                         __gm__ float* /*x*/) {
    float sum = 0;
    for (int at = block * (kCount / kBlocks); at < (block + 1) * (kCount / kBlocks); ++at) y[at] = sum += values[at];
  }
};

// Each block's values go to random places in its own part of y.
struct Scatter {
  AICORE static void Run(int block, __gm__ float* y, __gm__ float* values, __gm__ int* columns, __gm__ float* /*x*/) {
    for (int at = block * (kCount / kBlocks); at < (block + 1) * (kCount / kBlocks); ++at)
      y[block * kRows + columns[at]] = values[at];
  }
};

template <typename Loop>
__global__ AICORE void Kernel(__gm__ float* y, __gm__ float* values, __gm__ int* columns, __gm__ float* x) {
  Loop::Run(get_block_idx(), y, values, columns, x);
}

template <typename Loop>
int Run(const std::string& name, int outputs) {
  harness::Runtime runtime;
  harness::Buffer<float> values(kCount, harness::Steps<float>(1, -9, 9)), x(kRows, harness::Steps<float>(2, -9, 9));
  harness::Buffer<int> columns(kCount, harness::Steps<int>(3, 0, kRows - 1));
  harness::Buffer<float> y(outputs, [] { return 0.0f; });
  const double seconds = harness::BestSeconds(runtime, [&] {
    Kernel<Loop><<<kBlocks, nullptr, runtime.stream>>>(y.device, values.device, columns.device, x.device);
  });
  y.Download();
  std::vector<float> expected(outputs);
  const double floor = floors::Native(kBlocks, [&](int block) {
    Loop::Run(block, expected.data(), values.host.data(), columns.host.data(), x.host.data());
  });
  return floors::Report(name.c_str(), seconds, floor, y.host != expected);
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "sparse_product") return Run<SparseProduct>(name, kRows);
  if (name == "running_sum") return Run<RunningSum>(name, kCount);
  if (name == "scatter") return Run<Scatter>(name, kBlocks * kRows);
  std::fputs("name one of sparse_product, running_sum and scatter\n", stderr);
  return 2;
}
