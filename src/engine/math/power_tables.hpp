// The tables of pow. Each column fits two AVX-512 registers.
#pragma once

#include <cstdint>

#include "tilehost/numeric/formats.hpp"

namespace tilehost::engine {

struct alignas(64) PowerTables {
  static constexpr int kEntries = 32;
  using Column = float[kEntries];

  // The floats from this one to twice it form intervals of equally many, with 1 in the middle of one.
  static constexpr std::uint32_t kLeastBits = 0x3f360000;
  static constexpr int kIndexShift = 18;

  // For each interval: about 1 over its middle, in so few bits that x * inverse - 1 is exact, and the logarithm of
  // 1 / inverse, as log + log_low.
  Column inverse = {};
  Column log = {};
  Column log_low = {};
  // 2^(i / 32) is root * (1 + root_error).
  Column root = {};
  Column root_error = {};
  // For each equal part of [1, 2): about 1 over its middle, chosen so that log2(1 / short_inverse) is very nearly the
  // coarse number short_log2.
  Column short_inverse = {};
  Column short_log2 = {};

  static constexpr double nearest_multiple(double x, double step) { return x + 0x1.8p52 * step - 0x1.8p52 * step; }

  // Sums of such numbers are exact in f32 below 256.
  static constexpr double coarse(double x) { return nearest_multiple(x, 0x1p-16); }

  static constexpr double series_log(double x) {
    const double s = (x - 1) / (x + 1);
    double sum = 0;
    for (int power = 41; power > 0; power -= 2) sum = sum * s * s + 2.0 / power;
    return sum * s;
  }

  constexpr PowerTables() {
    for (int at = 0; at < kEntries; ++at) {
      const double middle = numeric::float_of(kLeastBits + ((2 * at + 1) << (kIndexShift - 1)));
      inverse[at] = static_cast<float>(nearest_multiple(1 / middle, middle < 1 ? 0x1p-5 : 0x1p-6));
      const double exact_log = series_log(1.0 / inverse[at]);
      log[at] = static_cast<float>(coarse(exact_log));
      log_low[at] = static_cast<float>(exact_log - log[at]);
      const double exact_root = series_exp(series_log(2) * at / kEntries);
      root[at] = static_cast<float>(exact_root);
      root_error[at] = static_cast<float>(exact_root / root[at] - 1);
      choose_short_pair(at);
    }
  }

 private:
  constexpr void choose_short_pair(int at) {
    const double ln2 = series_log(2);
    const double middle = coarse(series_log(1 + (at + 0.5) / kEntries) / ln2);
    double least_error = 1;
    for (int step = -16; step <= 16; ++step) {
      const double log2 = middle + step * 0x1p-16;
      const double exact = series_exp(-log2 * ln2);
      const double error = static_cast<float>(exact) / exact - 1;
      if (error * error >= least_error) continue;
      least_error = error * error;
      short_inverse[at] = static_cast<float>(exact);
      short_log2[at] = static_cast<float>(log2);
    }
  }

  static constexpr double series_exp(double x) {
    double sum = 1;
    for (int power = 20; power > 0; --power) sum = 1 + sum * x / power;
    return sum;
  }
};

inline constexpr PowerTables kPowerTables;

}  // namespace tilehost::engine
