// Putting values into tiles and getting them back, inside a launched lambda, without the instructions under test.
#pragma once

#include <cstring>
#include <random>
#include <vector>

#include "support/device_test.hpp"
#include "tilehost/dialects/pto/core/instructions.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::testing {

// Runs `kernel()` on one core of the chip that this file is compiled for, and expects no error from the checker.
template <typename Kernel>
static void run_pto(const Kernel& kernel) {
  const Findings findings;
  launch(pto::kArch, kernel);
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

// Copies the valid region from or to a row-major array, between full barriers.
inline void exchange_tile(pto::TileRef tile, void* values, device::Use use) {
  device::Core& core = device::Core::current();
  const device::Operand operands[] = {pto::operand_of(core, tile, use)};
  const engine::View& view = operands[0].view;
  core.full_barrier();
  // The scalar pipe never queues, and the checker takes an instruction with no input for a fill.
  if (use == device::Use::kWrite) {
    core.issue({"put", device::Pipe::kScalar, device::Dataflow::kLanewise}, operands, [](const device::Operand*) {});
    core.full_barrier();
  }
  auto* next = static_cast<std::byte*>(values);
  const std::size_t size = view.element_size();
  for (std::int64_t row = 0; row < tile.rows(); ++row) {
    for (std::int64_t col = 0; col < tile.cols(); ++col, next += size) {
      std::byte* element = view.base + view.axes[0].offset(row) + view.axes[1].offset(col);
      use == device::Use::kWrite ? std::memcpy(element, next, size) : std::memcpy(next, element, size);
    }
  }
}

// `put` and `get` take the whole tile, Rows by Cols in row-major order, whatever its layout and valid shape.
template <typename Tile>
void put(const Tile& tile, std::vector<typename Tile::DType> values) {
  ASSERT_EQ(values.size(), static_cast<std::size_t>(Tile::Numel));
  exchange_tile(tile.ref().whole(), values.data(), device::Use::kWrite);
}

template <typename Tile>
std::vector<typename Tile::DType> get(const Tile& tile) {
  std::vector<typename Tile::DType> values(Tile::Numel);
  exchange_tile(tile.ref().whole(), values.data(), device::Use::kRead);
  return values;
}

// placed<Tile>(address) or placed<Tile>(address, valid_rows, valid_cols).
template <typename Tile, typename... Extents>
Tile placed(std::uint32_t address, Extents... valid) {
  Tile tile{static_cast<unsigned>(valid)...};
  ::pto::TASSIGN(tile, address);
  return tile;
}

template <typename T, int Rows, int Cols>
using VecTile =
    ::pto::Tile<::pto::TileType::Vec, T, Rows, Cols, ::pto::BLayout::RowMajor, ::pto::DYNAMIC, ::pto::DYNAMIC>;

// Every bit pattern is equally likely, so floats include NaNs and subnormals.
template <typename T>
std::vector<T> random_bits(std::size_t count, unsigned seed) {
  std::mt19937_64 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = pto::from_bits<T>(generator());
  return values;
}

// Whole numbers from `low` to `high`.
template <typename T>
std::vector<T> random_integers(std::size_t count, int low, int high, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + static_cast<int>(generator() % (high - low + 1)));
  return values;
}

// For exact comparisons that also print well.
template <typename T>
std::vector<std::uint64_t> bit_patterns(const std::vector<T>& values) {
  std::vector<std::uint64_t> patterns;
  patterns.reserve(values.size());
  for (const T& value : values) patterns.push_back(pto::bits_of(value));
  return patterns;
}

}  // namespace tilehost::testing
