// Seeded random conversions, with every step and layout, against a plain model of one element.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "support/number_samples.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::testing {
namespace {

using engine::Conversion;
using engine::Overflow;
using engine::Parameter;
using engine::Rounding;
using engine::View;

template <typename T>
T at(const Parameter<T>& parameter, std::int64_t row, std::int64_t col) {
  if (parameter.view == nullptr) return parameter.value;
  const View& view = *parameter.view;
  return *reinterpret_cast<const T*>(view.base + view.axes[0].offset(row) + view.axes[1].offset(col));
}

std::uint64_t model(DType to, DType from, std::uint64_t bits, const Conversion& how, int row, int col) {
  numeric::Exact value = exact_of(from, bits);
  if (how.shift.given || how.source_zero_point.given) {
    value = numeric::exact((as_signed(from, bits) >> at(how.shift, row, col)) - at(how.source_zero_point, row, col));
  }
  if (how.bias.given || how.scale.given || how.offset.given) {
    float real = numeric::float_of(numeric::encode(DType::kF32, value));
    if (how.bias.given) real -= at(how.bias, row, col);
    if (how.scale.given) real = how.divide ? real / at(how.scale, row, col) : real * at(how.scale, row, col);
    if (how.offset.given) real += at(how.offset, row, col);
    value = numeric::exact(real);
  }
  if (how.relu && value.negative && value.kind != numeric::Exact::kNaN) value = numeric::exact(0);
  const numeric::RoundingRule rule = {how.rounding, how.overflow, at(how.random, row, col)};
  if (!is_integer(to) || size_of(to) == 8) return rounded_to(to, value, rule);

  __extension__ using Wide = __int128;
  const Wide whole = numeric::round_to_integer<std::int64_t>(value, rule);
  if (how.overflow == Overflow::kWrap) return (whole + at(how.zero_point, row, col)) & value_mask(to);
  const Wide moved =
      std::clamp<Wide>(whole, how.rounded_limits.low, how.rounded_limits.high) + at(how.zero_point, row, col);
  const auto limited = static_cast<std::int64_t>(std::clamp<Wide>(moved, how.limits.low, how.limits.high));
  return rounded_to(to, numeric::exact(limited), {});
}

class RandomCase {
 public:
  explicit RandomCase(int seed, int most_rows = 5)
      : generator_(seed),
        rows_(1 + pick(most_rows)),
        cols_(1 + pick(pick(20) == 0  ? 1300
                       : pick(3) == 0 ? 200
                                      : 70)) {}

  void check() {
    const auto to = static_cast<DType>(pick(18));
    const auto from = pick(4) == 0 ? DType::kF32 : static_cast<DType>(pick(18));
    if (is_packed_pair(to) && is_packed_pair(from)) cols_ += cols_ % 2;
    const View src = matrix(from);
    const View dst = matrix(to);
    std::vector<std::uint8_t>& output = memory_.back();
    check(dst, src, conversion(to, from), output);
  }

  // Sums with a scale and perhaps a zero point for each column, as they leave an accumulator.
  void check_columns() {
    constexpr DType kTypes[] = {DType::kI8, DType::kU8, DType::kF16, DType::kBF16, DType::kF32};
    const DType to = kTypes[pick(5)];
    cols_ = pick(2) == 0 ? 16 * (1 + pick(13)) : 1 + pick(200);
    const View src = matrix(DType::kI32, 3);
    const View dst = matrix(to, 3);
    std::vector<std::uint8_t>& output = memory_.back();
    const float divisor = pick(2) == 0 ? 500 : 1000;
    Conversion how = {.scale = per_column<float>([&] { return static_cast<float>(1 + pick(999)) / divisor; }),
                      .relu = pick(4) == 0,
                      .overflow = Overflow::kSaturate};
    if (is_integer(to)) {
      const int reach = pick(4) == 0 ? 100000 : 256;
      if (pick(3) != 0) how.zero_point = per_column<std::int32_t>([&] { return pick(2 * reach) - reach; });
      if (pick(3) != 0) how.rounded_limits = {-256, 255};
      if (pick(4) == 0) how.limits = {pick(100) - 150, pick(200) - 50};
    }
    check(dst, src, how, output);
  }

  // Floats to narrow integers or back, with both parameters for each column.
  void check_channels() {
    constexpr DType kFloats[] = {DType::kF16, DType::kBF16, DType::kF32};
    constexpr DType kIntegers[] = {DType::kI8, DType::kU8, DType::kI16};
    const bool quantizes = pick(2) == 0;
    const DType real = kFloats[pick(3)];
    const DType integer = kIntegers[pick(3)];
    cols_ = 1 + pick(300);
    const View src = matrix(quantizes ? real : integer);
    const View dst = matrix(quantizes ? integer : real);
    std::vector<std::uint8_t>& output = memory_.back();
    Conversion how = {.scale = per_column<float>([&] { return static_cast<float>(1 + pick(999)) / 100; }),
                      .divide = !quantizes,
                      .prefetch = pick(2) == 0};
    if (quantizes) {
      how.zero_point = per_column<std::int32_t>([&] { return pick(600) - 300; });
      if (pick(2) == 0) how.rounded_limits = {-16384, 16384};
    } else {
      how.bias = per_column<float>([&] { return static_cast<float>(pick(600) - 300); });
    }
    check(dst, src, how, output);
  }

 private:
  void check(const View& dst, const View& src, const Conversion& how, std::vector<std::uint8_t>& output) {
    const DType to = dst.type;
    const DType from = src.type;
    SCOPED_TRACE(std::string(name_of(from)) + " to " + name_of(to));

    const std::vector<std::uint8_t> before = output;
    test::for_each_simd_target([&] {
      std::copy(before.begin(), before.end(), output.begin());
      engine::convert(dst, src, how);
      std::vector<std::uint8_t> expected = before;
      for (int row = 0; row < rows_; ++row) {
        for (int col = 0; col < cols_; ++col) {
          std::uint64_t wanted = model(to, from, read(src, row, col), how, row, col);
          const auto is_nan = [&](std::uint64_t bits) { return exact_of(to, bits).kind == numeric::Exact::kNaN; };
          if (is_nan(wanted) && is_nan(read(dst, row, col))) wanted = read(dst, row, col);
          ASSERT_EQ(read(dst, row, col), wanted) << "at " << row << ", " << col << " from " << read(src, row, col);
          std::uint8_t* place = &expected[address(dst, row, col) - output.data()];
          if (is_packed_pair(to)) wanted = col % 2 == 0 ? (*place & 0xf0) | wanted : (*place & 0x0f) | wanted << 4;
          std::memcpy(place, &wanted, size_of(to));
        }
      }
      ASSERT_EQ(output, expected) << "a byte outside the view changed";
    });
  }

  int pick(int count) { return static_cast<int>(generator_() % count); }

  static std::uint8_t* address(const View& view, int row, int col) {
    const int index = is_packed_pair(view.type) ? col / 2 : col;
    return reinterpret_cast<std::uint8_t*>(view.base + view.axes[0].offset(row) + view.axes[1].offset(index));
  }

  static std::uint64_t read(const View& view, int row, int col) {
    return value_at(view.type, address(view, row, col), is_packed_pair(view.type) ? col % 2 : 0);
  }

  // Dense, padded, in fractals, transposed or backwards; half of its values are small, or all of them.
  View matrix(DType type, int layouts = 5) {
    const std::int64_t size = size_of(type);
    const std::int64_t cols = is_packed_pair(type) ? (cols_ + 1) / 2 : cols_;
    std::vector<std::uint64_t> values(2 * rows_ * (cols_ + 32));
    const bool all_small = pick(2) == 0;
    for (std::uint64_t& value : values) {
      const float small = static_cast<float>(pick(4001) - 2000) / 8;
      value =
          !all_small && pick(2) == 0 ? generator_() & value_mask(type) : rounded_to(type, numeric::exact(small), {});
    }
    const std::uint8_t* first = memory_.emplace_back(pack_values(type, values)).data();
    switch (pick(is_packed_pair(type) ? 3 : layouts)) {
      case 0:
        return {first, type, {{rows_, cols * size}, {cols, size}}};
      case 1:
        return {first, type, {{rows_, (cols + 3) * size}, {cols, size}}};
      case 2:
        return {first, type, {{rows_, 16 * size}, {cols, size, 16, rows_ * 16 * size}}};
      case 3:
        return {first, type, {{rows_, size}, {cols, rows_ * size}}};
      default:
        return {first + (cols - 1) * size, type, {{rows_, cols * size}, {cols, -size}}};
    }
  }

  // Absent, one value, or one for each row, column or element.
  template <typename T, typename Make>
  Parameter<T> parameter(bool wanted, const Make& make) {
    if (!wanted) return {};
    if (pick(2) == 0 || views_.size() == 4) return static_cast<T>(make());
    auto* values = reinterpret_cast<T*>(memory_.emplace_back(8 * rows_ * cols_).data());
    std::generate_n(values, 2 * rows_ * cols_, make);
    const std::int64_t stride = 4 * pick(3);
    return views_.emplace_back(
        View(values, DType::kU32, {{rows_, pick(2) * std::max<std::int64_t>(4, cols_ * stride)}, {cols_, stride}}));
  }

  template <typename T, typename Make>
  Parameter<T> per_column(const Make& make) {
    auto* values = reinterpret_cast<T*>(memory_.emplace_back(4 * cols_).data());
    std::generate_n(values, cols_, make);
    return views_.emplace_back(View(values, DType::kU32, {{rows_, 0}, {cols_, 4}}));
  }

  Conversion conversion(DType to, DType from) {
    const auto real = [&] { return static_cast<float>(pick(2001) - 500) / 250 + 0.001F; };
    Conversion how;
    how.shift =
        parameter<std::int32_t>(is_integer(from) && from != DType::kU64 && pick(4) == 0, [&] { return pick(32); });
    how.source_zero_point = parameter<std::int32_t>(is_integer(from) && size_of(from) < 8 && pick(6) == 0, [&] {
      return static_cast<std::int32_t>(generator_()) >> pick(32);
    });
    how.bias = parameter<float>(pick(5) == 0, real);
    how.scale = parameter<float>(pick(2) == 0, real);
    how.divide = pick(2) == 0;
    how.offset = parameter<float>(pick(5) == 0, real);
    how.relu = pick(3) == 0;
    how.rounding = pick(2) == 0 ? Rounding::kNearestEven : kAllRoundings[pick(7)];
    how.random = parameter<std::uint32_t>(how.rounding == Rounding::kStochastic, [&] { return generator_(); });
    how.overflow = kAllOverflows[pick(3)];
    if (is_integer(to) && size_of(to) < 8 && from != DType::kU64) {
      const int reach = pick(4) == 0 ? engine::kMaxNarrowZeroPoint : 200;
      how.zero_point = parameter<std::int32_t>(pick(2) == 0, [&] { return pick(2 * reach + 1) - reach; });
      if (pick(3) == 0) how.rounded_limits = {-256, 255};
      if (pick(3) == 0) how.limits = {pick(100) - 150, pick(200) - 50};
    }
    return how;
  }

  std::mt19937_64 generator_;
  int rows_;
  int cols_;
  std::deque<std::vector<std::uint8_t>> memory_;
  std::deque<View> views_;
};

TEST(ConvertSteps, RandomCasesMatchTheModel) {
  for (int seed = 0; seed < 12000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomCase(seed).check();
  }
}

TEST(ConvertSteps, ParametersForEachColumnMatchTheModel) {
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomCase(seed, seed % 8 == 0 ? 300 : 12).check_columns();
    RandomCase(seed, 4).check_channels();
  }
}

TEST(ConvertSteps, OnlyIntegersThatF32HoldsSkipTheirRounding) {
  for (const std::int32_t last : {1 << 24, (1 << 24) - 1, (1 << 24) + 1, -(1 << 24), -(1 << 24) - 1, INT32_MAX}) {
    std::vector<std::int32_t> input(19, -7);
    input.back() = last;
    const auto nearest = static_cast<float>(last);
    const float expected = nearest < static_cast<double>(last) ? std::nextafter(nearest, INFINITY) : nearest;
    test::for_each_simd_target([&] {
      std::vector<float> output(input.size());
      engine::convert(View::dense(output.data(), DType::kF32, 19), View::dense(input.data(), DType::kI32, 19),
                      {.rounding = Rounding::kUp});
      EXPECT_EQ(output.front(), -7);
      EXPECT_EQ(output.back(), expected) << last;
    });
  }
}

TEST(ConvertSteps, AZeroPointComesAfterRoundingAndAnOffsetBefore) {
  const float input[] = {0.5F, 1.5F, 2.5F};
  std::vector<std::int8_t> output(3);
  const View dst = View::dense(output.data(), DType::kI8, 3);
  engine::convert(dst, View::dense(input, DType::kF32, 3), {.zero_point = 1});
  EXPECT_EQ(output, (std::vector<std::int8_t>{1, 3, 3}));
  engine::convert(dst, View::dense(input, DType::kF32, 3), {.offset = 1.0F});
  EXPECT_EQ(output, (std::vector<std::int8_t>{2, 2, 4}));
}

TEST(ConvertSteps, RoundsFloatsToWholeNumbers) {
  std::vector<float> values = {-2.5F, 0.49999997F, 2.5F, 1e30F};
  const View view = View::dense(values.data(), DType::kF32, 4);
  engine::convert(view, view, {.rounding = Rounding::kHalfAway, .integral = true});
  EXPECT_EQ(values, (std::vector<float>{-3, 0, 3, 1e30F}));
}

TEST(ConvertSteps, NarrowsInPlace) {
  for (const Rounding mode : {Rounding::kNearestEven, Rounding::kDown}) {
    std::vector<float> values(3000);
    std::iota(values.begin(), values.end(), 0.25F);
    engine::convert(View::dense(values.data(), DType::kI16, 3000), View::dense(values.data(), DType::kF32, 3000),
                    {.rounding = mode});
    for (std::size_t index = 0; index < values.size(); ++index)
      ASSERT_EQ(value_at(DType::kI16, values.data(), index), index);
  }
}

TEST(ConvertSteps, NarrowsInPlaceWithAScaleForEachColumn) {
  constexpr int kRows = 4;
  constexpr int kCols = 200;
  std::vector<std::int32_t> values(kRows * kCols);
  std::iota(values.begin(), values.end(), 0);
  const std::vector<float> scales(kCols, 2);
  const View scale(scales.data(), DType::kF32, {{kRows, 0}, {kCols, 4}});
  engine::convert({values.data(), DType::kF16, {{kRows, 2 * kCols}, {kCols, 2}}},
                  {values.data(), DType::kI32, {{kRows, 4 * kCols}, {kCols, 4}}}, {.scale = scale});
  for (std::size_t index = 0; index < values.size(); ++index) {
    ASSERT_EQ(numeric::decode(DType::kF16, value_at(DType::kF16, values.data(), index)), 2 * index);
  }
}

TEST(ConvertSteps, MaskedLanesKeepTheirValues) {
  const std::int8_t input[] = {1, 2, 3, 4};
  std::vector<float> output(4, -1);
  View dst = View::dense(output.data(), DType::kF32, 4);
  dst.masked = true;
  dst.mask = {0b1010, 0};
  engine::convert(dst, View::dense(input, DType::kI8, 4));
  EXPECT_EQ(output, (std::vector<float>{-1, 2, -1, 4}));
}

TEST(ConvertSteps, RefusesStepsThatTheTypesDoNotAllow) {
  float value = 0;
  const View real = View::dense(&value, DType::kF32, 1);
  const View whole = View::dense(&value, DType::kI32, 1);
  EXPECT_THROW(engine::convert(whole, real, {.shift = 1}), std::invalid_argument);
  EXPECT_THROW(engine::convert(real, whole, {.zero_point = 1}), std::invalid_argument);
  EXPECT_THROW(engine::convert(whole, real, {.limits = {2, 1}}), std::invalid_argument);
  EXPECT_THROW(engine::convert(whole, real, {.rounding = Rounding::kStochastic}), std::invalid_argument);
}

TEST(SimdTarget, ACapChoosesThatTargetAndABadNameIsRefused) {
  const std::string before = engine::simd_target();
  for (const char* target : engine::simd_targets()) {
    engine::cap_simd_target(target);
    EXPECT_STREQ(engine::simd_target(), target);
  }
  EXPECT_THROW(engine::cap_simd_target("mmx"), std::invalid_argument);
  engine::cap_simd_target(before);
}

}  // namespace
}  // namespace tilehost::testing
