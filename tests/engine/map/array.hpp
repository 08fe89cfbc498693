// A view with memory of its own, in one of the layouts that dialects produce.
#pragma once

#include <gtest/gtest.h>

#include "engine/map/definition.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::definition {

// The first five can be written.
enum class Layout {
  kDense,
  kPadded,
  kColumnMajor,
  kSpacedBlocks,
  kAdjacentBlocks,
  kScalar,
  kPerRow,
  kPerColumn,
  kBlockPerRow
};
inline constexpr int kWritableLayouts = 5;
inline constexpr int kLayouts = 9;

class Array {
 public:
  Array(DType type, std::int64_t rows, std::int64_t cols, Layout layout = Layout::kDense) {
    const std::int64_t size = numeric::size_of(type);
    const std::int64_t block = 32 / size;
    const std::int64_t blocks = (cols + block - 1) / block;
    const engine::Axis axes[kLayouts][2] = {{{rows, cols * size}, {cols, size}},
                                            {{rows, (cols + 3) * size}, {cols, size}},
                                            {{rows, size}, {cols, rows * size}},
                                            {{rows, blocks * 64}, {cols, size, block, 64}},
                                            {{rows, blocks * 32}, {cols, size, block, 32}},
                                            {{rows, 0}, {cols, 0}},
                                            {{rows, size}, {cols, 0}},
                                            {{rows, 0}, {cols, size}},
                                            {{rows, 32}, {cols, size, block, 0}}};
    bytes_.assign(rows * (blocks + 1) * 64, std::byte{0x5a});
    view = {bytes_.data(), type, {axes[static_cast<int>(layout)][0], axes[static_cast<int>(layout)][1]}};
  }
  Array(const Array&) = delete;

  Array& fill(const std::vector<Bits>& values) {
    for (std::int64_t at = 0; at < view.count(); ++at) set(at / cols(), at % cols(), values[at]);
    return *this;
  }
  Array& randomize(unsigned seed, unsigned odd_one_in = 2) {
    return fill(sample(view.type, view.count(), seed, odd_one_in));
  }

  std::int64_t rows() const { return view.axes[0].extent; }
  std::int64_t cols() const { return view.axes[1].extent; }
  const std::vector<std::byte>& bytes() const { return bytes_; }

  Bits at(std::int64_t row, std::int64_t col) const {
    Bits bits = 0;
    std::memcpy(&bits, address(row, col), view.element_size());
    return bits;
  }
  void set(std::int64_t row, std::int64_t col, Bits bits) {
    std::memcpy(address(row, col), &bits, view.element_size());
  }

  // The elements along `axis`, at one index of the other.
  std::vector<Bits> line(int axis, std::int64_t index) const {
    std::vector<Bits> values(view.axes[axis].extent);
    for (std::int64_t k = 0; k < view.axes[axis].extent; ++k) values[k] = axis == 0 ? at(k, index) : at(index, k);
    return values;
  }

  engine::View view;

 private:
  std::byte* address(std::int64_t row, std::int64_t col) const {
    return view.base + view.axes[0].offset(row) + view.axes[1].offset(col);
  }

  std::vector<std::byte> bytes_;
};

// Seeded choices for a property test.
class Choices {
 public:
  explicit Choices(unsigned seed) : random_(seed) {}

  std::int64_t up_to(std::int64_t most) { return 1 + static_cast<std::int64_t>(random_() % most); }
  Layout layout() { return static_cast<Layout>(random_() % kLayouts); }
  Layout writable() { return static_cast<Layout>(random_() % kWritableLayouts); }

  // Sometimes none, sometimes the leading lanes, sometimes any.
  void mask(engine::View& view) {
    const std::int64_t kind = up_to(4);
    view.masked = kind <= 2 && view.axes[1].extent <= 128;
    view.mask = kind == 1 ? engine::LaneMask{random_(), random_()} : engine::LaneMask{~Bits{0} >> random_() % 64, 0};
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace tilehost::definition
