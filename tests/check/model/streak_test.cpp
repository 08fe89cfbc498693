// Long scalar loops take a short cut through the checker. It must find what the long way finds.
#include <set>
#include <tuple>

#include "steps.hpp"
#include "tilehost/device/watchpoint.hpp"

namespace tilehost::check {
namespace {

constexpr int kInts = 6000;  // More than the scalar cache holds.
constexpr int kShortBuffer = 600;
constexpr device::Interlock kScalarLock = {4, 2};
constexpr device::Interlock kPipeLock = {2, 4};

struct Walk {
  bool on_chip;
  Use use;
  device::Interlock interlock;
  int first;
  int step;
};

Walk draw_walk(Dice& dice) {
  return {dice.one_in(2), dice.one_in(2) ? Use::kRead : Use::kWrite, dice.one_in(2) ? kScalarLock : device::Interlock(),
          dice.below(kInts), dice.one_in(2) ? 1 : dice.below(40)};
}

// Each instance is a site of its own.
template <int kSite>
[[gnu::noinline]] void take_step(const Walk& walk, int* data, int turn) {
  const int index = walk.first + turn * walk.step;
  int* at = walk.on_chip ? reinterpret_cast<int*>(core().address(Space::kUnified, 0)) + index % kShortBuffer
                         : data + index % kInts;
  core().access_scalar(walk.on_chip ? Space::kUnified : Space::kGlobal, at, sizeof(int), walk.use, true,
                       walk.interlock);
  if (walk.use == Use::kWrite) *at = 1000 * core().index() + 10 * turn + kSite;
}

template <int kSite>
[[gnu::noinline]] void act(Dice& dice, int* data) {
  const Pipe pipes[] = {Pipe::kScalar, Pipe::kVector, Pipe::kMte2};
  const int choice = dice.below(10);
  if (choice < 4) {
    const Walk walks[] = {draw_walk(dice), draw_walk(dice)};
    const bool both = dice.one_in(2);
    for (int turn = 0, turns = dice.between(20, 150); turn < turns; ++turn) {
      take_step<0>(walks[0], data, turn);
      if (both) take_step<1>(walks[1], data, turn);
    }
  } else if (choice < 7) {
    const Use use = dice.one_in(2) ? Use::kRead : Use::kWrite;
    const int bytes = 4 * dice.between(1, 30);
    const Operand operand = dice.one_in(2) ? unified(4 * dice.below(kShortBuffer), bytes, use)
                                           : global(data + dice.below(kInts), bytes, use);
    // Whether two cores are seen to write the same values depends on how their accesses were joined into runs.
    if (use == Use::kWrite && operand.space == Space::kGlobal)
      std::memset(operand.view.base, 0x50 + core().index(), bytes);
    issue("step", pipes[dice.between(1, 2)], {operand}, Dataflow::kLanewise,
          dice.one_in(2) ? kPipeLock : device::Interlock());
  } else if (choice < 9) {
    const int from = dice.below(3);
    core().order(pipes[from], pipes[(from + dice.between(1, 2)) % 3]);
  } else {
    core().flush_cache(nullptr);
  }
}

using Summary = std::set<std::tuple<device::FindingKind, device::Severity, device::Site, device::Site>>;

Summary findings_of(unsigned seed, int* data, bool long_way, std::string& text) {
  std::fill_n(data, kInts, -1);
  const Session session(1);
  const bool before = device::watchpoints_in_use.exchange(long_way);
  on_cores(1 + seed % 2, [&] {
    Dice dice(2 * seed + core().index());
    std::memset(core().address(Space::kUnified, 0), 0xff, 8 * kShortBuffer);
    if (seed % 8 > 1) issue("clear", Pipe::kVector, {unified(0, 4 * kShortBuffer, Use::kWrite)});
    core().full_barrier();
    act<0>(dice, data);
    act<1>(dice, data);
    act<2>(dice, data);
    if (seed % 3 == 0) meet();
    act<3>(dice, data);
    act<4>(dice, data);
    act<5>(dice, data);
  });
  device::watchpoints_in_use = before;
  text += ::testing::PrintToString(session.lines()) + "\n";
  Summary summary;
  for (const device::Finding& finding : session.findings()) {
    const device::Site other = finding.kind == device::FindingKind::kRace ? finding.notes[0].site : finding.site;
    summary.emplace(finding.kind, finding.severity, std::min(finding.site, other), std::max(finding.site, other));
  }
  return summary;
}

TEST(Streaks, FindWhatSingleAccessesFind) {
  const testing::DeviceArray<int> array{std::vector<int>(2 * kInts)};
  int clean = 0;
  constexpr int kPrograms = 10000;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    Summary summaries[2];
    std::string text;
#pragma GCC unroll 1
    for (int way = 0; way < 2; ++way) summaries[way] = findings_of(seed, array.data(), way == 1, text);
    ASSERT_TRUE(summaries[0] == summaries[1]) << "seed " << seed << "\n" << text;
    clean += static_cast<int>(summaries[0].empty());
  }
  EXPECT_GT(clean, kPrograms / 10);
  EXPECT_LT(clean, kPrograms * 9 / 10);
}

TEST(Streaks, MakeValidExactlyWhatTheyStore) {
  for (const int skipped : {-1, 20, 500, 999}) {
    for (const bool is_interrupted : {false, true}) {
      const Session session(1);
      const testing::DeviceArray<int> fresh(1000);
      const testing::DeviceArray<int> other{std::vector<int>(1000)};
      on_cores(1, [&] {
        for (int index = 0; index < 1000; ++index) {
          if (index != skipped) store(fresh.data() + index, 1);
          if (is_interrupted && index % 37 == 0) store(other.data() + index, 1);
        }
        for (int index = 999; index >= 0; --index) load(fresh.data() + index);
      });
      const auto names_it = HasSubstr("[" + std::to_string(4 * skipped) + ", " + std::to_string(4 * skipped + 4) + ")");
      EXPECT_THAT(session.lines(), ::testing::ElementsAreArray(std::vector(skipped < 0 ? 0 : 1, names_it)));
    }
  }
}

TEST(Streaks, APollIsAnsweredInTheMiddleOfOne) {
  const Session session(1);
  const testing::DeviceArray<int> array{std::vector<int>(4096)};
  int* const data = array.data();
  on_cores(2, [&] {
    if (core().index() == 1) {
      issue("produce", Pipe::kMte3, {global(data + 2048, 64, Use::kWrite)});
      core().full_barrier();
      for (int index = 0; index < 100; ++index) store(data + index, 1);
      return;
    }
    for (int turn = 0; load(data + (turn % 2 == 0 ? 99 : 1024)) == 0 && turn < 1 << 16; ++turn) {
    }
    issue("consume", Pipe::kMte2, {global(data + 2048, 64, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ::testing::Not(::testing::Contains(HasSubstr("consume"))));
}

}  // namespace
}  // namespace tilehost::check
