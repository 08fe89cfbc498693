#include "tilehost/engine/reduce.hpp"
#include "tilehost/engine/column_plan.hpp"

#include <stdexcept>

#include "engine/map/array.hpp"

namespace tilehost::definition {
namespace {

// One result for each of `count` lines along `axis`.
Array results(DType type, int axis, std::int64_t count, Layout layout = Layout::kDense) {
  return {type, axis == 0 ? 1 : count, axis == 0 ? count : 1, layout};
}

TEST(Reduce, FollowsItsStatedOrderAlongEitherAxis) {
  for (unsigned seed = 0; seed < 528; ++seed) {
    Choices choose(seed);
    const DType type = kTypes[seed % std::size(kTypes)];
    const auto reduction = static_cast<Reduction>(seed % 4);
    const int axis = static_cast<int>(seed / 4 % 2);
    Array in(type, choose.up_to(seed % 7 == 0 ? 40 : 9),
             seed % 13 == 0 ? 128 : choose.up_to(axis == 0 || seed % 3 == 0 ? 70 : 300), choose.layout());
    in.randomize(seed, seed % 5 == 0 ? 10 : 1000);
    const std::int64_t count = in.view.axes[1 - axis].extent;
    std::vector<Bits> expected(count);
    for (std::int64_t at = 0; at < count; ++at) {
      expected[at] = axis == 0 ? reduce_in_order(reduction, type, in.line(axis, at))
                               : reduce_interleaved(reduction, type, in.line(axis, at));
    }
    const Layout layout = choose.writable();
    test::for_each_simd_target([&] {
      const Array out = results(type, axis, count, layout);
      engine::reduce(reduction, out.view, in.view, axis);
      ASSERT_EQ(out.line(1 - axis, 0), expected) << "seed " << seed;
    });
  }
}

TEST(Reduce, LeavesOutMaskedLanes) {
  for (const Layout layout : {Layout::kDense, Layout::kSpacedBlocks}) {
    Array in(DType::kF16, 1, 128, layout);
    for (int col = 0; col < 128; ++col) in.set(0, col, number(DType::kF16, col));
    in.view.masked = true;
    in.view.mask = {0b10100, 0b1};
    test::for_each_simd_target([&] {
      const Array sum(DType::kF16, 1, 1);
      const Array index(DType::kU32, 1, 1);
      engine::reduce(Reduction::kSum, sum.view, in.view, 1);
      engine::arg_reduce(Reduction::kMin, index.view, nullptr, in.view, 1);
      EXPECT_EQ(real(DType::kF16, sum.at(0, 0)), 2 + 4 + 64);
      EXPECT_EQ(index.at(0, 0), 2U);
    });
  }
}

TEST(Reduce, TakesTheMiddleOfThreeAxes) {
  const std::int32_t in[2][3][2] = {{{1, 9}, {5, 2}, {3, 4}}, {{7, 0}, {6, 1}, {8, 1}}};
  std::vector<std::int32_t> largest(4);
  std::vector<std::int32_t> index(4);
  const engine::View values(largest.data(), DType::kI32, {{2, 8}, {1, 0}, {2, 4}});
  engine::arg_reduce(Reduction::kMax, {index.data(), DType::kI32, {{2, 8}, {1, 0}, {2, 4}}}, &values,
                     {in, DType::kI32, {{2, 24}, {3, 8}, {2, 4}}}, 1);
  EXPECT_EQ(largest, (std::vector{5, 9, 8, 1}));
  EXPECT_EQ(index, (std::vector{1, 0, 2, 1}));
}

TEST(Reduce, PairwiseJoinsAdjacentRows) {
  for (std::int64_t rows = 1; rows < 73; ++rows) {
    const DType type = rows / 8 % 2 == 0 ? DType::kF16 : DType::kF32;
    Array in(type, rows, 19);
    in.randomize(rows, 1000);
    test::for_each_simd_target([&] {
      const Array out(type, 1, 19);
      const bool last = rows % 3 == 0;
      engine::reduce_pairwise(Reduction::kSum, out.view, in.view,
                              last ? engine::OddRow::kJoinsLast : engine::OddRow::kJoinsFirst);
      for (int col = 0; col < 19; ++col) ASSERT_EQ(out.at(0, col), sum_pairwise(type, in.line(0, col), last)) << rows;
    });
  }
}

TEST(Reduce, AColumnPlanGivesTheSameBitsEvenOntoTheFirstRow) {
  for (const DType type : {DType::kF16, DType::kF32}) {
    for (const std::int64_t rows : {8, 16, 32, 64, 128, 512}) {
      test::for_each_simd_target([&] {
        for (const bool pairwise : {false, true}) {
          Array in(type, rows, 150, Layout::kPadded);
          in.randomize(rows, 100000);
          const Array expected(type, 1, 150);
          pairwise ? engine::reduce_pairwise(Reduction::kSum, expected.view, in.view, engine::OddRow::kJoinsLast)
                   : engine::reduce(Reduction::kSum, expected.view, in.view, 0);
          engine::View out = in.view;
          out.axes[0].extent = 1;
          const auto plan_for = [&] {
            return pairwise ? engine::ColumnPlan::pairwise(out, in.view)
                            : engine::ColumnPlan::in_order(Reduction::kSum, out, in.view);
          };
          plan_for().value().run(out.base, in.view.base);
          EXPECT_EQ(in.line(1, 0), expected.line(1, 0));
          out.base += 32;
          EXPECT_FALSE(plan_for());
        }
      });
    }
  }
}

// Sums of f16 and bf16 are rounded by arithmetic, which ties, binades' ends, overflow and -0 put to the test.
TEST(Reduce, HalfSumsRoundAsConversionsDo) {
  for (unsigned seed = 0; seed < 480; ++seed) {
    const DType type = seed < 240 ? DType::kF16 : DType::kBF16;
    const int fraction_bits = type == DType::kF16 ? 10 : 7;
    std::mt19937 random(seed);
    constexpr std::int64_t kRows[] = {2, 3, 8, 256, 24, 64};
    Array in(type, kRows[seed % 6], 128 + seed % 50);
    // Those of bf16 are at either end of its range.
    Bits top = 3 + seed / 6 % 28;
    if (type == DType::kBF16 && top > 10) top += 224;
    for (std::int64_t row = 0; row < in.rows(); ++row) {
      for (std::int64_t col = 0; col < in.cols(); ++col) {
        const Bits exponent = top - random() % std::min<Bits>(top + 1, col % 2 == 0 ? 2 : 16);
        const Bits fraction = col % 3 == 0 ? random() : random() % 3 - 1;
        in.set(row, col,
               (col % 5 == 0 ? 0 : random() % 2 << 15) | exponent << fraction_bits | fraction % (1 << fraction_bits));
      }
      if (seed % 7 < 2) in.set(row, 5, seed % 7 == 1 && row == 1 ? 0 : sign_bit(type));
    }
    test::for_each_simd_target([&] {
      const Array in_order(type, 1, in.cols());
      const Array pairwise(type, 1, in.cols());
      engine::reduce(Reduction::kSum, in_order.view, in.view, 0);
      engine::reduce_pairwise(Reduction::kSum, pairwise.view, in.view, engine::OddRow::kJoinsLast);
      for (int col = 0; col < in.cols(); ++col) {
        ASSERT_EQ(in_order.at(0, col), reduce_in_order(Reduction::kSum, type, in.line(0, col))) << seed;
        ASSERT_EQ(pairwise.at(0, col), sum_pairwise(type, in.line(0, col), true)) << seed;
      }
    });
  }
}

void expect_column_products(const Array& in, unsigned seed) {
  const DType type = in.view.type;
  std::vector<Bits> expected(in.cols());
  for (int col = 0; col < in.cols(); ++col) expected[col] = reduce_in_order(Reduction::kProduct, type, in.line(0, col));
  test::for_each_simd_target([&] {
    const Array out(type, 1, in.cols());
    engine::reduce(Reduction::kProduct, out.view, in.view, 0);
    ASSERT_EQ(out.line(1, 0), expected) << seed;
  });
}

// Factors near 1 stay on the quick way. One column then strays to each size, or meets an edge value, and may come back.
TEST(Reduce, HalfProductsRoundAsConversionsDo) {
  for (unsigned seed = 0; seed < 1200; ++seed) {
    const bool is_f16 = seed < 400;
    const DType type = is_f16 ? DType::kF16 : DType::kBF16;
    const std::vector<Bits> edges = edge_values(type);
    std::mt19937 random(seed);
    Array in(type, seed % 4 == 0 ? 150 : 2 + seed % 21, 128 + seed % 50);
    // Short fractions make ties.
    const Bits kept = seed % 3 != 0 ? 0xffff : is_f16 ? 0xffe0 : 0xfffc;
    for (std::int64_t row = 0; row < in.rows(); ++row) {
      for (std::int64_t col = 0; col < in.cols(); ++col) {
        in.set(row, col, (random() % 2 << 15 | (is_f16 ? 0x3bc0 + random() % 0x70 : 0x3f70 + random() % 0x18)) & kept);
      }
    }
    const auto col = static_cast<std::int64_t>(random() % in.cols());
    const auto first = static_cast<std::int64_t>(random() % in.rows());
    const int stray = is_f16 ? static_cast<int>(seed / 2 % 25) - 12 : static_cast<int>(seed / 2 % 151) - 75;
    for (std::int64_t row = first; row < std::min(first + 4, in.rows()); ++row) {
      const double factor = std::ldexp(real(type, in.at(row, col)), row < first + 2 ? stray : -stray);
      if (seed % 2 == 0) in.set(row, col, rounded(type, factor));
    }
    if (seed % 4 == 1) in.set(first, col, edges[seed / 4 % edges.size()]);
    expect_column_products(in, seed);
  }
}

TEST(Reduce, HalfProductsThatSinkToZeroKeepTheirSignsAndMeetNaNs) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const DType type = seed % 2 == 0 ? DType::kF16 : DType::kBF16;
    const std::vector<Bits> edges = edge_values(type);
    std::mt19937 random(seed);
    Array in(type, 40 + seed, 150);
    std::uniform_real_distribution<double> factors(-0.02, 0.02);
    for (std::int64_t row = 0; row < in.rows(); ++row) {
      for (std::int64_t col = 0; col < in.cols(); ++col) in.set(row, col, rounded(type, factors(random)));
    }
    for (std::size_t col = 0; col < std::min<std::size_t>(edges.size(), 150); ++col)
      in.set(in.rows() - 1 - seed % 5, static_cast<std::int64_t>(col), edges[col]);
    expect_column_products(in, seed);
  }
}

TEST(Reduce, ExtremesOfHalvesSeeEveryEdgeValueBesideEitherSign) {
  for (const DType type : {DType::kF16, DType::kBF16}) {
    std::vector<Bits> edges = edge_values(type);
    edges.push_back(0xffff);
    for (const Bits edge : edges) {
      for (const double others : {2.0, -2.0}) {
        Array in(type, 19, 128);
        in.fill(std::vector<Bits>(19 * 128, number(type, others)));
        in.set(17, 70, edge);
        for (const Reduction extreme : {Reduction::kMin, Reduction::kMax}) {
          test::for_each_simd_target([&] {
            const Array out(type, 19, 1);
            engine::reduce(extreme, out.view, in.view, 1);
            for (int row = 0; row < 19; ++row) {
              ASSERT_EQ(out.at(row, 0), reduce_interleaved(extreme, type, in.line(1, row))) << std::hex << edge;
            }
          });
        }
      }
    }
  }
}

TEST(ArgReduce, FindsTheFirstExtremeOrNaN) {
  for (unsigned seed = 0; seed < 288; ++seed) {
    Choices choose(seed);
    const DType type = kTypes[seed % 9];
    const Reduction extreme = seed % 2 == 0 ? Reduction::kMin : Reduction::kMax;
    const int axis = static_cast<int>(seed / 2 % 2);
    Array in(type, 1 + choose.up_to(axis == 0 ? 12 : 3), choose.up_to(300), choose.layout());
    in.randomize(seed, seed % 5 == 0 ? 4 : 1000);
    const std::int64_t count = in.view.axes[1 - axis].extent;
    std::vector<Bits> indices(count);
    std::vector<Bits> values(count);
    for (std::int64_t at = 0; at < count; ++at) {
      indices[at] = index_of_extreme(extreme, type, in.line(axis, at));
      values[at] = axis == 0 ? reduce_in_order(extreme, type, in.line(axis, at))
                             : reduce_interleaved(extreme, type, in.line(axis, at));
    }
    const Layout layout = choose.writable();
    test::for_each_simd_target([&] {
      const Array index = results(seed % 7 < 3 ? DType::kI16 : DType::kU32, axis, count, layout);
      const Array value = results(type, axis, count, layout);
      engine::arg_reduce(extreme, index.view, &value.view, in.view, axis);
      ASSERT_EQ(index.line(1 - axis, 0), indices) << "seed " << seed;
      ASSERT_EQ(value.line(1 - axis, 0), values) << "seed " << seed;
    });
  }
}

TEST(ArgReduce, CountsMoreRowsThanAnElementCan) {
  for (const int rows : {255, 256, 257}) {
    Array in(DType::kU8, rows, 300);
    for (int row = 0; row < rows; ++row) {
      for (int col = 0; col < in.cols(); ++col) in.set(row, col, row == col % rows ? 9 : 1);
    }
    test::for_each_simd_target([&] {
      const Array index(DType::kU32, 1, in.cols());
      engine::arg_reduce(Reduction::kMax, index.view, nullptr, in.view, 0);
      for (int col = 0; col < in.cols(); ++col) ASSERT_EQ(index.at(0, col), col % rows);
    });
  }
}

TEST(ArgReduce, TakesEitherZeroAsTheExtreme) {
  for (const DType type : {DType::kF32, DType::kF16, DType::kBF16}) {
    constexpr int kSide = 130;
    Array in(type, kSide, kSide);
    in.fill(std::vector<Bits>(kSide * kSide, number(type, -1)));
    for (int at = 0; at < kSide; ++at) {
      in.set(at, kSide - 1, 0);
      in.set(kSide - 1, at, 0);
      in.set(at, at, sign_bit(type));
    }
    for (const int axis : {0, 1}) {
      test::for_each_simd_target([&] {
        const Array index = results(DType::kU32, axis, kSide, Layout::kDense);
        engine::arg_reduce(Reduction::kMax, index.view, nullptr, in.view, axis);
        const std::vector<Bits> found = index.line(1 - axis, 0);
        for (Bits at = 0; at + 1 < kSide; ++at) ASSERT_EQ(found[at], at);
      });
    }
  }
}

TEST(Reduce, RefusesWhatIsNotDefined) {
  const Array in(DType::kI64, 2, 2);
  const Array out(DType::kI64, 2, 1);
  EXPECT_THROW(engine::reduce(Reduction::kSum, out.view, in.view, 2), std::invalid_argument);
  EXPECT_THROW(engine::reduce(Reduction::kSum, out.view, Array(DType::kI64, 2, 0).view, 1), std::invalid_argument);
  EXPECT_THROW(engine::arg_reduce(Reduction::kMax, out.view, nullptr, in.view, 1), std::invalid_argument);
}

}  // namespace
}  // namespace tilehost::definition
