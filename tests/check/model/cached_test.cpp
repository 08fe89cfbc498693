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

INSTANTIATE_TEST_SUITE_P(Threads, Cached, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::check
