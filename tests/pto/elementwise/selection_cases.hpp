// Comparison, selection, and the instructions on partly valid sources.
#pragma once

#include "pto/elementwise/bench.hpp"

namespace tilehost::testing {
namespace {

using namespace types;

template <typename Set>
auto mask_at(Slot slot) {
  return Set::template at<VecTile<std::uint8_t, kTileRows, kPitch>>(slot, kRows, (kCols + 7) / 8);
}

inline Check compares(CmpMode mode, Bits (*second)(const Memory&, int, int)) {
  return [=](const Outcome& outcome) {
    const Memory& in = outcome.before;
    const DType as = !kIsA5 && numeric::size_of(in.type) == 2 ? DType::kF16 : in.type;
    outcome.expect_equal(kDst, DType::kU8, kRows, (kCols + 7) / 8, [&](int row, int byte) {
      Bits bits = 0;
      for (int col = 8 * byte; col < std::min(8 * byte + 8, kCols); ++col) {
        const auto comparison = static_cast<engine::Comparison>(mode);
        bits |= Bits{definition::holds(comparison, as, in.at(kA, row, col), second(in, row, col))} << col % 8;
      }
      return bits;
    });
  };
}

inline CmpMode mode_under_test;

TEST(SUITE, Compares) {
  const auto with_tile = [](auto& t) {
    auto mask = mask_at<std::decay_t<decltype(t)>>(kDst);
    TCMP(mask, t.a, t.b, mode_under_test);
  };
  const auto with_scalar = [](auto& t) {
    auto mask = mask_at<std::decay_t<decltype(t)>>(kDst);
    TCMPS(mask, t.a, t.scalar, mode_under_test);
  };
  const auto with_first = [](auto& t) {
    auto mask = mask_at<std::decay_t<decltype(t)>>(kDst);
    TCMPS(mask, t.a, t.b, mode_under_test);
  };
  const auto tile = [](const Memory& in, int row, int col) { return in.at(kB, row, col); };
  const auto scalar = [](const Memory& in, int, int) { return definition::number(in.type, kScalar); };
  const auto first = [](const Memory& in, int, int) { return in.at(kB, 0, 0); };
  for (const CmpMode mode : {CmpMode::EQ, CmpMode::NE, CmpMode::LT, CmpMode::LE, CmpMode::GT, CmpMode::GE}) {
    mode_under_test = mode;
    for_types<kFloats, kAll>(with_tile, compares(mode, tile));
    for_types<kFloats | kInt16s, kAll>(with_scalar, compares(mode, scalar));
    for_types<kFloats, kBasic>(with_first, compares(mode, first));
    if (mode <= CmpMode::NE) for_types<kI32, 0>(with_tile, compares(mode, tile));
  }
}

TEST(SUITE, Selects) {
  const auto selects = [](bool scalar) -> Check {
    return [=](const Outcome& outcome) {
      const Memory& in = outcome.before;
      outcome.expect_equal(kDst, in.type, kRows, kCols, [&](int row, int col) {
        if ((in.at(kD, row, col / 8, DType::kU8) >> col % 8 & 1) != 0) return in.at(kA, row, col);
        return scalar ? definition::number(in.type, kScalar) : in.at(kC, row, col);
      });
    };
  };
  for_types<kWords | kBF16, kAll>(
      [](auto& t) {
        auto mask = mask_at<std::decay_t<decltype(t)>>(kD);
        TSEL(t.dst, mask, t.a, t.c, t.tmp);
      },
      selects(false));
  for_types<kWords | kBF16, kAll>(
      [](auto& t) {
        auto mask = mask_at<std::decay_t<decltype(t)>>(kD);
        TSELS(t.dst, mask, t.a, t.tmp, t.scalar);
      },
      selects(true));
}

inline constexpr int kPartRows = 3;
inline constexpr int kPartCols = 21;

template <typename Tile>
Tile& partly(Tile& tile) {
  tile.SetValidShape(kPartRows, kPartCols);
  return tile;
}

// `whole` is the source that is valid everywhere.
inline Check joins_parts(MapOp op, Slot whole) {
  return [=](const Outcome& outcome) {
    const Memory& in = outcome.before;
    outcome.expect_equal(kDst, in.type, kRows, kCols, [&](int row, int col) {
      if (row >= kPartRows || col >= kPartCols) return in.at(whole, row, col);
      return definition::apply(op, in.type, in.at(kA, row, col), in.at(kB, row, col));
    });
  };
}

TEST(SUITE, CopiesWhereOneSourceIsValid) {
  for_types<kBasic, kAll>([](auto& t) { TPARTADD(t.dst, t.a, partly(t.b)); }, joins_parts(MapOp::kAdd, kA));
  for_types<kBasic, kUpTo32>([](auto& t) { TPARTMUL(t.dst, partly(t.a), t.b); }, joins_parts(MapOp::kMultiply, kB));
  for_types<kBasic, kAll>([](auto& t) { TPARTMIN(t.dst, t.a, partly(t.b)); }, joins_parts(MapOp::kMin, kA));
  for_types<kBasic, kAll>([](auto& t) { TPARTMAX(t.dst, partly(t.a), t.b); }, joins_parts(MapOp::kMax, kB));
}

TEST(SUITE, PadsWhereNeitherSourceIsValid) {
  for_types<0, kF32>([](auto& t) { TPARTMAX(t.dst, partly(t.a), partly(t.b)); },
                     [](const Outcome& outcome) {
                       EXPECT_EQ(definition::real(DType::kF32, outcome.after.at(kDst, kPartRows, kPartCols)),
                                 -INFINITY);
                     });
}

template <bool kLargest>
constexpr auto kChooseParts = []<typename T>(Tiles<T>& t) {
  using Indices = Tiles<std::conditional_t<sizeof(T) == 2, std::uint16_t, std::int32_t>>;
  auto index = Indices::at(kSecondDst);
  auto a_index = Indices::at(kC);
  auto b_index = Indices::at(kD);
  if constexpr (kLargest) TPARTARGMAX(t.dst, t.a, partly(t.b), index, a_index, partly(b_index));
  if constexpr (!kLargest) TPARTARGMIN(t.dst, t.a, partly(t.b), index, a_index, partly(b_index));
};

TEST(SUITE, ChoosesIndicesWithValues) {
  const auto chooses = [](engine::Comparison a_wins) -> Check {
    return [=](const Outcome& outcome) {
      const Memory& in = outcome.before;
      const auto from_a = [&](int row, int col) {
        return row >= kPartRows || col >= kPartCols ||
               definition::holds(a_wins, in.type, in.at(kA, row, col), in.at(kB, row, col));
      };
      outcome.expect_equal(kDst, in.type, kRows, kCols,
                           [&](int row, int col) { return in.at(from_a(row, col) ? kA : kB, row, col); });
      outcome.expect_equal(kSecondDst, in.type, kRows, kCols,
                           [&](int row, int col) { return in.at(from_a(row, col) ? kC : kD, row, col); });
    };
  };
  for_types<kFloats, kFloats>(kChooseParts<true>, chooses(engine::Comparison::kGreaterEqual));
  for_types<kFloats, kFloats>(kChooseParts<false>, chooses(engine::Comparison::kLessEqual));
}

}  // namespace
}  // namespace tilehost::testing
