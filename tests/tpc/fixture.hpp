#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "support/device_test.hpp"
#include "tilehost/dialects/tpc/prelude.hpp"
#include "tilehost/dialects/tpc/runtime/program.hpp"
#include "tilehost/tpc.hpp"

namespace tilehost::tpc {

// Runs `body` as a kernel whose tensors are numbered from 0.
inline void run(const Sizes& index_space, const std::vector<Tensor>& tensors, const std::function<void()>& body,
                const char* chip = "gaudi2", LocalBytes local = {}) {
  static const std::function<void()>* current = nullptr;
  current = &body;
  Program program = {
      "test", find_gaudi(chip), {}, [](int /*core*/) { return [](const void* /*words*/) { (*current)(); }; }, local};
  Kernel(program).launch(index_space, tensors);
}

inline void run(const std::function<void()>& body) { run({1}, {}, body); }

template <typename T>
std::vector<T> lanes(const Vector<T>& vector) {
  return {vector.lanes, vector.lanes + Vector<T>::kLanes};
}

template <typename T>
Vector<T> ramp(int first = 0) {
  return generate<T>([first](int lane) { return first + lane; });
}

template <typename T>
Vector<T> random_bits(unsigned seed) {
  std::mt19937 random(seed);
  return generate<std::uint32_t>([&random](int /*lane*/) { return random(); });
}

}  // namespace tilehost::tpc
