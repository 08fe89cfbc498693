// A sum that is converted in the same pass, against the two passes that define it.
#include <gtest/gtest.h>

#include "engine/map/array.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/rectified_sum.hpp"

namespace tilehost::definition {
namespace {

void in_two_passes(MapOp op, const Array& out, const Array& a, const Array& b, std::optional<float> scale = {}) {
  const Array sum(a.view.type, a.rows(), a.cols());
  engine::Conversion conversion = {.overflow = engine::Overflow::kSaturate};
  if (scale) {
    conversion.scale = *scale;
    conversion.relu = true;
  } else {
    op = op == MapOp::kAdd ? MapOp::kAddRelu : MapOp::kSubtractRelu;
  }
  engine::map(op, sum.view, a.view, b.view);
  engine::convert(out.view, sum.view, conversion);
}

TEST(RectifiedSum, GivesWhatTwoPassesGive) {
  constexpr DType kPairs[][2] = {
      {DType::kI8, DType::kF16}, {DType::kF16, DType::kF32}, {DType::kI8, DType::kI16}, {DType::kF16, DType::kI32}};
  for (unsigned seed = 0; seed < 300; ++seed) {
    Choices choose(seed);
    const DType to = kPairs[seed / 2 % 4][0];
    const DType from = kPairs[seed / 2 % 4][1];
    const auto scale = from == DType::kI32 ? std::optional(seed % 3 == 0 ? -3e-5F : 0.7F) : std::nullopt;
    const MapOp op = seed % 2 == 0 ? MapOp::kAdd : MapOp::kSubtract;
    const auto layout = [&] { return seed % 5 == 0 ? choose.writable() : static_cast<Layout>(choose.up_to(2) - 1); };
    Array a(from, choose.up_to(6), choose.up_to(200), layout());
    Array b(from, a.rows(), a.cols(), layout());
    a.randomize(seed, 8);
    b.randomize(seed + 1, 8);
    const Layout written = layout();
    test::for_each_simd_target([&] {
      const Array out(to, a.rows(), a.cols(), written);
      const Array expected(to, a.rows(), a.cols(), written);
      engine::convert_rectified_sum(op, out.view, a.view, b.view, scale);
      in_two_passes(op, expected, a, b, scale);
      ASSERT_TRUE(out.bytes() == expected.bytes()) << "seed " << seed;
    });
  }
}

TEST(RectifiedSum, RoundsTheSumToHalfFirst) {
  constexpr int kCount = 1 << 16;
  Array a(DType::kF16, 1, kCount);
  Array b(DType::kF16, 1, kCount);
  for (const double term : {0.5, 1.5, 100.5, -3.5}) {
    for (int at = 0; at < kCount; ++at) {
      a.set(0, at, at);
      b.set(0, at, number(DType::kF16, term));
    }
    test::for_each_simd_target([&] {
      const Array out(DType::kI8, 1, kCount);
      const Array expected(DType::kI8, 1, kCount);
      engine::convert_rectified_sum(MapOp::kAdd, out.view, a.view, b.view);
      in_two_passes(MapOp::kAdd, expected, a, b);
      ASSERT_TRUE(out.bytes() == expected.bytes()) << term;
    });
  }
}

TEST(RectifiedSum, MayWriteOverAnInput) {
  for (const std::int64_t offset : {0, 1024}) {
    Array a(DType::kF32, 4, 200);
    Array b(DType::kF32, 4, 200);
    a.randomize(1, 1000);
    b.randomize(2, 1000);
    const Array expected(DType::kF16, 4, 200);
    in_two_passes(MapOp::kAdd, expected, a, b);
    engine::View out = expected.view;
    out.base = b.view.base + offset;
    engine::convert_rectified_sum(MapOp::kAdd, out, a.view, b.view);
    EXPECT_EQ(std::memcmp(out.base, expected.view.base, 4 * 200 * 2), 0) << offset;
  }
}

}  // namespace
}  // namespace tilehost::definition
