// A matrix of any type in one of several layouts. It ends at an unmapped page, so that an overrun faults.
#pragma once

#include <sys/mman.h>

#include <cstring>

#include "tilehost/engine/view.hpp"

namespace tilehost::test {

// The fractal layouts are named by the order of the fractals, then of the elements in one: Z by rows, N by columns.
enum class Order { kRows, kColumns, kZz, kNz, kZn, kScattered, kOddTiles };
inline constexpr int kOrderCount = 7;

class Matrix {
 public:
  Matrix(numeric::DType type, std::int64_t rows, std::int64_t cols, Order order, std::int64_t fractal_bytes = 32) {
    const std::int64_t size = numeric::size_of(type);
    const std::int64_t width = fractal_bytes / size;
    const auto padded = [](std::int64_t extent, std::int64_t unit) { return (extent + unit - 1) / unit * unit; };
    const engine::Axis layouts[kOrderCount][2] = {
        {{rows, cols * size}, {cols, size}},
        {{rows, size}, {cols, rows * size}},
        {{rows, fractal_bytes, 16, 16 * padded(cols, width) * size}, {cols, size, width, 16 * fractal_bytes}},
        {{rows, fractal_bytes}, {cols, size, width, padded(rows, 16) * fractal_bytes}},
        {{rows, size, width, padded(cols, 16) * fractal_bytes}, {cols, fractal_bytes}},
        {{rows, -2 * cols * size}, {cols, 2 * size}},
        {{rows, 2 * cols * size + 32, 5, 6 * (2 * cols * size + 32)}, {cols, size, 3, 4 * size}},
    };
    const auto& axes = layouts[static_cast<int>(order)];
    view = engine::View(nullptr, type, {axes[0], axes[1]});
    const engine::ByteSpan span = view.span();

    mapped_ = padded(span.end - span.begin + 1, kPage) + kPage;
    pages_ =
        static_cast<std::byte*>(mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages_ + mapped_ - kPage, kPage, PROT_NONE);
    view.base = pages_ + mapped_ - kPage - span.end;
    std::memset(pages_, 0x5a, mapped_ - kPage);
  }
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;
  ~Matrix() { munmap(pages_, mapped_); }

  std::uint32_t get(std::int64_t row, std::int64_t col) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, at(row, col), view.element_size());
    return bits;
  }

  void set(std::int64_t row, std::int64_t col, std::uint32_t bits) const {
    std::memcpy(at(row, col), &bits, view.element_size());
  }

  template <typename Next>
  void generate(Next next) const {
    for (std::int64_t row = 0; row < view.axes[0].extent; ++row) {
      for (std::int64_t col = 0; col < view.axes[1].extent; ++col) set(row, col, next());
    }
  }

  // Whether every byte that is no element still has its first value. It overwrites the elements.
  bool kept_its_gaps() const {
    generate([] { return 0x5a5a5a5a; });
    return pages_[0] == std::byte{0x5a} && std::memcmp(pages_, pages_ + 1, mapped_ - kPage - 1) == 0;
  }

  engine::View view;

 private:
  static constexpr std::int64_t kPage = 65536;

  std::byte* at(std::int64_t row, std::int64_t col) const {
    return view.base + view.axes[0].offset(row) + view.axes[1].offset(col);
  }

  std::byte* pages_;
  std::int64_t mapped_;
};

}  // namespace tilehost::test
