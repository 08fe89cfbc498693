#include <gmock/gmock.h>

#include <random>

#include "pto/move/matrices.hpp"

namespace tilehost::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST(Move, TakesTheSmallerValidRegion) {
  run_pto([] {
    auto to = placed<Nd<kVec, float, 8, 32>>(0, 5, 30);
    auto from = placed<Nd<kVec, float, 8, 40>>(4096, 7, 13);
    const auto old = scramble(to), values = scramble(from);
    TMOV(to, from);
    expect_tile(to, [&](int row, int col) { return row < 5 && col < 13 ? values(row, col) : old(row, col); });
  });
}

TEST(Move, FindsATileThatWasGivenANewValidShapeByAssignment) {
  run_pto([] {
    auto to = placed<Nd<kVec, float, 2, 8>>(256, 1, 1), from = placed<Nd<kVec, float, 2, 8>>(0, 2, 8);
    const auto values = scramble(from);
    to = Nd<kVec, float, 2, 8>(2, 8);
    TMOV(to, from);
    expect_tile(placed<Nd<kVec, float, 2, 8>>(256, 2, 8), values);
  });
}

TEST(Move, FollowsTheWindowAndLayoutOfEachTurnOfALoop) {
  run_pto([] {
    auto by_rows = placed<Nz<kMat, half, 48, 48>>(0);
    auto by_columns = placed<Zn<kMat, half, 48, 48>>(0);
    auto left = placed<TileLeft<half, 32, 32>>(0);
    std::mt19937 random(1);
    const auto check = [&](auto& from) {
      const auto values = scramble(from);
      const int top = 16 * (random() % 2), first = 16 * (random() % 2);
      TEXTRACT(left, from, top, first);
      expect_tile(left, [&](int row, int col) { return values(top + row, first + col); });
    };
    for (int turn = 0; turn < 100; ++turn) random() % 2 == 0 ? check(by_rows) : check(by_columns);
  });
}

template <typename Source>
void check_feeding() {
  using T = typename Source::DType;
  run_pto([] {
    auto from = placed<Source>(512, 96, 128);
    auto left = placed<TileLeft<T, 32, 64>>(0);
    auto right = placed<TileRight<T, 96, 128>>(0);
    const auto values = scramble(from);
    TEXTRACT(left, from, 64, 32);
    TMOV(right, from);
    expect_tile(left, [&](int row, int col) { return values(64 + row, 32 + col); });
    expect_tile(right, values);
  });
}

TEST(Move, FeedsTheCubeFromEitherFractalOrder) {
  check_feeding<Nz<kMat, std::int8_t, 96, 128>>();
  check_feeding<Zn<kMat, std::int8_t, 96, 128>>();
  check_feeding<Nz<kMat, half, 96, 128>>();
  check_feeding<Zn<kMat, bfloat16_t, 96, 128>>();
  check_feeding<Nz<kMat, float, 96, 128>>();
  check_feeding<Zn<kMat, float, 96, 128>>();
}

TEST(Move, PacksCompactTilesAndTransposedBytesByTheValidShape) {
  run_pto([] {
    auto bytes = placed<Nz<kMat, std::int8_t, 64, 64>>(0, 64, 64);
    auto right = placed<TileRight<std::int8_t, 64, 64, 64, 20>>(0);
    const auto small = scramble(bytes);
    TMOV(right, bytes);
    expect_tile(placed<TileRight<std::int8_t, 64, 32>>(0), small);

    auto floats = placed<Nz<kMat, float, 32, 32>>(0, 32, 32);
    auto left = placed<TileLeftCompact<float, 32, 32, 20, 5>>(0);
    const auto wide = scramble(floats);
    TMOV(left, floats);
    expect_tile(placed<TileLeft<float, 32, 8>>(0), wide);
    left.SetKAligned(true);
    TMOV(left, floats);
    expect_tile(placed<TileLeft<float, 32, 16>>(0), wide);
  });
}

TEST(Move, KeepsASingleRowContiguous) {
  run_pto([] {
    auto from = placed<Nd<kMat, Word, 1, 768>>(0, 1, 768);
    auto left = placed<TileLeft<Word, 1, 512>>(0);
    const auto values = scramble(from);
    TEXTRACT(left, from, 0, 256);
    expect_tile(storage_of<Word, 1, 512>(left), [&](int /*row*/, int col) { return values(0, 256 + col); });
  });
}

TEST(Move, WidensABiasAndCopiesScales) {
  run_pto([] {
    auto halves = placed<Nd<kMat, half, 1, 32>>(0, 1, 32);
    auto bias = placed<Tile<TileType::Bias, float, 1, 32>>(0);
    const auto values = random_integers<half>(32, -2000, 2000, 1);
    put(halves, values);
    TMOV(bias, halves);
    expect_tile(bias, [&](int /*row*/, int col) { return static_cast<float>(values[col]); });

    auto words = placed<Nd<kMat, std::uint64_t, 1, 16>>(128, 1, 16);
    auto scaling = placed<Tile<TileType::Scaling, std::uint64_t, 1, 16>>(128);
    const auto scales = scramble(words);
    TMOV(scaling, words);
    expect_tile(scaling, scales);
  });
}

template <typename Part, typename Whole>
void check_windows(int top, int left) {
  run_pto([=] {
    auto part = placed<Part>(0, 11, 21);
    auto whole = placed<Whole>(32768, 48, 96);
    const auto old = scramble(part), around = scramble(whole);
    TEXTRACT(part, whole, top, left);
    expect_tile(part,
                [&](int row, int col) { return row < 11 && col < 21 ? around(top + row, left + col) : old(row, col); });
    put(part, old.values);
    TINSERT(whole, part, top, left);
    expect_tile(whole, [&](int row, int col) {
      const bool inside = row >= top && row < top + 11 && col >= left && col < left + 21;
      return inside ? old(row - top, col - left) : around(row, col);
    });
  });
}

TEST(ExtractInsert, PlaceAWindowAnywhere) {
  for (const auto& [top, left] : {std::pair{0, 0}, {16, 32}, {5, 27}, {37, 75}}) {
    check_windows<Nd<kVec, Byte, 16, 32>, Nd<kVec, Byte, 48, 96>>(top, left);
    check_windows<Nd<kVec, float, 16, 32>, Nd<kVec, float, 48, 96>>(top, left);
    check_windows<Nz<kVec, half, 16, 32>, Nz<kVec, half, 48, 96>>(top, left);
  }
}

TEST(Extract, MakesTwoFractalWindows) {
  run_pto([] {
    auto first = placed<Nz<kVec, half, 16, 32>>(0, 16, 32);
    auto second = placed<Nz<kVec, half, 32, 16>>(4096, 32, 16);
    auto from = placed<Nd<kVec, half, 40, 64>>(8192, 40, 64);
    const auto values = scramble(from);
    TEXTRACT(first, second, from, 3, 16, 8, 7);
    expect_tile(first, [&](int row, int col) { return values(3 + row, 16 + col); });
    expect_tile(second, [&](int row, int col) { return values(8 + row, 7 + col); });
  });
}

TEST(Extract, ReportsAWindowThatLeavesItsTile) {
  const Findings findings;
  launch(pto::kArch, [] {
    auto part = placed<Nd<kVec, float, 8, 8>>(0, 8, 8);
    auto whole = placed<Nd<kVec, float, 16, 16>>(1024, 16, 16);
    TEXTRACT(part, whole, 9, 0);
  });
  EXPECT_THAT(findings.errors(), Contains(HasSubstr("a window of 8 x 8 at (9, 0) leaves its tile of 16 x 16")));
}

template <typename T>
void check_fill(std::uint64_t bits) {
  run_pto([=] {
    const T value = pto::from_bits<T>(bits);
    auto vec = placed<Nd<kVec, T, 5, 64>>(0, 4, 35);
    auto mat = placed<Nz<kMat, T, 32, 64>>(0, 4, 35);
    const auto old = scramble(vec);
    TEXPANDS(vec, value);
    TEXPANDS(mat, value);
    expect_tile(vec, [&](int row, int col) { return row < 4 && col < 35 ? value : old(row, col); });
    expect_tile(mat, [&](int /*row*/, int /*col*/) { return value; });
  });
}

TEST(Expand, FillsAVecTilesValidRegionAndAllOfAMatTile) {
  check_fill<std::int8_t>(0x80);
  check_fill<half>(0x7C01);
  check_fill<float>(0x80000001);
}

TEST(Expand, TakesANewValueEachTimeInALongLoop) {
  run_pto([] {
    auto tile = placed<Nd<kVec, float, 2, 16>>(0, 2, 16);
    for (int turn = 0; turn < 100; ++turn) {
      TEXPANDS(tile, float(turn));
      expect_tile(tile, [&](int /*row*/, int /*col*/) { return float(turn); });
    }
  });
}

TEST(FillPad, PadsOutsideTheSource) {
  run_pto([] {
    auto from = placed<Nd<kVec, half, 6, 32>>(0, 3, 21);
    auto same = placed<Nd<kVec, half, 6, 32, PadValue::Min>>(1024, 6, 32);
    auto larger = placed<Nd<kVec, half, 8, 48, PadValueCustom16(0x1234)>>(2048, 7, 48);
    const auto values = scramble(from), old = scramble(larger);
    const auto padded = [&](int bits) {
      return [&, bits](int row, int col) {
        return row == 7 ? old(row, col) : row < 3 && col < 21 ? values(row, col) : pto::from_bits<half>(bits);
      };
    };
    TFILLPAD(same, from);
    TFILLPAD_EXPAND(larger, from);
    expect_tile(same, padded(0xFC00));
    expect_tile(larger, padded(0x1234));
    TASSIGN(same, 0);
    TFILLPAD_INPLACE(same, from);
    expect_tile(from, padded(0xFC00));
  });
}

TEST(FillPad, ZeroesAMatTileInWholeRuns) {
  run_pto([] {
    auto whole = placed<Nz<kMat, Word, 48, 64>>(0, 19, 21);
    auto near = placed<Nz<kMat, Word, 48, 64, CompactMode::RowAlignedPadding>>(8192, 19, 21);
    const auto old = scramble(whole), kept = scramble(near);
    TFILLPAD(whole, whole);
    TFILLPAD(near, near);
    expect_tile(whole, [&](int row, int col) { return row < 19 && col < 32 ? old(row, col) : 0; });
    expect_tile(near, [&](int row, int col) { return row >= 19 && row < 32 && col < 32 ? 0 : kept(row, col); });
  });
}

}  // namespace
}  // namespace tilehost::testing
