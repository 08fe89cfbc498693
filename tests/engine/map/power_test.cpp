// The shorter ways through pow.
#include <cmath>

#include "engine/map/array.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::definition {
namespace {

TEST(Pow, SixteenBitsAreTheFloatPowerRoundedForEveryBase) {
  constexpr int kBases = 1 << 16;
  for (const DType type : {DType::kF16, DType::kBF16}) {
    Array base(type, 1, kBases);
    Array exponent(type, 1, kBases);
    for (int at = 0; at < kBases; ++at) base.set(0, at, at);
    std::mt19937 random(1);
    for (int round = 0; round < 24; ++round) {
      const double reach = round % 4 == 0 ? 40 : 8;
      for (int at = 0; at < kBases; ++at) {
        const double drawn = std::uniform_real_distribution(-reach, reach)(random);
        exponent.set(0, at, round == 1 ? random() : rounded(type, round == 2 ? std::round(drawn) : drawn));
      }
      const Array wide(DType::kF32, 1, kBases);
      const Array expected(type, 1, kBases);
      engine::map(MapOp::kPow, wide.view, base.view, exponent.view);
      engine::convert(expected.view, wide.view);
      // In place, and with a tail.
      Array out(type, 1, kBases);
      out.fill(base.line(1, 0));
      engine::View part = out.view;
      part.axes[1].extent -= round;
      engine::map(MapOp::kPow, part, part, exponent.view);
      for (int at = 0; at < kBases; ++at) {
        ASSERT_EQ(out.at(0, at), at < kBases - round ? expected.at(0, at) : at) << std::hex << at << exponent.at(0, at);
      }
    }
  }
}

// The usual bases are the `count` codes from `first` on.
void expect_what_a_tile_of_the_exponent_gives(DType type, Bits first, Bits count, std::vector<double> powers) {
  constexpr int kBases = 1 << 16;
  std::mt19937 random(1);
  // In the second half, the usual bases have few others among them.
  Array base(type, 2, kBases);
  for (int at = 0; at < kBases; ++at) {
    base.set(0, at, at);
    base.set(1, at, at % 301 == 0 ? random() % kBases : at % 7 == 0 ? 0 : first + random() % count);
  }
  for (int round = 0; round < 40; ++round) powers.push_back(std::uniform_real_distribution(-4.0, 8.0)(random));
  for (const double power : powers) {
    Array scalar(type, 2, kBases, Layout::kScalar);
    scalar.set(0, 0, rounded(type, power));
    const Array expected(type, 2, kBases);
    engine::map(MapOp::kCopy, expected.view, scalar.view);
    engine::map(MapOp::kPow, expected.view, base.view, expected.view);
    const Array out(type, 2, kBases);
    engine::map(MapOp::kCopy, out.view, base.view);
    engine::map(MapOp::kPow, out.view, out.view, scalar.view);
    ASSERT_TRUE(out.bytes() == expected.bytes()) << power;
  }
}

TEST(Pow, AFractionalScalarExponentInF16GivesWhatATileOfItGives) {
  expect_what_a_tile_of_the_exponent_gives(DType::kF16, 0x400, 0x7800,
                                           {-3.998, 7.996, 0x1p-10, -0x1p-10, 0.5, 1.5, 2.5, 5.5, -4.004, 8.008});
}

TEST(Pow, AFractionalScalarExponentInBF16GivesWhatATileOfItGives) {
  expect_what_a_tile_of_the_exponent_gives(
      DType::kBF16, 0x3900, 0xd00, {0, 0x1p-130, 0.5, 1.5, -1.5, 2.5, 5.5, 62.5, -100, 125, 126, 1e30, INFINITY});
}

// And the same bits on every target. `base` is one row.
void expect_within_bound(const Array& base, double power) {
  const DType type = base.view.type;
  const std::int64_t count = base.view.axes[1].extent;
  Array exponent(type, 1, count, Layout::kScalar);
  exponent.set(0, 0, number(type, power));
  std::vector<Bits> first;
  test::for_each_simd_target([&] {
    const Array out(type, 1, count);
    engine::map(MapOp::kPow, out.view, base.view, exponent.view);
    if (first.empty()) first = out.line(1, 0);
    ASSERT_EQ(out.line(1, 0), first) << power;
  });
  for (std::int64_t at = 0; at < count; ++at) {
    ASSERT_TRUE(accepts(first[at], MapOp::kPow, type, base.at(0, at), exponent.at(0, 0)))
        << std::hex << base.at(0, at) << " to " << power << " gave " << first[at];
  }
}

TEST(Pow, AScalarExponentStaysWithinTheBound) {
  for (const DType type : {DType::kF32, DType::kF16, DType::kBF16}) {
    std::vector<Bits> bases = edge_values(type);
    for (const Bits bits : sample(type, 1000, 1)) bases.push_back(bits);
    for (int at = 0; at < 1000; ++at) bases.push_back(rounded(type, (at - 500) / 123.0));
    const auto count = static_cast<std::int64_t>(bases.size());
    Array base(type, 1, count);
    base.fill(bases);
    for (const double power : {0.0, 1.0, 2.0, 3.0, 4.0, 7.0, 37.0, 64.0, 65.0, -1.0, -2.0, -3.0, -64.0, 0.5, -2.5}) {
      expect_within_bound(base, power);
    }
  }
}

// Such an exponent gets tables of its own, and every entry of them is reached here.
TEST(Pow, AFractionalScalarExponentStaysWithinTheBoundInEveryBinade) {
  constexpr DType kType = DType::kF32;
  constexpr int kBases = 256 * 32 + 5;
  std::mt19937 random(1);
  Array base(kType, 1, kBases);
  for (int at = 0; at < kBases; ++at) base.set(0, at, at << 18 | (at % 3 == 0 ? 0 : random() >> 14));
  for (const double power : {-2.9999, 3.9999, 0x1p-10, 4.01, -3.01, 6.3, -7.9}) expect_within_bound(base, power);
  for (int round = 0; round < 12; ++round) expect_within_bound(base, std::uniform_real_distribution(-3.0, 4.0)(random));
}

// Only bases near 1 have a normal power, so the error can grow most between two entries of the tables.
TEST(Pow, ALargeScalarExponentStaysWithinTheBound) {
  constexpr int kBases = 1 << 15;
  std::mt19937 random(1);
  Array base(DType::kF32, 1, kBases);
  for (int at = 0; at < kBases; ++at) base.set(0, at, (125 << 23) + (at << 10) + (random() >> 22));
  for (const double power : {63.99, -63.99, 64.01, 31.5, -17.25, 9.1}) expect_within_bound(base, power);
}

// Golden data for f16 is made in this way, and compared exactly.
TEST(Pow, AScalarExponentInSixteenBitsGivesTheFloatPowerRounded) {
  constexpr int kBases = 0x7c00;
  Array base(DType::kF16, 1, kBases);
  for (int at = 0; at < kBases; ++at) base.set(0, at, at);
  for (const double power : {0.5, 0.77, 1.31, 2.2, 2.9, -1.5, 2.0, 3.0, 4.0, 5.0, 7.0, -1.0, -3.0}) {
    Array exponent(DType::kF16, 1, kBases, Layout::kScalar);
    exponent.set(0, 0, rounded(DType::kF16, power));
    const Array out(DType::kF16, 1, kBases);
    engine::map(MapOp::kPow, out.view, base.view, exponent.view);
    for (int at = 0; at < kBases; ++at) {
      const double exact = std::pow(real(DType::kF16, at), real(DType::kF16, exponent.at(0, 0)));
      ASSERT_EQ(out.at(0, at), rounded(DType::kF16, static_cast<float>(exact))) << std::hex << at << " to " << power;
    }
  }
}

// A table takes over after some calls, and must not outlast its exponent or its type.
TEST(Pow, ManySmallCallsInSixteenBitsGiveWhatTheFirstGave) {
  constexpr int kRows = 7, kCols = 601, kCalls = 20;
  test::for_each_simd_target([&] {
    for (const Bits power : {0x3e10, 0xbe10}) {
      for (const DType type : {DType::kF16, DType::kBF16}) {
        Array base(type, kRows, kCols, Layout::kPadded);
        base.randomize(1, 10);
        Array scalar(type, kRows, kCols, Layout::kScalar);
        scalar.set(0, 0, power);
        const Array first(type, kRows, kCols);
        engine::map(MapOp::kPow, first.view, base.view, scalar.view);
        ASSERT_TRUE(accepts(first.at(0, 0), MapOp::kPow, type, base.at(0, 0), power));
        for (int call = 1; call < kCalls; ++call) {
          const Array out(type, kRows, kCols);
          engine::map(MapOp::kPow, out.view, base.view, scalar.view);
          ASSERT_TRUE(out.bytes() == first.bytes()) << call;
        }
      }
    }
  });
}

}  // namespace
}  // namespace tilehost::definition
