#include "tilehost/engine/special.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "support/simd_targets.hpp"

namespace tilehost::engine {
namespace {

// Any bits, ordinary sizes, and the neighbours of zeros, poles and the ends of domains.
std::vector<float> samples() {
  std::mt19937 random(1);
  std::vector<float> values = {0.0F, -0.0F, INFINITY, -INFINITY, NAN, -NAN, 0x1p-149F, 0x1p20F, 128, -149, 1000};
  for (int turn = 0; turn < 20000; ++turn) {
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(random())));
    values.push_back(std::ldexp(std::uniform_real_distribution<float>(-1, 1)(random), turn % 9));
    values.push_back(static_cast<float>(static_cast<double>(random() % 700000) * M_PI_2));
    values.push_back(std::bit_cast<float>(std::bit_cast<int>(turn % 2 == 0 ? 1.0F : -1.0F) + turn / 2 - 5000));
  }
  values.resize(values.size() / 32 * 32);
  return values;
}

void expect_like(SpecialOp op, double (*reference)(double), double ulps = 0.52) {
  SCOPED_TRACE(static_cast<int>(op));
  const std::vector<float> x = samples();
  std::vector<std::uint32_t> first;
  test::for_each_simd_target([&] {
    std::vector<float> y = x;
    evaluator_of(op)(y.data(), y.data(), std::ssize(y));
    std::vector<std::uint32_t> bits;
    for (std::size_t at = 0; at < x.size(); ++at) {
      const double exact = reference(x[at]);
      const auto nearest = static_cast<float>(exact);
      bits.push_back(std::bit_cast<std::uint32_t>(y[at]));
      if (std::isnan(exact) || std::isinf(nearest) || exact == 0) {
        ASSERT_EQ(bits.back(), std::bit_cast<std::uint32_t>(std::isnan(exact) ? NAN : nearest)) << x[at];
      } else {
        ASSERT_NEAR(y[at], exact, std::ldexp(ulps, std::max(std::ilogb(exact), -126) - 23)) << x[at];
      }
    }
    if (first.empty()) first = bits;
    EXPECT_TRUE(bits == first);
  });
}

TEST(Special, PowersAndLogarithms) {
  expect_like(SpecialOp::kExp2, exp2);
  expect_like(SpecialOp::kExpm1, expm1);
  expect_like(SpecialOp::kLog2, log2);
  expect_like(SpecialOp::kLog10, log10);
  expect_like(SpecialOp::kLog1p, log1p);
}

TEST(Special, Trigonometric) {
  expect_like(SpecialOp::kSin, sin);
  expect_like(SpecialOp::kCos, cos);
  expect_like(SpecialOp::kTan, tan);
  expect_like(SpecialOp::kAsin, asin);
  expect_like(SpecialOp::kAcos, acos);
  expect_like(SpecialOp::kAtan, atan);
}

TEST(Special, Hyperbolic) {
  expect_like(SpecialOp::kSinh, sinh);
  expect_like(SpecialOp::kCosh, cosh);
  expect_like(SpecialOp::kAsinh, asinh);
  expect_like(SpecialOp::kAcosh, acosh);
  expect_like(SpecialOp::kAtanh, atanh);
}

TEST(Special, Activations) {
  expect_like(SpecialOp::kErf, erf);
  const auto sigmoid = [](double x) { return std::isinf(static_cast<float>(exp(-x))) ? 0 : 1 / (1 + exp(-x)); };
  expect_like(SpecialOp::kSigmoid, sigmoid, 3);
}

}  // namespace
}  // namespace tilehost::engine
