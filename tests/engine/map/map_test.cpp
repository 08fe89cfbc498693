#include "tilehost/engine/map.hpp"

#include <array>
#include <random>
#include <stdexcept>

#include "engine/map/array.hpp"
#include "tilehost/numeric/floats.hpp"

namespace tilehost::definition {
namespace {

void run(MapOp op, const engine::View& out, const engine::View& a, const engine::View& b, const engine::View& c) {
  if (input_count(op) == 1) return engine::map(op, out, a);
  input_count(op) == 2 ? engine::map(op, out, a, b) : engine::map(op, out, a, b, c);
}

// The first target answers to the definition, and the others to the first.
void check_values(MapOp op, DType type, const std::vector<Bits>& a, const std::vector<Bits>& b,
                  const std::vector<Bits>& c) {
  SCOPED_TRACE(::testing::Message() << "operation " << static_cast<int>(op) << " on " << numeric::name_of(type));
  const auto count = static_cast<std::int64_t>(a.size());
  Array in[] = {{type, 1, count}, {type, 1, count}, {type, 1, count}};
  in[0].fill(a);
  in[1].fill(b);
  in[2].fill(c);
  std::vector<std::byte> first;
  test::for_each_simd_target([&] {
    const Array out(type, 1, count);
    run(op, out.view, in[0].view, in[1].view, in[2].view);
    if (!first.empty()) {
      ASSERT_TRUE(out.bytes() == first);
      return;
    }
    first = out.bytes();
    for (std::int64_t at = 0; at < count; ++at) {
      ASSERT_TRUE(accepts(out.at(0, at), op, type, a[at], b[at], c[at]))
          << std::hex << a[at] << ", " << b[at] << ", " << c[at] << " gave " << out.at(0, at) << ", not "
          << apply(op, type, a[at], b[at], c[at]);
    }
  });
}

TEST(Map, EveryOperationOnEdgeAndRandomValues) {
  for (const DType type : kTypes) {
    std::vector<Bits> a = sample(type, 1501, 1);
    std::vector<Bits> b = sample(type, 1501, 2);
    for (const Bits left : edge_values(type)) {
      for (const Bits right : edge_values(type)) {
        a.push_back(left);
        b.push_back(right);
      }
    }
    const std::vector<Bits> c = sample(type, a.size(), 3);
    int defined = 0;
    for (int op = 0; op < engine::kMapOpCount; ++op) {
      if (!engine::can_map(static_cast<MapOp>(op), type)) continue;
      check_values(static_cast<MapOp>(op), type, a, b, c);
      ++defined;
    }
    const bool keeps_sign = type == DType::kI16 || type == DType::kI32;
    const int integer_ops = (numeric::is_unsigned(type) ? 20 : 24) + (width(type) >= 32 ? 2 : 0) + (keeps_sign ? 1 : 0);
    EXPECT_EQ(defined, numeric::is_integer(type) ? integer_ops : 35);
  }
}

// Whole vectors of them take a shorter way.
TEST(Map, LongIntegersOfFewerBitsDivideExactly) {
  std::mt19937_64 random(1);
  for (const DType type : {DType::kI64, DType::kU64}) {
    std::vector<Bits> a;
    std::vector<Bits> b;
    for (int bits = 1; bits <= 54; ++bits) {
      for (int index = 0; index < 64; ++index) {
        const Bits divisor = random() >> (63 - random() % bits);
        const Bits dividend = index < 8 ? Bits{1} << (bits - 1) : random() >> (64 - bits);
        // One short of a multiple is the nearest that a quotient comes to the next.
        const Bits nearly = index % 2 == 0 || divisor == 0 ? dividend : dividend / divisor * divisor + divisor - 1;
        const bool is_signed = type == DType::kI64;
        a.push_back(is_signed && random() % 2 == 0 ? -nearly : nearly);
        b.push_back(is_signed && random() % 2 == 0 ? -divisor : divisor);
      }
    }
    for (const MapOp op : {MapOp::kDivide, MapOp::kRemainder, MapOp::kModulo}) check_values(op, type, a, b, b);
  }
}

TEST(Map, FunctionsStayWithinTheirBoundsOverEveryExponent) {
  for (const DType type : {DType::kF32, DType::kF16, DType::kBF16}) {
    std::vector<Bits> values(1 << 16);
    for (Bits at = 0; at < values.size(); ++at) values[at] = type == DType::kF32 ? at << 16 | at * 40503 % 65536 : at;
    for (const MapOp op : {MapOp::kExp, MapOp::kLog, MapOp::kTanh, MapOp::kRsqrt, MapOp::kSqrt, MapOp::kReciprocal}) {
      check_values(op, type, values, values, values);
    }
  }
}

// Whole groups of vectors take a shorter way, which an edge value among them ends.
TEST(Map, AnExponentialOfTwoOperandsTakesTheirRoundedSumOrDifference) {
  for (const DType type : {DType::kF16, DType::kBF16}) {
    std::mt19937 random(1);
    const std::vector<Bits> edges = edge_values(type);
    const auto draw = [&](Array& array) {
      std::vector<Bits> values(array.view.count());
      for (Bits& value : values) {
        const double size = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), 4 - random() % 12);
        value = random() % 300 == 0 ? edges[random() % edges.size()] : rounded(type, size);
      }
      array.fill(values);
    };
    for (const Layout layout : {Layout::kDense, Layout::kPadded, Layout::kPerRow, Layout::kPerColumn}) {
      Array a(type, 256, 192);
      Array b(type, 256, 192, layout);
      draw(a);
      draw(b);
      for (const bool adds : {true, false}) {
        test::for_each_simd_target([&] {
          const Array expected(type, 256, 192);
          engine::map(adds ? MapOp::kAdd : MapOp::kSubtract, expected.view, a.view, b.view);
          engine::map(MapOp::kExp, expected.view, expected.view);
          const Array out(type, 256, 192);
          engine::map(MapOp::kCopy, out.view, a.view);
          engine::map(adds ? MapOp::kExpOfSum : MapOp::kExpOfDifference, out.view, out.view, b.view);
          ASSERT_TRUE(out.bytes() == expected.bytes());
        });
      }
    }
  }
}

TEST(Map, PowIsAccurateWhereTheResultIsNearTheEndsOfItsRange) {
  std::mt19937 random(1);
  std::vector<Bits> base(20000);
  std::vector<Bits> exponent(base.size());
  for (std::size_t at = 0; at < base.size(); ++at) {
    base[at] = at % 2 == 0 ? 1 + random() % 0x7f000000 : 0x3f000000 + random() % 0x1000000;
    const double twos = static_cast<double>(random() % 2770) / 10 - 149.5;
    exponent[at] = rounded(DType::kF32, twos / std::log2(real(DType::kF32, base[at])));
  }
  check_values(MapOp::kPow, DType::kF32, base, exponent, base);
}

TEST(Map, PowIsAccurateForUsualOperands) {
  std::mt19937 random(1);
  const auto uniform = [&](double reach) { return std::uniform_real_distribution(-reach, reach)(random); };
  for (const DType type : {DType::kF32, DType::kF16, DType::kBF16}) {
    std::vector<Bits> base(60000);
    std::vector<Bits> exponent(base.size());
    for (std::size_t at = 0; at < base.size(); ++at) {
      // The last third has results out of range.
      const double twos = uniform((type == DType::kF16 ? 13 : 120) * (at < 40000 ? 1 : 2));
      const double y = std::copysign(std::exp2(3.5 + uniform(3.5)), twos * uniform(1));
      base[at] = rounded(type, std::exp2(twos / y));
      exponent[at] = rounded(type, y);
    }
    check_values(MapOp::kPow, type, base, exponent, base);
  }
}

// Golden data is made this way, and then compared bit for bit.
TEST(Map, AHalfPowerIsTheFloatPowerRounded) {
  using numeric::Half;
  std::mt19937 random(5);
  std::uniform_real_distribution<float> draw(0.1F, 3);
  std::vector<Half> base(50000);
  std::vector<Half> exponent(base.size());
  std::vector<Half> power(base.size());
  for (std::size_t at = 0; at < base.size(); ++at) {
    base[at] = draw(random);
    exponent[at] = draw(random);
  }
  const auto view = [](const std::vector<Half>& all) {
    return engine::View::dense(all.data(), DType::kF16, std::ssize(all));
  };
  engine::map(MapOp::kPow, view(power), view(base), view(exponent));
  for (std::size_t at = 0; at < base.size(); ++at) {
    ASSERT_EQ(power[at].bits, Half(static_cast<float>(std::pow(double{base[at]}, double{exponent[at]}))).bits);
  }
}

TEST(Map, EveryPairOfBytesDividesExactly) {
  constexpr int kPairs = 1 << 16;
  for (const DType type : {DType::kI8, DType::kU8}) {
    Array a(type, 1, kPairs);
    Array b(type, 1, kPairs);
    // Each turn brings a pair to another byte of its word.
    for (int turn = 0; turn < 4; ++turn) {
      for (int at = 0; at < kPairs; ++at) {
        a.set(0, at, (at + turn) % 256);
        b.set(0, at, at / 256);
      }
      test::for_each_simd_target([&] {
        const Array out(type, 1, kPairs);
        engine::map(MapOp::kDivide, out.view, a.view, b.view);
        for (int at = 0; at < kPairs; ++at)
          ASSERT_TRUE(accepts(out.at(0, at), MapOp::kDivide, type, a.at(0, at), b.at(0, at))) << at;
      });
    }
  }
}

TEST(Map, LongDivisionIsExactNextToEveryMultiple) {
  std::mt19937_64 random(1);
  std::vector<Bits> dividend(30000);
  std::vector<Bits> divisor(dividend.size());
  for (std::size_t at = 0; at < dividend.size(); ++at) {
    divisor[at] = std::max<Bits>(1, random() >> at % 64);
    dividend[at] = (random() >> at / 64 % 16) / divisor[at] * divisor[at] + at % 3 - 1;
  }
  for (const DType type : {DType::kI64, DType::kU64}) check_values(MapOp::kDivide, type, dividend, divisor, dividend);
}

TEST(Map, AnyLayoutsAndMasksWriteOnlyTheirElements) {
  constexpr MapOp kOps[] = {MapOp::kCopy, MapOp::kNegate, MapOp::kSubtract, MapOp::kSubtractAdd};
  for (unsigned seed = 0; seed < 1760; ++seed) {
    Choices choose(seed);
    const DType type = kTypes[seed % std::size(kTypes)];
    const MapOp op = kOps[seed / 8 % 4];
    const std::int64_t rows = choose.up_to(seed % 8 == 0 ? 70 : 3);
    const std::int64_t cols = choose.up_to(seed % 8 == 0 ? 20 : 150);
    const Layout layout = choose.writable();
    Array in[] = {
        {type, rows, cols, choose.layout()}, {type, rows, cols, choose.layout()}, {type, rows, cols, choose.layout()}};
    for (unsigned input = 0; input < 3; ++input) in[input].randomize(3 * seed + input);
    Array expected(type, rows, cols, layout);
    choose.mask(expected.view);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t col = 0; col < cols; ++col) {
        if (expected.view.masked && !expected.view.mask.has(col)) continue;
        expected.set(row, col, apply(op, type, in[0].at(row, col), in[1].at(row, col), in[2].at(row, col)));
      }
    }
    test::for_each_simd_target([&] {
      Array out(type, rows, cols, layout);
      out.view.masked = expected.view.masked;
      out.view.mask = expected.view.mask;
      run(op, out.view, in[0].view, in[1].view, in[2].view);
      ASSERT_TRUE(out.bytes() == expected.bytes()) << "seed " << seed;
    });
  }
}

TEST(Map, WholeTilesAndScalarsInPlace) {
  for (const DType type : kTypes) {
    Array scalar(type, 3, 50, Layout::kScalar);
    Array before(type, 3, 50);
    scalar.randomize(1, 1000);
    before.randomize(2);
    test::for_each_simd_target([&] {
      Array tile(type, 3, 50);
      tile.randomize(2);
      engine::map(MapOp::kSubtract, tile.view, scalar.view, tile.view);
      for (int at = 0; at < 150; ++at) {
        ASSERT_EQ(tile.at(at / 50, at % 50),
                  apply(MapOp::kSubtract, type, scalar.at(0, 0), before.at(at / 50, at % 50)));
      }
    });
  }
}

TEST(Map, AnOutputThatStaysInPlaceAccumulates) {
  for (int layout = 0; layout < kLayouts; ++layout) {
    for (const std::int64_t cols : {1, 37}) {
      Array in(DType::kF16, 40, cols, static_cast<Layout>(layout));
      in.randomize(layout, 1000);
      test::for_each_simd_target([&] {
        Array sums(DType::kF16, 40, cols, Layout::kPerColumn);
        sums.fill(std::vector<Bits>(40 * cols, sign_bit(DType::kF16)));
        engine::map(MapOp::kAdd, sums.view, sums.view, in.view);
        for (std::int64_t col = 0; col < cols; ++col) {
          ASSERT_EQ(sums.at(0, col), reduce_in_order(Reduction::kSum, DType::kF16, in.line(0, col))) << layout;
        }
      });
    }
  }
}

TEST(Map, AMaskedSumInSpacedBlocksAccumulates) {
  for (unsigned seed = 0; seed < 240; ++seed) {
    Choices choose(seed);
    const DType type = std::array{DType::kF32, DType::kF16, DType::kI32}[seed % 3];
    const std::int64_t rows = choose.up_to(12);
    const std::int64_t cols = choose.up_to(128);
    const Layout layout = seed % 2 == 0 ? Layout::kDense : Layout::kSpacedBlocks;
    Array in(type, rows, cols, choose.layout());
    in.randomize(seed, 1000);
    Array expected(type, 1, cols, layout);
    expected.randomize(seed + 1, 1000);
    choose.mask(expected.view);
    for (std::int64_t col = 0; col < cols; ++col) {
      for (std::int64_t row = 0; row < rows && (!expected.view.masked || expected.view.mask.has(col)); ++row) {
        expected.set(0, col, apply(MapOp::kSubtract, type, in.at(row, col), expected.at(0, col)));
      }
    }
    test::for_each_simd_target([&] {
      Array sums(type, 1, cols, layout);
      engine::View out = sums.randomize(seed + 1, 1000).view;
      out.axes[0] = {rows, 0};
      out.masked = expected.view.masked;
      out.mask = expected.view.mask;
      engine::map(MapOp::kSubtract, out, in.view, out);
      ASSERT_TRUE(sums.bytes() == expected.bytes()) << "seed " << seed;
    });
  }
}

TEST(Map, ConvertsAnInputOfAnotherType) {
  const std::uint16_t halves[] = {0x3c00, 0xc000, 0x0001};
  float values[] = {0.25F, 5, 0};
  const engine::View out = engine::View::dense(values, DType::kF32, 3);
  engine::map(MapOp::kAdd, out, out, engine::View::dense(halves, DType::kF16, 3));
  EXPECT_EQ(std::vector(values, values + 3), (std::vector{1.25F, 3.0F, 0x1p-24F}));
}

TEST(Map, RefusesWhatIsNotDefined) {
  const Array floats(DType::kF32, 1, 4);
  EXPECT_THROW(engine::map(MapOp::kShiftLeft, floats.view, floats.view, floats.view), std::invalid_argument);
  EXPECT_THROW(engine::map(MapOp::kAdd, floats.view, floats.view), std::invalid_argument);
  EXPECT_FALSE(engine::can_map(MapOp::kAdd, DType::kF8E4M3));
}

}  // namespace
}  // namespace tilehost::definition
