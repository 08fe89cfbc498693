// The part of the harness that knows no dialect: test data, timing and the one result line.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

namespace harness {

// Uniform integers in [low, high], times `step`.
template <typename T>
auto Steps(unsigned seed, int low, int high, float step = 1.0f) {
  return [=, rng = std::minstd_rand(seed)]() mutable {
    return static_cast<T>(static_cast<float>(low + static_cast<int>(rng() % (high - low + 1))) * step);
  };
}

// Eighths from -2 to 2, which every float type holds and sums exactly.
template <typename T>
std::vector<T> Values(size_t count, unsigned seed) {
  std::vector<T> values(count);
  std::generate(values.begin(), values.end(), Steps<T>(seed, -16, 16, 0.125f));
  return values;
}

// Best time of up to 20 calls, stopping once a second has been spent.
template <typename Call>
double BestSeconds(Call call) {
  double best = 1e30;
  double spent = 0;
  for (int run = 0; run < 20 && spent < 1.0; ++run) {
    const auto start = std::chrono::steady_clock::now();
    call();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

// Prints "name seconds rate unit wrong=N" and returns the exit status.
inline int Report(const char* name, double seconds, double work, const char* unit, size_t wrong) {
  std::printf("%s %.9f %.4g %s wrong=%zu\n", name, seconds, work / seconds / 1e9, unit, wrong);
  return wrong == 0 ? 0 : 1;
}

}  // namespace harness
