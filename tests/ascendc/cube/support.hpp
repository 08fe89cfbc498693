// What the tests of the cube's calls share.
#pragma once

#include <random>

#include "ascendc/support.hpp"

namespace tilehost::testing {

using Bytes = std::vector<std::uint8_t>;
using Texts = std::vector<std::string>;

inline Bytes noise(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  Bytes bytes(count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(generator());
  return bytes;
}

// A tensor with no size of its own, so that only its buffer bounds it.
template <typename T = std::uint8_t>
AscendC::LocalTensor<T> at(AscendC::TPosition position, std::uint32_t address = 0) {
  return {position, address, 0};
}

// Runs `call` on a cube core whose L1 starts with `source`, and returns what `background` at `position` has become.
template <typename Call>
Bytes after_load(AscendC::TPosition position, const Bytes& background, const Bytes& source, const Call& call) {
  Bytes result;
  run_ascendc(device::kCubeBlock, 1, [&] {
    put(at(AscendC::TPosition::A1), source);
    put(at(position), background);
    call();
    result = get(at(position), background.size());
  });
  return result;
}

// Element `index` of `bits` bits, from one array to another.
inline void move_element(Bytes& to, std::size_t to_index, const Bytes& from, std::size_t from_index, int bits) {
  if (bits == 4) {
    const int value = from.at(from_index / 2) >> from_index % 2 * 4 & 15;
    std::uint8_t& byte = to.at(to_index / 2);
    byte = to_index % 2 == 0 ? (byte & 0xf0) | value : (byte & 15) | value << 4;
  }
  for (int byte = 0; byte < bits / 8; ++byte) to.at(to_index * bits / 8 + byte) = from.at(from_index * bits / 8 + byte);
}

constexpr int up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

// Element indices in the three layouts. `c0` is the number of elements in 32 bytes.
constexpr int in_left(int row, int k, int padded_k, int c0) {
  return row / 16 * 16 * padded_k + k / c0 * 16 * c0 + row % 16 * c0 + k % c0;
}
constexpr int in_right(int k, int col, int n, int c0) { return (k / c0 * up(n, 16) + col) * c0 + k % c0; }
constexpr int in_sums(int row, int col, int m) { return (col / 16 * up(m, 16) + row) * 16 + col % 16; }

}  // namespace tilehost::testing
