#include "tilehost/engine/compare.hpp"

#include "engine/map/array.hpp"

namespace tilehost::definition {
namespace {

TEST(Compare, PacksEveryComparisonOfEveryType) {
  for (unsigned seed = 0; seed < 1188; ++seed) {
    Choices choose(seed);
    const DType type = kTypes[seed % std::size(kTypes)];
    const auto comparison = static_cast<Comparison>(seed % 6);
    const std::int64_t rows = choose.up_to(3);
    const std::int64_t cols = seed < 396 ? choose.up_to(200) : 16 * choose.up_to(8);
    Array a(type, rows, cols, choose.writable());
    Array b(type, rows, cols, choose.layout());
    a.randomize(2 * seed);
    b.randomize(2 * seed + 1);
    for (std::int64_t col = 0; col < cols; col += 3) a.set(0, col, b.at(0, col));
    const Layout layout = choose.writable();
    Array expected(DType::kU8, rows, (cols + 7) / 8, layout);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t col = 0; col < cols; ++col) {
        const Bits bit = Bits{holds(comparison, type, a.at(row, col), b.at(row, col))} << col % 8;
        expected.set(row, col / 8, col % 8 == 0 ? bit : bit | expected.at(row, col / 8));
      }
    }
    test::for_each_simd_target([&] {
      const Array mask(DType::kU8, rows, (cols + 7) / 8, layout);
      engine::compare(comparison, mask.view, a.view, b.view);
      ASSERT_TRUE(mask.bytes() == expected.bytes()) << "seed " << seed;
    });
  }
}

TEST(Compare, SixteenBitFloatsWithEveryKindOfScalar) {
  for (const DType type : {DType::kF16, DType::kBF16}) {
    std::vector<Bits> values = edge_values(type);
    for (const Bits value : sample(type, 70, 1)) values.push_back(value);
    const auto cols = static_cast<std::int64_t>(values.size());
    Array a(type, 1, cols);
    a.fill(values);
    Array b(type, 1, cols, Layout::kScalar);
    const Array mask(DType::kU8, 1, (cols + 7) / 8);
    for (std::size_t at = 0; at < 6 * values.size(); ++at) {
      const auto comparison = static_cast<Comparison>(at % 6);
      b.set(0, 0, values[at / 6]);
      test::for_each_simd_target([&] {
        engine::compare(comparison, mask.view, a.view, b.view);
        for (std::int64_t col = 0; col < cols; ++col) {
          ASSERT_EQ((mask.at(0, col / 8) >> col % 8 & 1) != 0, holds(comparison, type, values[col], b.at(0, 0))) << at;
        }
      });
    }
  }
}

TEST(Select, TakesBitsUnchangedUnderAnyLayoutAndLaneMask) {
  for (unsigned seed = 0; seed < 330; ++seed) {
    Choices choose(seed);
    const DType type = kTypes[seed % std::size(kTypes)];
    const std::int64_t rows = choose.up_to(3);
    const std::int64_t cols = choose.up_to(200);
    Array a(type, rows, cols, choose.layout());
    Array b(type, rows, cols, choose.layout());
    Array mask(DType::kU8, rows, (cols + 7) / 8, choose.layout());
    a.randomize(3 * seed);
    b.randomize(3 * seed + 1);
    mask.randomize(3 * seed + 2);
    const Layout layout = choose.writable();
    Array expected(type, rows, cols, layout);
    choose.mask(expected.view);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t col = 0; col < cols; ++col) {
        if (expected.view.masked && !expected.view.mask.has(col)) continue;
        expected.set(row, col, ((mask.at(row, col / 8) >> col % 8 & 1) != 0 ? a : b).at(row, col));
      }
    }
    test::for_each_simd_target([&] {
      Array out(type, rows, cols, layout);
      out.view.masked = expected.view.masked;
      out.view.mask = expected.view.mask;
      engine::select(out.view, mask.view, a.view, b.view);
      ASSERT_TRUE(out.bytes() == expected.bytes()) << "seed " << seed;
    });
  }
}

}  // namespace
}  // namespace tilehost::definition
