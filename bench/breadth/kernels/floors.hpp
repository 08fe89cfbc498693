// What a kernel's bytes or arithmetic would cost on this machine, measured in the kernel's own process.
#pragma once

#include <atomic>
#include <cstring>
#include <vector>

#include "tilehost/device/settings.hpp"
#include "tilehost/device/workers.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/matmul.hpp"
#include "../../workloads/timing.hpp"

namespace floors {

using tilehost::engine::DType;
using tilehost::engine::View;

inline int Threads() { return tilehost::device::settings().threads; }

// `job(part)` for each of `parts`, on the threads that kernels run on.
template <typename Job>
double Native(int parts, Job job) {
  return harness::BestSeconds([&] {
    std::atomic<int> next = 0;
    const auto work = [&] {
      for (int part = next++; part < parts; part = next++) job(part);
    };
    tilehost::device::share_work(std::min(parts, Threads()), work, tilehost::device::Join::kAtOnce);
  });
}

// A memcpy that reads and writes this many bytes in all.
inline double Bytes(size_t bytes, int threads = Threads()) {
  const size_t share = bytes / 2 / threads;
  std::vector<char> from(share * threads, 1), to(from.size());
  return Native(threads, [&](int part) { std::memcpy(&to[part * share], &from[part * share], share); });
}

// At the rate of `call(scratch)`, which does `each` of `work` within the cache.
template <typename Call>
double AtPeak(double work, double each, Call call) {
  constexpr int kCalls = 16;
  std::vector<std::vector<float>> scratch(Threads(), std::vector<float>(1 << 18));
  const double seconds = Native(Threads(), [&](int part) {
    for (int i = 0; i < kCalls; ++i) call(scratch[part].data());
  });
  return seconds * work / (each * kCalls * Threads());
}

// Multiply-adds into f32.
inline double Products(double count, DType type) {
  static constexpr int kSide = 256, kSquare = kSide * kSide;
  return AtPeak(count, 1.0 * kSquare * kSide, [type](float* data) {
    const auto square = [](float* first, DType of) {
      const int size = tilehost::numeric::size_of(of);
      return View(first, of, {{kSide, kSide * size}, {kSide, size}});
    };
    tilehost::engine::matmul(square(data, DType::kF32), square(data + kSquare, type), square(data + 2 * kSquare, type));
  });
}

inline double Exponentials(double count) {
  static constexpr int kLength = 1 << 16;
  return AtPeak(count, kLength, [](float* data) {
    map(tilehost::engine::MapOp::kExp, View::dense(data, DType::kF32, kLength),
        View::dense(data + kLength, DType::kF32, kLength));
  });
}

inline int Report(const char* name, double seconds, double floor, size_t wrong) {
  return harness::Report(name, seconds, 1e9 * floor, "of-floor", wrong);
}

}  // namespace floors
