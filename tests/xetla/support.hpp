// Matrices in device memory, and launches, for the XeTLA tests.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <vector>
#include <xetla.hpp>

#include "support/device_test.hpp"

namespace tilehost::testing {

using namespace gpu::xetla;

inline constexpr gpu_arch kXe = gpu_arch::Xe;
inline constexpr mem_layout kByRows = mem_layout::row_major;
inline constexpr mem_layout kByColumns = mem_layout::col_major;

template <typename T, mem_layout kLayout = kByRows, mem_space kSpace = mem_space::global>
using Desc = mem_desc_t<T, kLayout, kSpace>;

template <typename T, mem_layout kLayout = kByRows>
class Matrix {
 public:
  Matrix(std::uint32_t rows, std::uint32_t columns) : rows(rows), columns(columns), memory_(rows * columns) {}
  // Seeded multiples of `step`, from `low` to `high` of them.
  Matrix(std::uint32_t rows, std::uint32_t columns, int low, int high, double step = 1) : Matrix(rows, columns) {
    std::minstd_rand random(rows * 31 + columns + high);
    std::generate_n(data(), rows * columns, [&] { return T((low + int(random() % (high - low + 1))) * step); });
  }

  T* data() const { return memory_.data(); }
  std::uint32_t pitch() const { return kLayout == kByRows ? columns : rows; }
  mem_shape_t<> shape() const { return {columns, rows, pitch()}; }
  Desc<T, kLayout> desc(int x = 0, int y = 0) const { return {data(), shape(), {x, y}}; }
  T& operator()(int row, int column) const {
    return data()[kLayout == kByRows ? row * columns + column : column * rows + row];
  }

  const std::uint32_t rows;
  const std::uint32_t columns;

 private:
  DeviceArray<T> memory_;
};

template <typename M, typename Expected>
void expect_elements(const M& matrix, const Expected& expected, double tolerance = 0) {
  for (int row = 0; row < int(matrix.rows); ++row) {
    for (int column = 0; column < int(matrix.columns); ++column) {
      ASSERT_NEAR(double(matrix(row, column)), double(expected(row, column)), tolerance) << row << ", " << column;
    }
  }
}

template <typename A, typename B>
double dot(const A& a, const B& b, int row, int column) {
  double sum = 0;
  for (std::uint32_t k = 0; k < a.columns; ++k) sum += double(a(row, k)) * double(b(k, column));
  return sum;
}

// Runs `kernel(sub-group)` in one work-group that has declared every resource.
template <typename Kernel>
void run_work_group(int sub_groups, const Kernel& kernel) {
  sycl::queue().parallel_for(sycl::nd_range<1>(sub_groups, sub_groups), [&](sycl::nd_item<1> item) {
    slm_barrier_init<128 * 1024, 32>();
    kernel(static_cast<int>(item.get_local_linear_id()));
  });
}

template <typename Kernel>
void run_universal(const typename Kernel::arguments_t& arguments) {
  sycl::queue().parallel_for(Kernel::get_nd_range(arguments), [&](sycl::nd_item<3> item) {
    slm_barrier_init<Kernel>();
    Kernel()(item, arguments);
  });
}

template <typename Tile, typename Memory,
          msg_type kMessage = subgroup::msg_type_v<typename Tile::tile_desc, Memory::space>>
auto payload(const Memory& memory) {
  return subgroup::mem_payload_t<Memory, typename Tile::tile_desc, kMessage, kXe>(memory);
}

// Fails the test if the checker finds an error.
class XetlaTest : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(findings.errors(), ::testing::IsEmpty()); }

  Findings findings;
};

}  // namespace tilehost::testing
