// Reductions of rows and columns.
#pragma once

#include "pto/elementwise/bench.hpp"

namespace tilehost::testing {
namespace {

using namespace types;

// Few enough NaNs and infinities that most results are numbers.
inline constexpr unsigned kRarely = 60;

inline void expect_lines(const Outcome& outcome, Slot slot, DType as, int axis,
                         const std::function<Bits(const std::vector<Bits>&)>& result) {
  outcome.expect_equal(slot, as, axis == 0 ? 1 : kRows, axis == 0 ? kCols : 1,
                       [&](int row, int col) { return result(outcome.before.line(axis, row + col)); });
}

inline Check reduces(Reduction reduction, int axis) {
  return [=](const Outcome& outcome) {
    const DType type = outcome.before.type;
    expect_lines(outcome, kDst, type, axis, [&](const std::vector<Bits>& line) {
      return axis == 0 ? definition::reduce_in_order(reduction, type, line)
                       : definition::reduce_interleaved(reduction, type, line);
    });
  };
}

TEST(SUITE, ReducesRows) {
  constexpr Set kExtremes = kBasic | kInt8s | kInt64s;
  for_types<kBasic, kBasic | kInt64s>([](auto& t) { TROWSUM(t.dst, t.a, t.tmp); }, reduces(Reduction::kSum, 1),
                                      kRarely);
  for_types<kBasic, kBasic>([](auto& t) { TROWPROD(t.dst, t.a, t.tmp); }, reduces(Reduction::kProduct, 1), kRarely);
  for_types<kBasic, kExtremes>([](auto& t) { TROWMIN(t.dst, t.a, t.tmp); }, reduces(Reduction::kMin, 1), kRarely);
  for_types<kBasic, kExtremes>([](auto& t) { TROWMAX(t.dst, t.a, t.tmp); }, reduces(Reduction::kMax, 1), kRarely);
}

TEST(SUITE, ReducesRowsIntoAColumnMajorTile) {
  for_types<kBasic, kBasic>([](auto& t) { TROWSUM(t.c_column, t.a, t.tmp); },
                            [](const Outcome& outcome) {
                              const DType type = outcome.before.type;
                              for (int row = 0; row < kRows; ++row) {
                                EXPECT_EQ(
                                    outcome.after.element(kC, row, type),
                                    definition::reduce_interleaved(Reduction::kSum, type, outcome.before.line(1, row)));
                              }
                            },
                            kRarely);
}

TEST(SUITE, ReducesColumns) {
  for_types<kBasic, kAll>([](auto& t) { TCOLSUM(t.dst, t.a); }, reduces(Reduction::kSum, 0), kRarely);
  for_types<kF32, kF32>([](auto& t) { TCOLSUM(t.dst, t.a, t.tmp, false); }, reduces(Reduction::kSum, 0), kRarely);
  for_types<kBasic, kWords | kBF16>([](auto& t) { TCOLPROD(t.dst, t.a); }, reduces(Reduction::kProduct, 0), kRarely);
  for_types<kBasic, kAll>([](auto& t) { TCOLMIN(t.dst, t.a); }, reduces(Reduction::kMin, 0), kRarely);
  for_types<kBasic, kAll>([](auto& t) { TCOLMAX(t.dst, t.a); }, reduces(Reduction::kMax, 0), kRarely);
  for_types<kBasic, kAll>([](auto& t) { TCOLSUM(t.dst, t.a, t.tmp, true); },
                          [](const Outcome& outcome) {
                            const DType type = outcome.before.type;
                            expect_lines(outcome, kDst, type, 0, [&](const std::vector<Bits>& line) {
                              return definition::sum_pairwise(type, line, kIsA5);
                            });
                          },
                          kRarely);
}

template <Reduction kExtreme, int kAxis, bool kWithValue>
void check_indices() {
  const auto instruction = []<typename T>(Tiles<T>& t) {
    auto index = Tiles<std::conditional_t<kWithValue && sizeof(T) == 2, std::int16_t, std::uint32_t>>::at(kSecondDst);
    const auto find = [&](auto&... outputs) {
      if constexpr (kAxis == 0 && kExtreme == Reduction::kMin) TCOLARGMIN(outputs..., t.a, t.tmp);
      if constexpr (kAxis == 0 && kExtreme == Reduction::kMax) TCOLARGMAX(outputs..., t.a, t.tmp);
      if constexpr (kAxis == 1 && kExtreme == Reduction::kMin) TROWARGMIN(outputs..., t.a, t.tmp);
      if constexpr (kAxis == 1 && kExtreme == Reduction::kMax) TROWARGMAX(outputs..., t.a, t.tmp);
    };
    if constexpr (kWithValue) find(t.dst, index);
    if constexpr (!kWithValue) find(index);
  };
  const auto check = [](const Outcome& outcome) {
    const DType type = outcome.before.type;
    const DType as = kWithValue && numeric::size_of(type) == 2 ? DType::kI16 : DType::kU32;
    expect_lines(outcome, kSecondDst, as, kAxis,
                 [&](const std::vector<Bits>& line) { return definition::index_of_extreme(kExtreme, type, line); });
    if (kWithValue) reduces(kExtreme, kAxis)(outcome);
  };
  constexpr Set kAlsoOnA5 = kAxis == 1 ? kBF16 : kWithValue ? 0 : kInt8s;
  for_types<kAxis == 0 ? kWords : kBasic, kWords | kAlsoOnA5>(instruction, check, kRarely);
}

TEST(SUITE, FindsExtremes) {
  check_indices<Reduction::kMin, 0, false>();
  check_indices<Reduction::kMax, 0, true>();
  check_indices<Reduction::kMin, 1, true>();
  check_indices<Reduction::kMax, 1, false>();
}

TEST(SUITE, SumsAdjacentPairs) {
  for_types<kFloats, kFloats>([](auto& t) { TPAIRREDUCESUM(t.dst, t.a); },
                              [](const Outcome& outcome) {
                                const Memory& in = outcome.before;
                                outcome.expect_equal(kDst, in.type, kRows, kCols, [&](int row, int col) {
                                  if (2 * col + 1 >= kCols) return Bits{0};
                                  return definition::apply(MapOp::kAdd, in.type, in.at(kA, row, 2 * col),
                                                           in.at(kA, row, 2 * col + 1));
                                });
                              });
}

}  // namespace
}  // namespace tilehost::testing
