// Operations that have a way of their own through 16-bit floats, against the same in f32.
#include "engine/map/array.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::definition {
namespace {

constexpr int kValues = 1 << 16;

void fill_with_every_half(Array& all) {
  const std::int64_t columns = all.view.axes[1].extent;
  for (int at = 0; at < kValues; ++at) all.set(at / columns, at % columns, at);
}

class Halves : public ::testing::TestWithParam<DType> {};

TEST_P(Halves, ARemainderIsThatOfFloatsRounded) {
  Array a(GetParam(), 1, kValues);
  fill_with_every_half(a);
  std::vector<Bits> divisors = edge_values(GetParam());
  for (const Bits bits : sample(GetParam(), 24, 1)) divisors.push_back(bits);
  for (const Bits divisor : divisors) {
    Array b(GetParam(), 1, kValues, Layout::kScalar);
    b.set(0, 0, divisor);
    for (const MapOp op : {MapOp::kRemainder, MapOp::kModulo}) {
      const Array wide(DType::kF32, 1, kValues);
      const Array expected(GetParam(), 1, kValues);
      engine::map(op, wide.view, a.view, b.view);
      engine::convert(expected.view, wide.view);
      test::for_each_simd_target([&] {
        const Array out(GetParam(), 1, kValues);
        engine::map(op, out.view, a.view, b.view);
        ASSERT_EQ(out.line(1, 0), expected.line(1, 0)) << std::hex << divisor;
      });
    }
  }
}

// The third term shows the sign of a zero, and whether the first sum overflowed.
TEST_P(Halves, ASumOfThreeIsTwoInTurn) {
  Array a(GetParam(), 1, kValues);
  fill_with_every_half(a);
  std::vector<Bits> seconds = edge_values(GetParam());
  for (const Bits bits : sample(GetParam(), 24, 3)) seconds.push_back(bits);
  Array b(GetParam(), 1, kValues, Layout::kScalar);
  Array c(GetParam(), 1, kValues, Layout::kScalar);
  for (const auto& [first, both] : {std::pair(MapOp::kAdd, MapOp::kAddAdd), {MapOp::kSubtract, MapOp::kSubtractAdd}}) {
    for (const Bits second : seconds) {
      for (const double third : {-0.0, -60000.0}) {
        b.set(0, 0, second);
        c.set(0, 0, rounded(GetParam(), third));
        const Array expected(GetParam(), 1, kValues);
        engine::map(first, expected.view, a.view, b.view);
        engine::map(MapOp::kAdd, expected.view, expected.view, c.view);
        test::for_each_simd_target([&, both = both] {
          const Array out(GetParam(), 1, kValues);
          engine::map(both, out.view, a.view, b.view, c.view);
          ASSERT_TRUE(out.bytes() == expected.bytes()) << std::hex << second;
        });
      }
    }
  }
}

TEST_P(Halves, TheExponentialOfADifferenceIsThoseTwoInTurn) {
  constexpr int kRows = 512;
  constexpr int kColumns = kValues / kRows;
  Array a(GetParam(), kRows, kColumns);
  fill_with_every_half(a);
  // One for each row, and one for each column.
  for (const int still : {0, 1}) {
    Array values(GetParam(), 1, kRows);
    values.fill(sample(GetParam(), kRows, 2));
    engine::View b = a.view;
    b.base = values.view.base;
    b.axes[still].stride = 0;
    b.axes[1 - still].stride = 2;
    const Array expected(GetParam(), kRows, kColumns);
    engine::map(MapOp::kSubtract, expected.view, a.view, b);
    engine::map(MapOp::kExp, expected.view, expected.view);
    test::for_each_simd_target([&] {
      Array in_place(GetParam(), kRows, kColumns);
      fill_with_every_half(in_place);
      engine::map(MapOp::kExpOfDifference, in_place.view, in_place.view, b);
      for (int row = 0; row < kRows; ++row) ASSERT_EQ(in_place.line(1, row), expected.line(1, row)) << row;
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Types, Halves, ::testing::Values(DType::kF16, DType::kBF16));

}  // namespace
}  // namespace tilehost::definition
