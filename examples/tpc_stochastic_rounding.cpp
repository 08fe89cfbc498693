// Stochastic rounding keeps a mean that rounding to nearest would lose.
//
//   tilehost run --arch gaudi2 tpc_stochastic_rounding.cpp stochastic_quantize.c
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <tilehost/tpc.hpp>
#include <vector>

int main() {
  namespace tpc = tilehost::tpc;
  constexpr int kColumns = 1000;  // Not a multiple of 256: loads are padded and stores are clipped.
  constexpr int kRows = 2000;
  const std::vector<float> input(kRows * kColumns, 0.023F);
  std::vector<std::int8_t> output(input.size());

  tpc::Kernel::named("stochastic_quantize")
      .launch({(kColumns + 255) / 256, kRows}, {{input.data(), {kColumns, kRows}}, {output.data(), {kColumns, kRows}}},
              tpc::words_of(100.0F));

  const double mean = std::accumulate(output.begin(), output.end(), 0.0) / (kRows * kColumns);
  std::printf("2.3 rounded %d times to an integer averages %.4f\n", kRows * kColumns, mean);
  return std::abs(mean - 2.3) < 0.005 ? 0 : 1;
}
