// Times three TPC-C kernels, unchecked and checked, beside the engine doing the same job on the same threads.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>

#include "tilehost/device/settings.hpp"
#include "tilehost/device/workers.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/reduce.hpp"
#include "tilehost/numeric/floats.hpp"
#include "tilehost/tpc.hpp"

namespace {

using namespace tilehost;
using engine::DType;
using engine::MapOp;
using engine::View;

constexpr int kRows = 4096;
constexpr int kColumns = 1024;
constexpr int kRowsAtOnce = 8;
constexpr int kRounds = 31;

template <typename T>
View rows_of(const std::vector<T>& matrix, int first) {
  return {
      &matrix[first * kColumns], numeric::dtype_of<T>, {{kRowsAtOnce, kColumns * sizeof(T)}, {kColumns, sizeof(T)}}};
}

// Returns whether the kernel's result is the engine's.
template <typename T>
bool compare(const char* name, const tpc::Sizes& space, std::vector<tpc::Tensor> inputs,
             const std::function<void(const View&, int)>& job) {
  const std::vector<T> by_engine(kRows * kColumns);
  const std::vector<T> by_kernel(kRows * kColumns);
  inputs.emplace_back(by_kernel.data(), tpc::Sizes{kColumns, kRows});
  const tpc::Kernel kernel = tpc::Kernel::named(name);

  std::array<std::vector<double>, 3> times;
  for (int turn = 0; turn < 3 * kRounds; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    device::settings().check = turn % 3 == 2;
    if (turn % 3 == 0) {
      std::atomic<int> next = 0;
      device::share_work(device::settings().threads, [&] {
        for (int row = 0; (row = next.fetch_add(kRowsAtOnce)) < kRows;) job(rows_of(by_engine, row), row);
      });
    } else {
      kernel.launch(space, inputs);
    }
    times[turn % 3].push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  for (auto& each : times) std::sort(each.begin(), each.end());
  const auto median = [&](int which) { return times[which][kRounds / 2]; };
  std::printf("%-8s engine %.2f ms, kernel %.2f ms (%.2fx), checked %.2f ms (%.2fx)\n", name, median(0), median(1),
              median(1) / median(0), median(2), median(2) / median(1));
  return std::equal(by_engine.begin(), by_engine.end(), by_kernel.begin(),
                    [](float a, float b) { return std::abs(a - b) <= 1e-5F * std::abs(a); });
}

void softmax(const View& out, const View& in) {
  std::array<float, kRowsAtOnce> totals;
  const View column(totals.data(), DType::kF32, {{kRowsAtOnce, sizeof(float)}, {1, 0}});
  const View spread(totals.data(), DType::kF32, {{kRowsAtOnce, sizeof(float)}, {kColumns, 0}});
  engine::reduce(engine::Reduction::kMax, column, in, 1);
  engine::map(MapOp::kExpOfDifference, out, in, spread);
  engine::reduce(engine::Reduction::kSum, column, out, 1);
  engine::map(MapOp::kReciprocal, column, column);
  engine::map(MapOp::kMultiply, out, out, spread);
}

}  // namespace

int main() {
  std::vector<float> x(kRows * kColumns);
  for (std::size_t at = 0; at < x.size(); ++at) x[at] = static_cast<float>(at * 7919 % 8001) * 0.002F - 8;
  const std::vector<float> y(x.rbegin(), x.rend());
  const tpc::Tensor first(x.data(), {kColumns, kRows});
  const tpc::Tensor second(y.data(), {kColumns, kRows});

  bool right = compare<float>("add", {kColumns / 64, kRows}, {first, second}, [&](const View& out, int row) {
    engine::map(MapOp::kAdd, out, rows_of(x, row), rows_of(y, row));
  });
  right &= compare<numeric::BFloat16>("cast", {kColumns / 128, kRows}, {first},
                                      [&](const View& out, int row) { engine::convert(out, rows_of(x, row)); });
  right &=
      compare<float>("softmax", {kRows}, {first}, [&](const View& out, int row) { softmax(out, rows_of(x, row)); });
  if (!right) std::puts("a kernel's result differs from the engine's");
  return right ? 0 : 1;
}
