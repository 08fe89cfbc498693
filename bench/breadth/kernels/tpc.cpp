// Host side of the TPC-C kernels.
#include "floors.hpp"

#include <bit>
#include <cmath>
#include <string>

#include "tilehost/numeric/floats.hpp"
#include "tilehost/tpc.hpp"

using harness::Values;
using tilehost::tpc::Kernel;

int Depthwise() {
  constexpr int kChannels = 320, kSide = 227, kCount = kChannels * kSide * kSide;
  const auto x = Values<float>(kCount, 1), filters = Values<float>(9 * kChannels, 2);
  const std::vector<float> y(kCount);
  const double seconds = harness::BestSeconds([&] {
    Kernel::named("depthwise")
        .launch({kChannels / 64, kSide}, {{x.data(), {kChannels, kSide, kSide}},
                                          {filters.data(), {kChannels, 9}},
                                          {y.data(), {kChannels, kSide, kSide}}});
  });
  size_t wrong = 0;
  for (int at = 0; at < kCount; at += 211) {
    float sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int row = at / kChannels / kSide + tap / 3 - 1, column = at / kChannels % kSide + tap % 3 - 1;
      if (std::min(row, column) < 0 || std::max(row, column) >= kSide) continue;
      sum += x[(row * kSide + column) * kChannels + at % kChannels] * filters[tap * kChannels + at % kChannels];
    }
    wrong += y[at] != sum;
  }
  return floors::Report("depthwise", seconds, floors::Bytes(2 * sizeof(float) * kCount), wrong);
}

int Product() {
  constexpr int kM = 1000, kK = 300, kN = 448;
  const auto a = Values<float>(kM * kK, 1), b = Values<float>(kK * kN, 2);
  const std::vector<float> c(kM * kN);
  const double seconds = harness::BestSeconds([&] {
    Kernel::named("product").launch({kN / 64, kM / 4},
                                    {{a.data(), {kK, kM}}, {b.data(), {kN, kK}}, {c.data(), {kN, kM}}});
  });
  size_t wrong = 0;
  for (int at = 0; at < kM * kN; at += 211) {
    float sum = 0;
    for (int k = 0; k < kK; ++k) sum += a[at / kN * kK + k] * b[k * kN + at % kN];
    wrong += c[at] != sum;
  }
  return floors::Report("product", seconds, floors::Products(1.0 * kM * kK * kN, floors::DType::kF32), wrong);
}

int Swish() {
  using tilehost::numeric::BFloat16;
  constexpr int kRows = 8192, kCols = 4000;
  const auto x = Values<BFloat16>(kRows * kCols, 1);
  const std::vector<BFloat16> y(x.size());
  const double seconds = harness::BestSeconds([&] {
    Kernel::named("swish").launch({(kCols + 127) / 128, kRows},
                                  {{x.data(), {kCols, kRows}}, {y.data(), {kCols, kRows}}});
  });
  size_t wrong = 0;
  for (size_t at = 0; at < x.size(); at += 211) {
    const float value = x[at];
    wrong += !(std::abs(float(y[at]) - value / (1 + std::exp(-value))) <= 0.004f * std::abs(value));
  }
  const double floor = std::max(floors::Bytes(2 * sizeof(BFloat16) * x.size()), floors::Exponentials(x.size()));
  return floors::Report("swish", seconds, floor, wrong);
}

int QuantizeHalves() {
  using tilehost::numeric::Half;
  constexpr int kRows = 10000, kCols = 4096;
  const auto x = Values<Half>(kRows * kCols, 1);
  const std::vector<int8_t> y(x.size());
  const double seconds = harness::BestSeconds([&] {
    Kernel::named("quantize_halves")
        .launch({kCols / 256, kRows}, {{x.data(), {kCols, kRows}}, {y.data(), {kCols, kRows}}});
  });
  size_t wrong = 0;
  for (size_t at = 0; at < x.size(); at += 211) wrong += y[at] != std::lrint(x[at] / 2 + 3);
  return floors::Report("quantize_halves", seconds, floors::Bytes(3 * x.size()), wrong);
}

int TableCurve() {
  constexpr int kRows = 4096, kCols = 4096, kParts = 8, kEach = kRows * kCols / kParts;
  const auto x = Values<float>(kRows * kCols, 1), table = Values<float>(7 * 32, 2);
  const std::vector<float> y(x.size());
  const double seconds = harness::BestSeconds([&] {
    Kernel::named("table_curve")
        .launch({kCols / 64, kRows},
                {{x.data(), {kCols, kRows}}, {table.data(), {7 * 32}}, {y.data(), {kCols, kRows}}});
  });
  std::vector<float> expected(x.size());
  const double floor = floors::Native(kParts, [&](int part) {
    for (int at = part * kEach; at < (part + 1) * kEach; ++at) {
      const uint32_t entry = std::bit_cast<uint32_t>(x[at]) >> 17 & 63;
      const float* terms = &table[entry / 10 * 32 + entry % 10 * 3];
      expected[at] = terms[0] + x[at] * (terms[1] + x[at] * terms[2]);
    }
  });
  return floors::Report("table_curve", seconds, floor, y != expected);
}

int OddDepth() {
  constexpr int kRows = 160000, kCols = 100;
  const auto x = Values<float>(kRows * kCols, 1);
  const std::vector<float> y(x.size());
  const double seconds = harness::BestSeconds([&] {
    Kernel::named("odd_depth")
        .launch({(kCols + 63) / 64, kRows}, {{x.data(), {kCols, kRows}}, {y.data(), {kCols, kRows}}});
  });
  size_t wrong = 0;
  for (size_t at = 0; at < x.size(); ++at) wrong += y[at] != 2 * x[at];
  return floors::Report("odd_depth", seconds, floors::Bytes(2 * sizeof(float) * x.size()), wrong);
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "depthwise") return Depthwise();
  if (name == "product") return Product();
  if (name == "swish") return Swish();
  if (name == "quantize_halves") return QuantizeHalves();
  if (name == "table_curve") return TableCurve();
  if (name == "odd_depth") return OddDepth();
  std::fputs("name one of depthwise, product, swish, quantize_halves, table_curve and odd_depth\n", stderr);
  return 2;
}
