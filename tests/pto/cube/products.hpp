// The tests of TMATMUL and TGEMV that hold on both chips. The engine's own tests cover rounding and special values.
#pragma once

#include <gmock/gmock.h>

#include "pto/support.hpp"
#include "tilehost/dialects/pto/cube/instructions.hpp"

namespace tilehost::testing {
namespace {

using namespace ::pto;
using ::testing::HasSubstr;

template <typename T>
using SumOf = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

template <typename T>
std::vector<float> as_floats(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

// Row-major, with the valid region at the top left.
struct Plain {
  std::vector<float> values;
  int cols;

  float& at(int row, int col) { return values[row * cols + col]; }
};

template <typename Tile>
Plain read(const Tile& tile) {
  return {as_floats(get(tile)), Tile::Cols};
}

// Small whole numbers, which every type holds and sums exactly.
template <typename Tile>
Tile filled(std::uint32_t address, unsigned seed) {
  const auto tile = placed<Tile>(address);
  put(tile, random_integers<typename Tile::DType>(Tile::Numel, -7, 7, seed));
  return tile;
}

inline void add_product(Plain& c, Plain a, Plain b, int m, int k, int n) {
  for (int row = 0; row < m; ++row) {
    for (int col = 0; col < n; ++col) {
      for (int step = 0; step < k; ++step) c.at(row, col) += a.at(row, step) * b.at(step, col);
    }
  }
}

inline void start_from(Plain& c, const std::vector<float>& bias, int m, int n) {
  for (int at = 0; at < m * n; ++at) c.at(at / n, at % n) = bias[at % n];
}

// Sums outside the valid region must keep their values.
template <typename A, typename B = A>
void expect_matmul_forms() {
  constexpr int kM = 19, kK = 61, kN = 35;
  run_pto([] {
    auto a = filled<TileLeft<A, 32, 64, kM, kK>>(1024, 1);
    auto b = filled<TileRight<B, 64, 48, kK, kN>>(512, 2);
    auto c = filled<TileAcc<SumOf<A>, 32, 48, kM, kN>>(2048, 3);
    auto bias = filled<Tile<TileType::Bias, SumOf<A>, 1, 48>>(64, 4);
    Plain expected = read(c);
    const auto expect_added = [&] {
      add_product(expected, read(a), read(b), kM, kK, kN);
      EXPECT_EQ(read(c).values, expected.values);
    };
    TMATMUL_ACC(c, c, a, b);
    expect_added();
    TMATMUL_ACC<AccPhase::Final>(c, a, b);
    expect_added();
    TMATMUL(c, a, b);
    start_from(expected, std::vector<float>(kN), kM, kN);
    expect_added();
    TMATMUL_BIAS(c, a, b, bias);
    start_from(expected, read(bias).values, kM, kN);
    expect_added();
  });
}

// A vector is one plain row of L0A.
template <typename T>
void expect_gemv_forms() {
  constexpr int kK = 61, kN = 35;
  run_pto([] {
    const auto row = filled<Tile<TileType::Left, T, 1, 512>>(0, 1);
    auto a = placed<TileLeft<T, 1, 512, 1, kK>>(0);
    auto b = filled<TileRight<T, 64, 48, kK, kN>>(0, 2);
    auto c = filled<TileAcc<SumOf<T>, 16, 48, 1, kN>>(0, 3);
    auto bias = filled<Tile<TileType::Bias, SumOf<T>, 1, 48>>(0, 4);
    Plain expected = read(c);
    const auto expect_added = [&] {
      add_product(expected, read(row), read(b), 1, kK, kN);
      EXPECT_EQ(read(c).values, expected.values);
    };
    TGEMV_ACC(c, c, a, b);
    expect_added();
    TGEMV(c, a, b);
    start_from(expected, std::vector<float>(kN), 1, kN);
    expect_added();
    TGEMV_BIAS<AccPhase::Partial>(c, a, b, bias);
    start_from(expected, read(bias).values, 1, kN);
    expect_added();
  });
}

inline void expect_common_types() {
  expect_matmul_forms<std::int8_t>();
  expect_matmul_forms<half>();
  expect_matmul_forms<bfloat16_t>();
  expect_matmul_forms<float>();
  expect_gemv_forms<std::int8_t>();
  expect_gemv_forms<float>();
}

// `tie` is half of the last place that the chip keeps.
inline void expect_shortened_inputs(float tie) {
  run_pto([tie] {
    auto a = placed<TileLeft<float, 16, 8, 16, 1>>(0);
    auto b = placed<TileRight<float, 8, 16, 1, 16>>(0);
    auto c = placed<TileAcc<float, 16, 16>>(0);
    put(a, std::vector<float>(128, 1 + tie));
    put(b, std::vector<float>(128, 1));
    const auto product = [&] {
      TMATMUL(c, a, b);
      return get(c)[0];
    };
    a.SetMadTF32Mode(RoundMode::CAST_RINT);
    EXPECT_EQ(product(), 1);
    a.SetMadTF32Mode(RoundMode::CAST_ROUND);
    EXPECT_EQ(product(), 1 + 2 * tie);
    a.ResetMadMode();
    EXPECT_EQ(product(), 1 + tie);
  });
}

// The texts of every finding, warnings included.
template <typename Kernel>
std::string findings_of(const Kernel& kernel) {
  const Findings findings;
  launch(detail::kArch, kernel);
  std::string texts;
  for (const device::Finding& finding : findings.all()) texts += finding.text + "\n";
  return texts;
}

}  // namespace
}  // namespace tilehost::testing
