// Arithmetic, logic and broadcast instructions. Each chip's test file includes these, and names SUITE.
#pragma once

#include <array>

#include "pto/elementwise/bench.hpp"

namespace tilehost::testing {
namespace {

using enum MapOp;
using namespace types;

// Where an operation's input comes from.
enum Input { A = kA, B = kB, C = kC, D = kD, Dst = kDst, Scalar = kSlots, One, OfRow, OfBlock, OfColumn };

inline Bits input_at(const Memory& memory, Input input, int row, int col) {
  if (input == Scalar || input == One) return definition::number(memory.type, input == One ? 1 : kScalar);
  if (input == OfRow) return memory.element(kC, row, memory.type);
  if (input == OfBlock) return memory.at(kC, row, col % (32 / numeric::size_of(memory.type)));
  if (input == OfColumn) return memory.at(kC, 0, col);
  return memory.at(static_cast<Slot>(input), row, col);
}

inline Check is(MapOp op, const std::array<Input, 3>& inputs) {
  return [=](const Outcome& outcome) {
    SCOPED_TRACE(::testing::Message() << "operation " << static_cast<int>(op));
    const Memory& in = outcome.before;
    outcome.expect(kDst, in.type, kRows, kCols, [&](int row, int col, Bits result) {
      return definition::accepts(result, op, in.type, input_at(in, inputs[0], row, col),
                                 input_at(in, inputs[1], row, col), input_at(in, inputs[2], row, col));
    });
  };
}

TEST(SUITE, OneTile) {
  for_types<kFloats, kBasic | kI8>([](auto& t) { TABS(t.dst, t.a); }, is(kAbs, {A}));
  for_types<kBasic, kWords | kBF16>([](auto& t) { TNEG(t.dst, t.a); }, is(kNegate, {A}));
  for_types<kInts, kInts>([](auto& t) { TNOT(t.dst, t.a); }, is(kNot, {A}));
  for_types<kFloats | kI32, kFloats | kI32>([](auto& t) { TRELU(t.dst, t.a); }, is(kRelu, {A}));
  for_types<kFloats, kFloats>([](auto& t) { TEXP(t.dst, t.a); }, is(kExp, {A}));
  for_types<kFloats, kFloats>([](auto& t) { TLOG(t.dst, t.a); }, is(kLog, {A}));
  for_types<kFloats, kFloats>([](auto& t) { TSQRT(t.dst, t.a); }, is(kSqrt, {A}));
  for_types<kFloats, kFloats>([](auto& t) { TRSQRT(t.dst, t.a); }, is(kRsqrt, {A}));
  for_types<kFloats, kFloats>([](auto& t) { TRSQRT(t.dst, t.a, t.tmp); }, is(kRsqrt, {A}));
  for_types<kBasic, kBasic>([](auto& t) { TRECIP(t.dst, t.a); }, is(kDivide, {One, A}));
  for_types<kFloats, kFloats>([](auto& t) { TEXP(t.dst, t.dst); }, is(kExp, {Dst}));
}

TEST(SUITE, TwoTiles) {
  for_types<kBasic, kAll>([](auto& t) { TADD(t.dst, t.a, t.b); }, is(kAdd, {A, B}));
  for_types<kBasic, kAll>([](auto& t) { TSUB(t.dst, t.a, t.b); }, is(kSubtract, {A, B}));
  for_types<kBasic, kAll & ~kInt8s>([](auto& t) { TMUL(t.dst, t.a, t.b); }, is(kMultiply, {A, B}));
  for_types<kBasic, kAll>([](auto& t) { TMIN(t.dst, t.a, t.b); }, is(kMin, {A, B}));
  for_types<kBasic, kAll>([](auto& t) { TMAX(t.dst, t.a, t.b); }, is(kMax, {A, B}));
  for_types<kUpTo32, kUpTo32>([](auto& t) { TAND(t.dst, t.a, t.b); }, is(kAnd, {A, B}));
  for_types<kUpTo32, kUpTo32>([](auto& t) { TOR(t.dst, t.a, t.b); }, is(kOr, {A, B}));
  for_types<kFloats, kWords | kInt64s>([](auto& t) { TDIV(t.dst, t.a, t.b); }, is(kDivide, {A, B}));
  for_types<kWords, kWords | kInt64s>([](auto& t) { TFMOD(t.dst, t.a, t.b); }, is(kRemainder, {A, B}));
  for_types<kInts, kInts>([](auto& t) { TSHL(t.dst, t.a, t.b); }, is(kShiftLeft, {A, B}));
  for_types<kInts, kInts>([](auto& t) { TSHR(t.dst, t.a, t.b); }, is(kShiftRight, {A, B}));
  for_types<0, kInt64s>([](auto& t) { TSHL(t.dst, t.a, t.b); }, is(kShiftLeftModulo, {A, B}));
  for_types<0, kInt64s>([](auto& t) { TSHR(t.dst, t.a, t.b); }, is(kShiftRightModulo, {A, B}));
  for_types<kF32 | kI32, kWords>([](auto& t) { TREM(t.dst, t.a, t.b, t.tmp); }, is(kModulo, {A, B}));
  for_types<0, kInt64s>([](auto& t) { TREM(t.dst, t.a, t.b, t.tmp); }, is(kRemainder, {A, B}));
  for_types<kF32 | kInts, kUpTo32>([](auto& t) { TPOW(t.dst, t.a, t.b, t.tmp); }, is(kPow, {A, B}));
  for_types<kInts, kInts>([](auto& t) { TXOR(t.dst, t.a, t.b, t.tmp); }, is(kXor, {A, B}));
  for_types<kFloats, kFloats>([](auto& t) { TSUBRELU(t.dst, t.a, t.b); }, is(kSubtractRelu, {A, B}));
  for_types<kFloats, kFloats>([](auto& t) { TPRELU(t.dst, t.a, t.b, t.bytes); }, is(kLeakyRelu, {A, B}));
}

TEST(SUITE, TileAndScalar) {
  for_types<kBasic, kAll>([](auto& t) { TADDS(t.dst, t.a, t.scalar); }, is(kAdd, {A, Scalar}));
  for_types<kBasic, kAll>([](auto& t) { TSUBS(t.dst, t.a, t.scalar); }, is(kSubtract, {A, Scalar}));
  for_types<kBasic, kAll & ~kInt8s>([](auto& t) { TMULS(t.dst, t.a, t.scalar); }, is(kMultiply, {A, Scalar}));
  for_types<kBasic, kAll>([](auto& t) { TMINS(t.dst, t.a, t.scalar); }, is(kMin, {A, Scalar}));
  for_types<kBasic, kAll>([](auto& t) { TMAXS(t.dst, t.a, t.scalar); }, is(kMax, {A, Scalar}));
  for_types<kInts, kInts>([](auto& t) { TANDS(t.dst, t.a, t.scalar); }, is(kAnd, {A, Scalar}));
  for_types<kInts, kInts>([](auto& t) { TORS(t.dst, t.a, t.scalar); }, is(kOr, {A, Scalar}));
  for_types<kBasic, kWords | kInt64s>([](auto& t) { TDIVS(t.dst, t.a, t.scalar); }, is(kDivide, {A, Scalar}));
  for_types<kF32, kWords | kBF16>([](auto& t) { TFMODS(t.dst, t.a, t.scalar); }, is(kRemainder, {A, Scalar}));
  for_types<kInt16s | kInt32s, kInts>([](auto& t) { TSHLS(t.dst, t.a, t.scalar); }, is(kShiftLeft, {A, Scalar}));
  for_types<kInt16s | kInt32s, kInts>([](auto& t) { TSHRS(t.dst, t.a, t.scalar); }, is(kShiftRight, {A, Scalar}));
  for_types<0, kInt64s>([](auto& t) { TSHLS(t.dst, t.a, t.scalar); }, is(kShiftLeftModulo, {A, Scalar}));
  for_types<0, kInt64s>([](auto& t) { TSHRS(t.dst, t.a, t.scalar); }, is(kShiftRightModulo, {A, Scalar}));
  for_types<kF32 | kI32, kWords>([](auto& t) { TREMS(t.dst, t.a, t.scalar, t.tmp); }, is(kModulo, {A, Scalar}));
  for_types<0, kInt64s>([](auto& t) { TREMS(t.dst, t.a, t.scalar, t.tmp); }, is(kRemainder, {A, Scalar}));
  for_types<kF32 | kInts, kUpTo32>([](auto& t) { TPOWS(t.dst, t.a, t.scalar, t.tmp); }, is(kPow, {A, Scalar}));
  for_types<kInts, kInts>([](auto& t) { TXORS(t.dst, t.a, t.scalar, t.tmp); }, is(kXor, {A, Scalar}));
  for_types<kBasic, kWords | kInt64s>([](auto& t) { TDIVS(t.dst, t.scalar, t.a); }, is(kDivide, {Scalar, A}));
  for_types<kFloats, kFloats>([](auto& t) { TLRELU(t.dst, t.a, t.scalar); }, is(kLeakyRelu, {A, Scalar}));
}

TEST(SUITE, ThreeInputs) {
  for_types<kFloats, kFloats>([](auto& t) { TFUSEDMULADD(t.dst, t.a, t.b); }, is(kMultiplyAdd, {A, Dst, B}));
  for_types<kFloats, kFloats>([](auto& t) { TFUSEDMULADDRELU(t.dst, t.a, t.b); }, is(kMultiplyAddRelu, {A, Dst, B}));
  for_types<kFloats, kFloats>([](auto& t) { TMULADDDST(t.dst, t.a, t.b); }, is(kMultiplyAdd, {A, B, Dst}));
  for_types<kFloats, kFloats>([](auto& t) { TAXPY(t.dst, t.a, t.scalar); },
                              is(kIsA5 ? kFusedMultiplyAdd : kMultiplyAdd, {A, Scalar, Dst}));
  for_types<kBasic, kAll>([](auto& t) { TADDC(t.dst, t.a, t.c, t.d); }, is(kAddAdd, {A, C, D}));
  for_types<kBasic, kAll>([](auto& t) { TSUBC(t.dst, t.a, t.c, t.d); }, is(kSubtractAdd, {A, C, D}));
  for_types<kBasic, kBasic>([](auto& t) { TADDSC(t.dst, t.a, t.scalar, t.c); }, is(kAddAdd, {A, Scalar, C}));
  for_types<kBasic, kBasic>([](auto& t) { TSUBSC(t.dst, t.a, t.scalar, t.c); }, is(kSubtractAdd, {A, Scalar, C}));
}

TEST(SUITE, ValuePerRow) {
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDADD(t.dst, t.a, t.c_column); }, is(kAdd, {A, OfRow}));
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDSUB(t.dst, t.a, t.c_column); }, is(kSubtract, {A, OfRow}));
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDMUL(t.dst, t.a, t.c_column); }, is(kMultiply, {A, OfRow}));
  for_types<kFloats, kUpTo32>([](auto& t) { TROWEXPANDDIV(t.dst, t.a, t.c_column); }, is(kDivide, {A, OfRow}));
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDMIN(t.dst, t.a, t.c_column); }, is(kMin, {A, OfRow}));
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDMAX(t.dst, t.a, t.c_column); }, is(kMax, {A, OfRow}));
  for_types<kFloats, kFloats>([](auto& t) { TROWEXPANDEXPDIF(t.dst, t.a, t.c_column); },
                              is(kExpOfDifference, {A, OfRow}));
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDSUB(t.dst, t.c_column, t.a, t.tmp); }, is(kSubtract, {OfRow, A}));
  for_types<kBasic, kUpTo32>([](auto& t) { TROWEXPANDSUB(t.dst, t.a, t.c_blocks); }, is(kSubtract, {A, OfBlock}));
  for_types<kFloats, kFloats>([](auto& t) { TROWEXPANDDIV(t.dst, t.c_blocks, t.a); }, is(kDivide, {OfBlock, A}));
}

TEST(SUITE, ValuePerColumn) {
  for_types<kBasic, kUpTo32>([](auto& t) { TCOLEXPANDADD(t.dst, t.a, t.c_row); }, is(kAdd, {A, OfColumn}));
  for_types<kBasic, kUpTo32>([](auto& t) { TCOLEXPANDSUB(t.dst, t.a, t.c_row); }, is(kSubtract, {A, OfColumn}));
  for_types<kBasic, kUpTo32>([](auto& t) { TCOLEXPANDMUL(t.dst, t.a, t.c_row); }, is(kMultiply, {A, OfColumn}));
  for_types<kFloats, kUpTo32>([](auto& t) { TCOLEXPANDDIV(t.dst, t.a, t.c_row); }, is(kDivide, {A, OfColumn}));
  for_types<kBasic, kUpTo32>([](auto& t) { TCOLEXPANDMIN(t.dst, t.a, t.c_row); }, is(kMin, {A, OfColumn}));
  for_types<kBasic, kUpTo32>([](auto& t) { TCOLEXPANDMAX(t.dst, t.a, t.c_row); }, is(kMax, {A, OfColumn}));
  for_types<kFloats, kFloats>([](auto& t) { TCOLEXPANDEXPDIF(t.dst, t.a, t.c_row); },
                              is(kExpOfDifference, {A, OfColumn}));
}

TEST(SUITE, Expands) {
  const auto copies = [](Bits (*source)(const Memory&, int, int)) -> Check {
    return [=](const Outcome& outcome) {
      outcome.expect_equal(kDst, outcome.before.type, kRows, kCols,
                           [&](int row, int col) { return source(outcome.before, row, col); });
    };
  };
  for_types<kUpTo32, kAll>([](auto& t) { TROWEXPAND(t.dst, t.a); },
                           copies([](const Memory& in, int row, int) { return in.at(kA, row, 0); }));
  for_types<kFloats, kFloats>([](auto& t) { TROWEXPAND(t.dst, t.c_column); },
                              copies([](const Memory& in, int row, int) { return in.element(kC, row, in.type); }));
  for_types<kUpTo32, kAll>([](auto& t) { TCOLEXPAND(t.dst, t.c_row); },
                           copies([](const Memory& in, int, int col) { return in.at(kC, 0, col); }));
}

TEST(SUITE, ExpandsOneRowOfValuesIntoBlocks) {
  run_pto([] {
    auto values = placed<Tile<TileType::Vec, float, 1, 8>>(0);
    auto blocks = placed<Tile<TileType::Vec, float, 8, 8>>(32);
    put(values, {0, 1, 2, 3, 4, 5, 6, 7});
    TROWEXPAND(blocks, values);
    const std::vector<float> result = get(blocks);
    for (int at = 0; at < 64; ++at) EXPECT_EQ(result[at], at / 8);
  });
}

TEST(SUITE, ScalesASingleColumn) {
  run_pto([] {
    auto column = placed<Tile<TileType::Vec, float, 8, 1, BLayout::ColMajor>>(0);
    put(column, {0, 1, 2, 3, 4, 5, 6, 7});
    TMULS(column, column, 2);
    EXPECT_EQ(get(column), (std::vector<float>{0, 2, 4, 6, 8, 10, 12, 14}));
  });
}

TEST(SUITE, AxpyWidensHalves) {
  run_pto([] {
    auto sums = placed<Tile<TileType::Vec, float, 1, 16>>(0);
    auto halves = placed<Tile<TileType::Vec, half, 1, 16>>(64);
    put(sums, std::vector(16, 0.25F));
    put(halves, std::vector(16, half(60000)));
    TAXPY(sums, halves, half(3));
    EXPECT_EQ(get(sums), std::vector(16, 180000.25F));
  });
}

TEST(SUITE, OnlyA2A3DividesInPlaceByAReciprocal) {
  run_pto([] {
    auto tile = placed<Tile<TileType::Vec, float, 1, 8>>(0);
    put(tile, std::vector(8, 5.0F));
    TDIVS(tile, tile, 3);
    static_assert(5.0F / 3 != 5 * (1.0F / 3));
    EXPECT_EQ(get(tile), std::vector(8, kIsA5 ? 5.0F / 3 : 5 * (1.0F / 3)));
  });
}

}  // namespace
}  // namespace tilehost::testing
