// Host side of the vector workloads, which PTO and Ascend C share: the sizes, the data and the checks.
#pragma once

#include <cmath>

#include "harness.hpp"

namespace muladd {

constexpr int kRows = 32768, kCols = 128, kTileRows = 8;

template <typename Launch>
int Run(Launch launch) {
  harness::Runtime runtime;
  harness::Buffer<half> x(kRows * kCols, harness::Steps<half>(1, -900, 900, 0.01f));
  harness::Buffer<half> y(kRows * kCols, harness::Steps<half>(2, -900, 900, 0.01f));
  harness::Buffer<half> z(kRows * kCols);
  const double seconds = harness::BestSeconds(runtime, [&] { launch(runtime.stream, z.device, x.device, y.device); });
  z.Download();
  const auto round = [](float value) { return static_cast<float>(static_cast<half>(value)); };
  size_t wrong = 0;
  for (size_t at = 0; at < x.host.size(); ++at) {
    const float a = static_cast<float>(x.host[at]);
    wrong += static_cast<float>(z.host[at]) != round(round(a * static_cast<float>(y.host[at])) + a);
  }
  return harness::Report("muladd_f16", seconds, 3.0 * x.Bytes(), "GB/s", wrong);
}

}  // namespace muladd

namespace quantize {

constexpr int kRows = 16384, kCols = 256, kTileRows = 32;
constexpr float kScale = 32.0f, kZeroPoint = 3.0f;

template <typename Launch>
int Run(Launch launch) {
  harness::Runtime runtime;
  harness::Buffer<float> x(kRows * kCols, harness::Steps<float>(1, -5000, 5000, 0.001f));
  harness::Buffer<int8_t> y(kRows * kCols);
  const double seconds = harness::BestSeconds(runtime, [&] { launch(runtime.stream, y.device, x.device); });
  y.Download();
  size_t wrong = 0;
  for (size_t at = 0; at < x.host.size(); ++at) {
    const float value = static_cast<float>(static_cast<half>(x.host[at] * kScale + kZeroPoint));
    wrong += y.host[at] != std::clamp(std::nearbyint(value), -128.0f, 127.0f);
  }
  return harness::Report("quantize_f32", seconds, x.Bytes() + y.Bytes(), "GB/s", wrong);
}

}  // namespace quantize

namespace softmax {

constexpr int kRows = 4096, kCols = 1024, kTileRows = 8;

template <typename Launch>
int Run(Launch launch) {
  harness::Runtime runtime;
  harness::Buffer<float> x(kRows * kCols, harness::Steps<float>(1, -4000, 4000, 0.002f)), y(kRows * kCols);
  const double seconds = harness::BestSeconds(runtime, [&] { launch(runtime.stream, y.device, x.device); });
  y.Download();
  size_t wrong = 0;
  for (size_t first = 0; first < x.host.size(); first += kCols) {
    double sum = 0;
    for (size_t at = first; at < first + kCols; ++at) sum += std::exp(double{x.host[at]});
    for (size_t at = first; at < first + kCols; ++at) {
      const double expected = std::exp(double{x.host[at]}) / sum;
      wrong += !(std::abs(y.host[at] - expected) <= 1e-5 * expected);
    }
  }
  return harness::Report("softmax_f32", seconds, x.Bytes() + y.Bytes(), "GB/s", wrong);
}

}  // namespace softmax
