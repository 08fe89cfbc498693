// One product on plain row-major matrices, and how both sides are timed.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

enum class Kind { kInt8, kBFloat16, kFloat };

struct Problem {
  Kind kind;
  std::uint32_t m;
  std::uint32_t k;
  std::uint32_t n;
  void* a;
  void* b;
  void* c;
  float* scales;  // For each column of an int8 product.
  float* offsets;
};

// The best of at least four runs, and of as many as fit a tenth of a second.
template <typename Run>
double best_seconds(const Run& run) {
  double best = 1e30;
  double spent = 0;
  for (int count = 0; count < 4 || spent < 0.1; ++count) {
    const auto start = std::chrono::steady_clock::now();
    run();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

// Empty if oneDNN has no such product on this processor.
std::optional<double> onednn_seconds(const Problem& problem);
