// Every type, layout and kind of start against a scalar definition, bit for bit, on every SIMD target.
#include "tilehost/engine/matmul.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

#include "engine/matmul/matrix.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/engine/matmul/packed_copy.hpp"
#include "tilehost/numeric/formats.hpp"

namespace tilehost::test {
namespace {

using engine::InputRounding;
using numeric::bits_of;
using numeric::DType;
using numeric::float_of;
using enum numeric::DType;

enum class Start { kZero, kInPlace, kOther, kBias };
// Moderate values keep sums finite. Wild ones bring infinities, NaNs, subnormals and underflow.
enum class Values { kModerate, kWild, kTiny };

struct Case {
  DType a;
  DType b;
  int m;
  int k;  // Values, even for 4-bit types.
  int n;
  Order a_order = Order::kZz;
  Order b_order = Order::kZn;
  Order c_order = Order::kNz;
  Start start = Start::kZero;
  Values values = Values::kModerate;
  bool scaled = false;
  InputRounding rounding = {};
  bool keeps_b = false;  // The product that is checked uses the B that an earlier one packed.
};

std::uint32_t random_bits(DType type, Values values, std::mt19937& random) {
  if (numeric::is_integer(type))
    return values == Values::kModerate ? random() : random() % 2 == 0 ? 0x7fffff80 : 0x8000007f ^ (random() & 0x80);
  if (numeric::is_packed_pair(type) || (values == Values::kWild && random() % 8 == 0)) return random();
  const int exponent = values == Values::kTiny ? (type == kF32 || type == kBF16 ? -70 : -16) : -3;
  const double value = std::ldexp(std::uniform_real_distribution<double>(-1, 1)(random), exponent + int(random() % 9));
  return numeric::encode(type, numeric::exact(value));
}

float shorten(float value, InputRounding rounding) {
  if (!std::isfinite(value) || value == 0) return value;
  const double step = std::ldexp(1.0, std::max(std::ilogb(value), -126) - rounding.fraction_bits);
  return static_cast<float>((rounding.ties_away ? std::round(value / step) : std::nearbyint(value / step)) * step);
}

// The values of each row of A or column of B.
std::vector<std::vector<float>> lines_of(const Matrix& matrix, const Matrix& scales, bool left, const Case& test) {
  const DType type = matrix.view.type;
  const bool pairs = numeric::is_packed_pair(type);
  std::vector<std::vector<float>> lines(left ? test.m : test.n);
  for (int line = 0; line < int(lines.size()); ++line) {
    const auto get = [&](const Matrix& from, int k) { return left ? from.get(line, k) : from.get(k, line); };
    for (int k = 0; k < test.k; ++k) {
      const std::uint32_t code = pairs ? get(matrix, k / 2) >> (k % 2 * 4) & 15 : get(matrix, k);
      float value = type == kU8     ? float(code)
                    : type == kI8   ? float(std::int8_t(code))
                    : type == kI4x2 ? float(int(code ^ 8) - 8)
                                    : numeric::decode(type, code);
      if (type == kF32) value = shorten(value, test.rounding);
      if (test.scaled) value *= numeric::decode(kF8E8M0, get(scales, k / engine::kScaleBlock));
      lines[line].push_back(value);
    }
  }
  return lines;
}

float flushed(float value) { return std::fabs(value) < FLT_MIN ? std::copysign(0.0F, value) : value; }

std::uint32_t dot(DType type, std::uint32_t start, const std::vector<float>& a, const std::vector<float>& b) {
  const std::size_t depth = a.size();
  const float* x = a.data();
  const float* y = b.data();
  if (numeric::is_integer(type)) {
    for (std::size_t k = 0; k < depth; ++k) start += static_cast<std::uint32_t>(int(x[k] * y[k]));
    return start;
  }
  float sum = float_of(start);
  if (type == kF32 || type == kF16) {
    for (std::size_t k = 0; k < depth; ++k) sum = std::fma(x[k], y[k], sum);
  } else {
    for (std::size_t at = 0; at < (depth + 1) / 2 * 2; ++at) {
      const std::size_t k = at ^ 1;
      sum = flushed(k < depth ? std::fma(flushed(x[k]), flushed(y[k]), flushed(sum)) : flushed(sum) + 0.0F);
    }
  }
  return std::isnan(sum) ? 0x7fc00000 : bits_of(sum);
}

void expect_product(const Case& test, unsigned seed = 1) {
  SCOPED_TRACE(testing::Message() << name_of(test.a) << " x " << name_of(test.b) << ", " << test.m << " x " << test.k
                                  << " x " << test.n << ", orders " << int(test.a_order) << int(test.b_order)
                                  << int(test.c_order) << ", start " << int(test.start) << ", values "
                                  << int(test.values));
  std::mt19937 random(seed);
  const DType sum_type = numeric::is_integer(test.a) ? kI32 : kF32;
  ASSERT_TRUE(engine::can_matmul(sum_type, test.a, test.b));
  const auto stored = [&](DType type) { return numeric::is_packed_pair(type) ? test.k / 2 : test.k; };
  const int blocks = (test.k + engine::kScaleBlock - 1) / engine::kScaleBlock;
  const Matrix a(test.a, test.m, stored(test.a), test.a_order);
  const Matrix b(test.b, stored(test.b), test.n, test.b_order);
  const Matrix a_scales(kF8E8M0, test.m, blocks, test.a_order, 2);
  const Matrix b_scales(kF8E8M0, blocks, test.n, test.b_order, 2);
  Matrix start(sum_type, test.start == Start::kBias ? 1 : test.m, test.n, Order::kRows);
  a.generate([&] { return random_bits(test.a, test.values, random); });
  b.generate([&] { return random_bits(test.b, test.values, random); });
  start.generate([&] { return test.start == Start::kZero ? 0 : random_bits(sum_type, test.values, random); });
  const auto scale = [&] {
    return test.values == Values::kWild ? random() : (test.values == Values::kTiny ? 60 : 120) + random() % 12;
  };
  a_scales.generate(scale);
  b_scales.generate(scale);
  if (test.start == Start::kBias) start.view.axes[0] = {test.m, 0};

  const auto rows = lines_of(a, a_scales, true, test);
  const auto columns = lines_of(b, b_scales, false, test);
  std::vector<std::uint32_t> expected;
  for (int row = 0; row < test.m; ++row) {
    for (int col = 0; col < test.n; ++col)
      expected.push_back(dot(test.a, start.get(row, col), rows[row], columns[col]));
  }

  const Matrix c(sum_type, test.m, test.n, test.c_order, 64);
  for_each_simd_target([&] {
    for (const bool dot_instructions : {true, false}) {
      if (test.start == Start::kInPlace)
        c.generate([&, at = 0]() mutable { return ++at, start.get((at - 1) / test.n, (at - 1) % test.n); });
      const engine::View* from = test.start == Start::kZero      ? nullptr
                                 : test.start == Start::kInPlace ? &c.view
                                                                 : &start.view;
      const engine::MatmulOptions options = {from, test.scaled ? &a_scales.view : nullptr,
                                             test.scaled ? &b_scales.view : nullptr, test.rounding, dot_instructions};
      if (test.keeps_b) {
        engine::PackedCopy copy;
        engine::matmul(Matrix(sum_type, test.m, test.n, Order::kRows).view, a.view, b.view, options, copy);
        engine::matmul(c.view, a.view, b.view, options, copy);
      } else {
        engine::matmul(c.view, a.view, b.view, options);
      }
      for (int at = 0; at < test.m * test.n; ++at) {
        if (c.get(at / test.n, at % test.n) == expected[at]) continue;
        FAIL() << "at " << at / test.n << ", " << at % test.n << " with dot instructions " << dot_instructions << ": "
               << std::hex << c.get(at / test.n, at % test.n) << ", not " << expected[at];
      }
      ASSERT_TRUE(c.kept_its_gaps());
    }
  });
}

constexpr std::pair<DType, DType> kTypes[] = {
    {kI8, kI8},
    {kU8, kI8},
    {kI8, kU8},
    {kU8, kU8},
    {kI4x2, kI4x2},
    {kI8, kI4x2},
    {kU8, kI4x2},
    {kF16, kF16},
    {kF32, kF32},
    {kF16, kF32},
    {kBF16, kBF16},
    {kF8E4M3, kF8E5M2},
    {kF8E5M2, kF8E4M3},
    {kHiF8, kHiF8},
    {kF4E2M1x2, kF4E1M2x2},
    {kF4E1M2x2, kF4E2M1x2},
};

bool takes_scales(DType type) { return !numeric::is_integer(type) && numeric::size_of(type) == 1; }

TEST(Matmul, EveryTypeInTheChipsLayouts) {
  for (const auto& [a, b] : kTypes) {
    for (const Values values : {Values::kModerate, Values::kWild, Values::kTiny}) {
      const int k = values == Values::kModerate ? 128 : 6;
      expect_product({.a = a, .b = b, .m = 21, .k = k, .n = 80, .start = Start::kInPlace, .values = values});
      if (takes_scales(a))
        expect_product({.a = a, .b = b, .m = 16, .k = 66, .n = 33, .values = values, .scaled = true});
    }
  }
}

TEST(Matmul, SeededShapesLayoutsAndStarts) {
  std::mt19937 random(7);
  const auto below = [&](int limit) { return int(random() % limit); };
  for (unsigned round = 0; round < 320; ++round) {
    const auto [a, b] = kTypes[round % std::size(kTypes)];
    const int k = 1 + below(90);
    const bool pairs = numeric::is_packed_pair(a) || numeric::is_packed_pair(b);
    expect_product({a, b, 1 + below(36), pairs ? 2 * k : k, 1 + below(round % 3 == 0 ? 120 : 40),
                    Order(below(kOrderCount)), Order(below(kOrderCount)), Order(below(kOrderCount)), Start(below(4)),
                    Values(below(8) % 6 % 3), takes_scales(a) && below(2) == 0},
                   round);
  }
}

TEST(Matmul, CrossesEveryBlockBoundary) {
  for (const auto& [a, b] : kTypes) {
    expect_product({a, b, 17, 1100, 18, Order::kRows, Order::kRows, Order::kRows, Start::kBias, Values::kModerate,
                    takes_scales(a)});
    expect_product({a, b, 1, 1088, 32, Order::kNz, Order::kZn, Order::kNz, Start::kInPlace});
  }
  expect_product({kI8, kI8, 275, 9, 530, Order::kColumns, Order::kColumns, Order::kRows, Start::kOther});
  expect_product({kF16, kF16, 275, 3, 530, Order::kZz, Order::kZn, Order::kNz, Start::kBias});
}

TEST(Matmul, RowMajorBIsPackedAcrossAndKept) {
  for (const DType type : {kI8, kF16, kBF16, kF32}) {
    Case test = {type, type, 2, 131, 603, Order::kRows, Order::kRows, Order::kRows};
    expect_product(test);
    test.keeps_b = true;
    test.m = 17;
    test.k = 512 / numeric::size_of(type) + 3;
    expect_product(test);
  }
}

TEST(Matmul, OneRowTakesARowMajorBAsItLies) {
  for (unsigned round = 0; round < 144; ++round) {
    const DType type = round < 48 ? kF16 : round < 96 ? kBF16 : kF32;
    const int k = int(round * 5 % 41);
    expect_product(
        {type, type, 1, k, round % 16 < 2 ? 2080 : 16 * int(1 + round % 5), Order(round % kOrderCount), Order::kRows,
         round % 3 == 0 ? Order::kNz : Order::kRows, Start(round / 2 % 4), Values(round / 8 % 3)},
        round);
  }
  expect_product({.a = kF32, .b = kF32, .m = 1, .k = 9, .n = 32, .b_order = Order::kRows, .rounding = {10, false}});
}

TEST(Matmul, ShortensF32Inputs) {
  for (const InputRounding rounding :
       {InputRounding{10, false}, {10, true}, {11, false}, {11, true}, {22, false}, {22, true}}) {
    for (const Values values : {Values::kModerate, Values::kWild}) {
      expect_product({.a = kF32, .b = kF32, .m = 16, .k = 9, .n = 20, .values = values, .rounding = rounding});
    }
  }
}

TEST(Matmul, NoDepthLeavesTheStart) {
  expect_product({.a = kI8, .b = kI8, .m = 17, .k = 0, .n = 35, .start = Start::kBias});
  expect_product({.a = kF16, .b = kF16, .m = 17, .k = 0, .n = 35});
}

TEST(Matmul, RefusesMixedFamilies) {
  EXPECT_FALSE(engine::can_matmul(kF32, kI8, kI8));
  EXPECT_FALSE(engine::can_matmul(kI32, kF16, kF16));
  EXPECT_FALSE(engine::can_matmul(kF32, kF16, kBF16));
  EXPECT_FALSE(engine::can_matmul(kI32, kI16, kI16));
}

}  // namespace
}  // namespace tilehost::test
