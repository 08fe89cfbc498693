// Tensors with known contents, for tests of the vector calls.
#pragma once

#include <gmock/gmock.h>

#include <random>

#include "ascendc/support.hpp"

namespace tilehost::testing {

using namespace AscendC;  // NOLINT(google-build-using-namespace)

// Each slot has 16 KiB.
template <typename T>
LocalTensor<T> in_slot(int slot, std::size_t count) {
  return {TPosition::VECCALC, static_cast<uint32_t>(slot) * 0x4000, static_cast<uint32_t>(count)};
}

template <typename T>
LocalTensor<T> holding(int slot, const std::vector<T>& values) {
  const LocalTensor<T> tensor = in_slot<T>(slot, values.size());
  put(tensor, values);
  return tensor;
}

template <typename T, typename Function>
std::vector<T> tabulate(int count, const Function& value_at) {
  std::vector<T> values;
  values.reserve(count);
  for (int index = 0; index < count; ++index) values.push_back(static_cast<T>(value_at(index)));
  return values;
}

// Multiples of `step`, from -limit to limit times it.
template <typename T>
std::vector<T> samples(int count, unsigned seed, int limit, double step = 1) {
  std::minstd_rand random(seed);
  return tabulate<T>(count, [&](int) { return (static_cast<int>(random() % (2 * limit + 1)) - limit) * step; });
}

template <typename T>
std::vector<double> numbers(const std::vector<T>& values) {
  return tabulate<double>(static_cast<int>(values.size()), [&](int index) { return values[index]; });
}

// The tensor's first `count` elements must be `value_at(index)`, rounded to T.
template <typename T, typename Function>
void expect_each(const char* what, const LocalTensor<T>& tensor, int count, const Function& value_at) {
  EXPECT_EQ(numbers(get(tensor, count)), numbers(tabulate<T>(count, value_at))) << what;
}

inline float to_half(double value) { return half(value); }

}  // namespace tilehost::testing
