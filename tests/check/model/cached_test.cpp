// A fault that comes late in a loop, when its instructions are cached.
#include "steps.hpp"

namespace tilehost::check {
namespace {

using Cached = Checked;

constexpr int kLastTurn = 60;

void copy(int to, int from) {
  issue("copy", Pipe::kVector, {unified(to, 64, Use::kWrite), unified(from, 64, Use::kRead)}, Dataflow::kMove);
}

// Double buffered. Before the last turn, `fault()` runs.
template <typename Fault>
void loop(const Fault& fault) {
  on_cores(1, [&] {
    issue("fill", Pipe::kVector, {unified(0, 128, Use::kWrite)});
    for (int turn = 0; turn <= kLastTurn; ++turn) {
      core().full_barrier();
      if (turn == kLastTurn) fault();
      core().issue_cached<copy>(256 + turn % 2 * 64, turn % 2 * 64);
    }
    core().full_barrier();
    issue("gather", Pipe::kVector, {unified(512, 64, Use::kWrite), unified(256, 64, Use::kIndex)});
  });
}

TEST_P(Cached, ALateRaceIsFound) {
  loop([] { issue("load", Pipe::kMte2, {unified(64, 64, Use::kWrite)}); });
  EXPECT_THAT(session.lines(), IsEmpty());
  loop([] { issue("load", Pipe::kMte2, {unified(0, 64, Use::kWrite)}); });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: copy reads bytes [0, 64)")));
}

TEST_P(Cached, AnInputThatTurnsUninitializedIsFollowed) {
  loop([] {
    copy(0, 1024);
    core().full_barrier();
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: gather takes indices from bytes [256, 320)")));
}

struct Step {
  int kind;
  Pipe pipe;
  Pipe other_pipe;
  int to;
  int from;
  bool locks;
  int first_turn;
};

constexpr const char* kNames[] = {"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"};

void transfer(const char* name, Pipe pipe, int to, int from, bool locks) {
  issue(name, pipe, {unified(to, 64, Use::kWrite), unified(from, 64, locks ? Use::kIndex : Use::kRead)},
        Dataflow::kLanewise, locks ? device::kUnitFlag : device::Interlock());
}

Summary findings_of(const std::vector<Step>& steps, bool cached) {
  const Session session(1);
  on_cores(1, [&] {
    issue("fill", Pipe::kVector, {unified(0, 448, Use::kWrite)});
    core().full_barrier();
    for (int turn = 0; turn < 30; ++turn) {
      for (const Step& step : steps) {
        if (turn < step.first_turn) continue;
        const char* name = kNames[&step - steps.data()];
        const int to = step.to + turn % 2 * 64 * (step.kind % 2);
        if (step.kind < 4 && cached) core().issue_cached<transfer>(name, step.pipe, to, step.from, step.locks);
        if (step.kind < 4 && !cached) transfer(name, step.pipe, to, step.from, step.locks);
        if (step.kind == 4) core().order(step.pipe, step.other_pipe);
        if (step.kind > 4) core().full_barrier();
      }
    }
  });
  return session.summary(kNames);
}

TEST(CachedLoops, FindWhatUncachedOnesFind) {
  constexpr Pipe kPipes[] = {Pipe::kVector, Pipe::kMte2, Pipe::kMte3};
  constexpr int kPrograms = 2000;
  int clean = 0;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    Dice dice(seed);
    std::vector<Step> steps(dice.between(2, std::size(kNames)));
    for (Step& step : steps) {
      const int pipe = dice.below(3);
      step = {dice.below(7),      kPipes[pipe],   kPipes[(pipe + dice.between(1, 2)) % 3], 64 * dice.below(8),
              64 * dice.below(8), dice.one_in(3), dice.one_in(4) ? dice.below(30) : 0};
    }
    const Summary expected = findings_of(steps, false);
    ASSERT_EQ(findings_of(steps, true), expected) << "seed " << seed;
    clean += static_cast<int>(expected.empty());
  }
  EXPECT_GT(clean, kPrograms / 10);
  EXPECT_LT(clean, kPrograms * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(Threads, Cached, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::check
