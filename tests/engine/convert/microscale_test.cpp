// MX quantization on every SIMD target, against a plain model of one group.
#include "tilehost/engine/microscale.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/number_samples.hpp"
#include "support/simd_targets.hpp"

namespace tilehost::testing {
namespace {

using engine::kMxGroup;
using engine::MxScale;
using engine::View;

struct Matrix {
  Matrix(DType type, std::int64_t rows, std::int64_t cols, std::int64_t padding) {
    const std::int64_t units = is_packed_pair(type) ? (cols + 1) / 2 : cols;
    const std::int64_t pitch = (units + padding) * size_of(type);
    bytes.assign(rows * pitch, 0x5a);
    view = {bytes.data(), type, {{rows, pitch}, {units, size_of(type)}}};
  }

  std::uint64_t at(std::int64_t row, std::int64_t col) const {
    return value_at(view.type, view.base + row * view.axes[0].stride, col);
  }

  void set(std::int64_t row, std::int64_t col, std::uint64_t bits) {
    const bool pair = is_packed_pair(view.type);
    std::uint8_t* place = &bytes[row * view.axes[0].stride + (pair ? col / 2 : col * view.element_size())];
    if (pair) bits = col % 2 == 0 ? (*place & 0xf0) | bits : (*place & 0x0f) | bits << 4;
    std::memcpy(place, &bits, view.element_size());
  }

  std::vector<std::uint8_t> bytes;
  View view;
};

int scale_exponent(float maximum, DType element, MxScale rule) {
  const float largest = numeric::largest_finite(element);
  if (rule == MxScale::kFloor) {
    const int top = maximum == 0 ? -200 : std::isinf(maximum) ? 128 : std::ilogb(maximum);
    return std::max(top - std::ilogb(largest), -127);
  }
  int exponent = -127;
  while (exponent < 127 && std::ldexp(1.0F, exponent) < maximum * (1 / largest)) ++exponent;
  return exponent;
}

void check(DType element, DType from, int axis, MxScale rule, const Matrix& src, std::int64_t padding) {
  const std::int64_t rows = src.view.axes[0].extent;
  const std::int64_t cols = src.view.axes[1].extent;
  const std::int64_t height = axis == 0 ? kMxGroup : 1;
  const std::int64_t width = axis == 0 ? 1 : kMxGroup;
  const DType short_type = from == DType::kF32 ? from : DType::kBF16;
  const auto outputs = [&] {
    std::vector<Matrix> all;
    all.reserve(4);
    all.emplace_back(element, rows, cols, padding);
    for (const DType type : {DType::kF8E8M0, rule == MxScale::kFloor ? short_type : from, short_type}) {
      all.emplace_back(type, (rows + height - 1) / height, (cols + width - 1) / width, padding);
    }
    return all;
  };

  std::vector<Matrix> expected = outputs();
  for (std::int64_t top = 0; top < rows; top += height) {
    for (std::int64_t left = 0; left < cols; left += width) {
      const auto for_each_member = [&](const auto& visit) {
        for (std::int64_t row = top; row < std::min(rows, top + height); ++row) {
          for (std::int64_t col = left; col < std::min(cols, left + width); ++col) {
            visit(row, col, numeric::decode(from, src.at(row, col)));
          }
        }
      };
      float maximum = 0;
      for_each_member([&](auto, auto, float value) {
        if (std::isnan(value) || std::abs(value) > maximum) maximum = std::abs(value);
      });
      const bool is_nan = std::isnan(maximum);
      const int exponent = is_nan ? 128 : scale_exponent(maximum, element, rule);
      const float reciprocal = is_nan ? NAN : std::ldexp(1.0F, -exponent);
      for_each_member([&](auto row, auto col, float value) {
        const numeric::RoundingRule saturating = {.overflow = numeric::Overflow::kSaturate};
        const std::uint64_t code = rounded_to(element, numeric::exact(value * reciprocal), saturating);
        expected[0].set(row, col, is_nan ? value_mask(element) >> 1 : code);
      });
      expected[1].set(top / height, left / width, exponent + 127);
      expected[2].set(top / height, left / width,
                      rounded_to(expected[2].view.type, numeric::exact(maximum), {numeric::Rounding::kTowardZero}));
      expected[3].set(top / height, left / width, rounded_to(short_type, numeric::exact(reciprocal), {}));
    }
  }

  test::for_each_simd_target([&] {
    const std::vector<Matrix> out = outputs();
    engine::quantize_mx({out[0].view, out[1].view, out[2].view, out[3].view}, src.view, axis, rule);
    for (int which = 0; which < 4; ++which)
      ASSERT_TRUE(out[which].bytes == expected[which].bytes) << "output " << which;
  });
}

constexpr DType kSources[] = {DType::kF32, DType::kF16, DType::kBF16};
constexpr DType kElements[] = {DType::kF8E4M3, DType::kF4E2M1x2};

TEST(Microscale, RandomMatricesMatchTheModel) {
  for (int seed = 0; seed < 1200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto pick = [&](int count) { return static_cast<int>(random() % count); };
    const DType from = kSources[pick(3)];
    const int axis = pick(2);
    const std::int64_t padding = pick(2) * 3;
    Matrix src(from, 1 + pick(axis == 0 ? 70 : 12), pick(2) == 0 ? 32 * (1 + pick(6)) : 1 + pick(150), padding);
    const int top = from == DType::kF16 ? pick(34) - 20 : pick(2) == 0 ? pick(20) : pick(256) - 130;
    const int spread = 1 + pick(24);
    const int zeros = pick(4);
    for (std::int64_t row = 0; row < src.view.axes[0].extent; ++row) {
      for (std::int64_t col = 0; col < src.view.axes[1].extent; ++col) {
        // Short significands make ties.
        const double significand = 1 + pick(32) / 32.0 + (pick(3) - 1) * std::ldexp(1, -pick(18) - 6);
        const bool is_zero = (zeros == 0 && pick(2) == 0) || (zeros == 1 && (axis == 0 ? col : row) % 3 == 0);
        const double value = (pick(2) == 0 ? 1 : -1) * (is_zero ? 0 : std::ldexp(significand, top - pick(spread)));
        src.set(row, col, rounded_to(from, numeric::exact(value), {}));
      }
    }
    if (pick(8) == 0) src.set(0, 0, rounded_to(from, numeric::exact(pick(2) == 0 ? NAN : -INFINITY), {}));
    check(kElements[pick(2)], from, axis, static_cast<MxScale>(pick(2)), src, padding);
  }
}

// One value at a time beside a fixed maximum, so that no neighbour chooses its way through the encoder.
TEST(Microscale, EveryBf16BelowAMaximumMatchesTheModel) {
  constexpr std::uint64_t kMaximum = 0x42ff;
  constexpr int kValues = 22 * 128;
  Matrix src(DType::kBF16, kValues, 64, 0);
  for (int row = 0; row < kValues; ++row) {
    for (int col = 0; col < 64; ++col) src.set(row, col, (col % 32 == 0 ? kMaximum : kMaximum - row) | col % 2 << 15);
  }
  for (const DType element : kElements) check(element, DType::kBF16, 1, MxScale::kFloor, src, 0);
}

}  // namespace
}  // namespace tilehost::testing
