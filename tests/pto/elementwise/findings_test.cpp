// What the checker makes of the scratch, overlap rules and inner ordering of A2/A3's vector instructions.
#include <gmock/gmock.h>

#include <pto/pto-inst.hpp>

#include "pto/support.hpp"
#include "tilehost/check/checker.hpp"

namespace tilehost::testing {
namespace {

using namespace ::pto;
using device::FindingKind;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

template <typename T = float>
auto ones(std::uint32_t address) {
  auto tile = placed<Tile<TileType::Vec, T, 8, 64>>(address);
  put(tile, std::vector<T>(8 * 64, 1));
  return tile;
}

auto column(std::uint32_t address) {
  auto tile = placed<Tile<TileType::Vec, float, 8, 1, BLayout::ColMajor>>(address);
  put(tile, std::vector(8, 1.0F));
  return tile;
}

template <typename Tile>
void look_at(const Tile& tile) {
  pipe_barrier(PIPE_ALL);
  static_cast<void>(tile.GetValue(0));
}

std::vector<FindingKind> findings_of(void (*kernel)()) {
  const Findings findings;
  const auto checker = check::make_checker();
  device::Observer* previous = device::set_observer(checker.get());
  launch(pto::kArch, [&] { kernel(); });
  device::set_observer(previous);
  std::vector<FindingKind> kinds;
  for (const device::Finding& finding : findings.all()) kinds.push_back(finding.kind);
  return kinds;
}

TEST(VectorFindings, DependentInstructionsNeedABarrier) {
  const auto kernel = [] {
    auto a = ones(0);
    auto b = ones(0x1000);
    TEXP(b, a);
    TADD(a, b, b);
  };
  EXPECT_THAT(findings_of(kernel), ::testing::Contains(FindingKind::kRace));
}

TEST(VectorFindings, ARowReductionEndsWithOne) {
  const auto kernel = [] {
    auto a = ones(0);
    auto tmp = ones(0x1000);
    auto largest = column(0x2000);
    TROWMAX(largest, a, tmp);
    TMULS(largest, largest, 2);
  };
  EXPECT_THAT(findings_of(kernel), IsEmpty());
}

TEST(VectorFindings, ARowBroadcastSpoilsTheEndOfTheBufferUnlessGivenATmp) {
  const auto without_tmp = [] {
    auto a = ones(0);
    auto values = column(0x1000);
    auto kept = ones(TMP_UB_OFFSET);
    TROWEXPANDSUB(a, a, values);
    look_at(kept);
  };
  const auto with_tmp = [] {
    auto a = ones(0);
    auto values = column(0x1000);
    auto tmp = ones(0x2000);
    auto kept = ones(TMP_UB_OFFSET);
    TROWEXPANDSUB(a, a, values, tmp);
    look_at(kept);
  };
  EXPECT_THAT(findings_of(without_tmp), ::testing::Not(IsEmpty()));
  EXPECT_THAT(findings_of(with_tmp), IsEmpty());
}

TEST(VectorFindings, IntegerDivisionSpoilsOnlyItsSource) {
  static bool read_source = false;
  const auto kernel = [] {
    auto source = ones<std::int32_t>(0);
    auto quotient = ones<std::int32_t>(0x1000);
    TDIVS(quotient, source, 2);
    look_at(read_source ? source : quotient);
  };
  EXPECT_THAT(findings_of(kernel), IsEmpty());
  read_source = true;
  EXPECT_THAT(findings_of(kernel), ElementsAre(FindingKind::kUninitialized));
}

TEST(VectorFindings, SubtractingIntegersFromThemselvesInitializesThem) {
  const auto kernel = [] {
    auto tile = placed<Tile<TileType::Vec, std::int32_t, 8, 64>>(0);
    TSUB(tile, tile, tile);
    pipe_barrier(PIPE_ALL);
    EXPECT_EQ(tile.GetValue(511), 0);
  };
  EXPECT_THAT(findings_of(kernel), IsEmpty());
}

TEST(VectorFindings, AReciprocalCannotBeInPlace) {
  const auto kernel = [] {
    auto a = ones(0);
    TRECIP(a, a);
  };
  EXPECT_THAT(findings_of(kernel), ElementsAre(FindingKind::kOverlap));
}

TEST(VectorFindings, Int32HasNoOrdering) {
  const auto kernel = [] {
    auto a = ones<std::int32_t>(0);
    auto mask = ones<std::uint8_t>(0x1000);
    TCMP(mask, a, a, CmpMode::LT);
    EXPECT_EQ(get(mask)[0], 0xff);
  };
  EXPECT_THAT(findings_of(kernel), ElementsAre(FindingKind::kConstraint));
}

}  // namespace
}  // namespace tilehost::testing
