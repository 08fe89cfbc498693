// Accesses at strides and at random are kept in compact forms. Each must still stand for exactly its own bytes.
#include <set>

#include "steps.hpp"

namespace tilehost::check {
namespace {

constexpr int kInts = 1 << 14;  // Four times what the scalar cache holds.

// At a step that wraps around, or at random.
std::vector<int> draw_indices(Dice& dice, int count, int limit) {
  const int step = std::array{0, 0, 2, 3, 4, 16, 17, 64, 1025, dice.below(limit)}[dice.below(10)];
  std::vector<int> indices = {dice.below(limit)};
  while (std::ssize(indices) < count)
    indices.push_back(step == 0 ? dice.below(limit) : (indices.back() + step) % limit);
  return indices;
}

int draw_near(Dice& dice, const std::vector<int>& indices, int limit) {
  return (indices[dice.below(std::ssize(indices))] + (dice.one_in(2) ? 0 : dice.between(1, 3))) % limit;
}

bool has(const std::vector<int>& indices, int index) { return std::ranges::count(indices, index) != 0; }

class Irregular : public ::testing::Test {
 protected:
  testing::DeviceArray<int> array{std::vector<int>(kInts)};
  int* const data = array.data();
};

TEST_F(Irregular, ScalarLoopsRaceWithExactlyTheElementsThatTheyLeaveUnordered) {
  int races = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    const bool stores = dice.one_in(2);
    const std::vector<int> ordered = draw_indices(dice, dice.between(1, 3000), kInts);
    const std::vector<int> unordered = draw_indices(dice, dice.between(1, 3000), kInts);
    const int probe = draw_near(dice, dice.one_in(3) ? ordered : unordered, kInts);
    const auto loop = [&](const std::vector<int>& indices) {
      for (const int index : indices) stores ? store(data + index, index) : void(load(data + index));
      core().flush_cache(nullptr);
    };
    const Session session(1);
    on_cores(2, [&] {
      if (core().index() == 0) loop(ordered);
      meet();
      if (core().index() == 0) return loop(unordered);
      issue("probe", Pipe::kMte3, {global(data + probe, sizeof(int), stores ? Use::kRead : Use::kWrite)});
    });
    ASSERT_EQ(session.findings().empty(), !has(unordered, probe)) << "seed " << seed;
    races += static_cast<int>(has(unordered, probe));
  }
  EXPECT_GT(races, 200);
}

TEST_F(Irregular, ALookupAmongManyOrderedOnesStillRaces) {
  constexpr int kHalf = kInts / 2;
  int races = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const std::vector<int> indices = draw_indices(dice, 2000, kHalf);
    const int probe = draw_near(dice, indices, kHalf);
    const int careless_round = dice.below(6);
    const Session session(1);
    on_cores(2, [&] {
      for (int round = 0; round < 4; ++round) {
        int* const table = data + round % 2 * kHalf;
        int* const next = round == careless_round ? table : data + (round + 1) % 2 * kHalf;
        if (core().index() == 1) issue("update", Pipe::kMte3, {global(next + probe, sizeof(int), Use::kWrite)});
        for (const int index : indices) load(table + index);
        core().flush_cache(nullptr);
        meet();
      }
    });
    const bool expected = careless_round < 4 && has(indices, probe);
    ASSERT_EQ(session.findings().empty(), !expected) << "seed " << seed;
    races += static_cast<int>(expected);
  }
  EXPECT_GT(races, 20);
}

TEST_F(Irregular, AnEvictedLineCarriesItsOtherBytesOverAnotherCoresWrite) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const std::vector<int> indices = draw_indices(dice, dice.between(300, 1500), kInts);
    const int probe = dice.below(kInts);
    const Session session(1);
    on_cores(2, [&] {
      if (core().index() == 1) return fill("probe", Pipe::kMte3, global(data + probe, sizeof(int), Use::kWrite), 0xff);
      for (const int index : indices) store(data + index, index);
    });
    const bool shares_line = std::ranges::any_of(indices, [&](int index) { return index / 16 == probe / 16; });
    ASSERT_EQ(session.findings().empty(), !shares_line) << "seed " << seed;
  }
}

TEST_F(Irregular, EvictedStoresAgreeOnlyIfEveryValueDid) {
  for (const bool changes : {false, true}) {
    const Session session(1);
    on_cores(2, [&] {
      for (int pass = 0; pass < 3; ++pass) {
        const int value = changes && pass == 0 && core().index() == 0 ? 6 : 7;
        for (int index = 0; index < kInts; index += 8) store(data + index, value);
      }
    });
    const auto is_error = [](const device::Finding& finding) { return finding.severity == device::Severity::kError; };
    ASSERT_FALSE(session.findings().empty());
    EXPECT_EQ(std::ranges::any_of(session.findings(), is_error), changes);
  }
}

TEST_F(Irregular, AProbeFindsItsRowAmongManyUnfinishedStores) {
  constexpr int kRows = kInts / 2;
  int races = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    std::vector<int> rows;
    std::set<int> taken;
    for (const int row : draw_indices(dice, dice.between(500, 4000), kRows)) {
      if (taken.insert(row).second) rows.push_back(row);
    }
    const int probe = draw_near(dice, rows, kRows);
    const int finished = dice.below(std::ssize(rows));
    const bool is_other_core = dice.one_in(2);
    const Session session(1);
    on_cores(3, [&] {
      for (int at = 0; at < std::ssize(rows); ++at) {
        if (at == finished) meet();
        const int owner = is_other_core ? at / 50 % 2 : 0;
        if (core().index() == owner) issue("store", Pipe::kMte3, {global(data + 2 * rows[at], 8, Use::kWrite)});
      }
      if (core().index() == (is_other_core ? 2 : 0))
        issue("probe", Pipe::kMte3, {global(data + 2 * probe + 1, 4, Use::kRead)});
    });
    const bool expected = has({rows.begin() + finished, rows.end()}, probe);
    ASSERT_EQ(session.findings().size(), expected ? 1 : 0) << "seed " << seed;
    races += static_cast<int>(expected);
  }
  EXPECT_GT(races, 50);
}

TEST_F(Irregular, AtomicUpdatesRaceWithPlainAccessesAlone) {
  for (const int plain_on : {-1, 0, 1}) {
    const Session session(1);
    on_cores(2, [&] {
      for (int turn = 0; turn < 1000; ++turn)
        issue("add", Pipe::kMte3, {global(data + turn * turn % 97 * 8, 32, Use::kAtomic)});
      if (core().index() != plain_on) return;
      if (plain_on == 1) core().full_barrier();
      issue("plain", Pipe::kMte3, {global(data + 8, 4, Use::kRead)});
    });
    EXPECT_EQ(session.findings().size(), plain_on < 0 ? 0 : 2 - plain_on);
  }
}

}  // namespace
}  // namespace tilehost::check
