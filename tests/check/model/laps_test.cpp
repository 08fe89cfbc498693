// Long loops of cached instructions, most of whose laps the checker only counts, against the same loops uncached.
#include "steps.hpp"

namespace tilehost::check {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::Not;

constexpr int kTile = 32;
constexpr int kArrayBytes = 1 << 15;
constexpr Pipe kPipes[] = {Pipe::kVector, Pipe::kMte2, Pipe::kMte3, Pipe::kMte1};
constexpr const char* kNames[] = {"alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"};

struct Moving {
  const std::byte* first;
};
const void* anchor_of(const Moving& place) { return place.first; }
template <typename Visit>
void for_each_word(const Moving& /*place*/, const Visit& /*visit*/) {}

enum class Kind : std::uint8_t { kLoad, kStore, kCompute };

struct Step {
  Kind kind;
  Pipe pipe;
  int tile;
  int other_tile;
  int array;
  int offset;  // In tiles, as are the next two.
  int stride;
  int block_stride;
  bool is_double_buffered;
  bool locks;
  bool hands_over;  // To the next step's pipe.
};

struct Program {
  std::vector<Step> loop;
  std::vector<Step> before;
  std::vector<Step> after;
  int turns;
  int blocks;
  int odd_turn;  // Its last step hands nothing over.
  bool stores_agree;
};

void perform(const char* name, Kind kind, Pipe pipe, int tile, int other_tile, bool locks, Moving place) {
  const auto on_chip = [](int number, Use use) { return unified(number * kTile, kTile, use); };
  const Operand operands[] = {
      kind == Kind::kStore ? global(place.first, kTile, Use::kWrite) : on_chip(tile, Use::kWrite),
      kind == Kind::kLoad ? global(place.first, kTile, Use::kRead)
                          : on_chip(kind == Kind::kStore ? tile : other_tile, Use::kRead)};
  core().issue({name, pipe, Dataflow::kMove, device::Overlap::kAny, locks ? device::kUnitFlag : device::Interlock()},
               operands, [](const Operand* all) { std::memmove(all[0].view.base, all[1].view.base, kTile); });
}

Step random_step(Dice& dice, int stride) {
  const auto kind = static_cast<Kind>(dice.below(3));
  return {kind,
          kPipes[dice.below(4)],
          2 * dice.below(4),
          2 * dice.below(4),
          kind == Kind::kStore && !dice.one_in(3) ? 2 : dice.below(2),
          dice.one_in(4) ? dice.below(40) : dice.below(2),
          dice.one_in(6) ? dice.below(4) : stride,
          dice.one_in(5) ? dice.below(3) * 100 : 400,
          dice.one_in(3),
          dice.one_in(4),
          !dice.one_in(8)};
}

Program random_program(unsigned seed) {
  Dice dice(seed);
  Program program = {
      {}, {}, {}, dice.between(30, 120), dice.between(1, 2), dice.one_in(4) ? dice.below(120) : -1, dice.one_in(2)};
  const int stride = dice.between(1, 3);
  for (int left = dice.between(1, 4); left > 0; --left) program.loop.push_back(random_step(dice, stride));
  for (auto* steps : {&program.before, &program.after}) {
    for (int left = dice.below(3); left > 0; --left) {
      steps->push_back(random_step(dice, 0));
      steps->back().offset =
          dice.one_in(2) ? dice.below(stride * program.turns) : stride * (program.turns - dice.below(6));
      steps->back().hands_over = dice.one_in(2);
    }
  }
  return program;
}

void run(const Program& program, std::byte* const (&arrays)[3], bool cached) {
  fill("fill", Pipe::kVector, unified(0, 8 * kTile, Use::kWrite),
       program.stores_agree ? 0 : 1 + static_cast<int>(core().block()));
  core().full_barrier();
  const auto take = [&](const std::vector<Step>& steps, const char* const* names, int turn) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      const int tile = step.tile + (step.is_double_buffered ? turn % 2 : 0);
      const Moving place = {arrays[step.array] +
                            (core().block() * step.block_stride + step.offset + turn * step.stride) * kTile};
      cached
          ? core().issue_cached<perform>(names[index], step.kind, step.pipe, tile, step.other_tile, step.locks, place)
          : perform(names[index], step.kind, step.pipe, tile, step.other_tile, step.locks, place);
      const Pipe next = steps[(index + 1) % steps.size()].pipe;
      if (!step.hands_over || (turn == program.odd_turn && index + 1 == steps.size())) continue;
      next == step.pipe ? core().barrier(next) : core().order(step.pipe, next);
    }
  };
  take(program.before, kNames + 4, 0);
  for (int turn = 0; turn < program.turns; ++turn) take(program.loop, kNames, turn);
  take(program.after, kNames + 6, 0);
}

Summary findings_of(const Program& program, bool cached) {
  const Session session(1);
  const std::vector<std::byte> zeros(kArrayBytes);
  testing::DeviceArray<std::byte> first(zeros), second(zeros), third(zeros);
  on_cores(program.blocks, [&] { run(program, {first.data(), second.data(), third.data()}, cached); });
  return session.summary(kNames);
}

TEST(CountedLaps, FindWhatUncachedLoopsFind) {
  constexpr int kPrograms = 4000;
  int clean = 0;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const Program program = random_program(seed);
    const auto expected = findings_of(program, false);
    ASSERT_EQ(findings_of(program, true), expected) << "seed " << seed;
    clean += static_cast<int>(expected.empty());
  }
  EXPECT_GT(clean, kPrograms / 10);
  EXPECT_LT(clean, kPrograms * 9 / 10);
}

using LongLoop = Checked;

constexpr int kTurns = 100;

void cached(Kind kind, Pipe pipe, const int* data, int tile) {
  const Moving place = {reinterpret_cast<const std::byte*>(data) + tile * kTile};
  core().issue_cached<perform>(kNames[static_cast<int>(kind)], kind, pipe, kind == Kind::kLoad ? 1 : 0, 0, false,
                               place);
}

// The vector pipe learns of each store three turns later.
template <typename Also>
void store_with_lag(const int* data, int first_tile, const Also& also) {
  fill("fill", Pipe::kVector, unified(0, kTile, Use::kWrite), 0);
  core().full_barrier();
  for (int turn = 0; turn < kTurns; ++turn) {
    core().order(Pipe::kMte1, Pipe::kVector);
    core().order(Pipe::kMte2, Pipe::kMte1);
    core().order(Pipe::kMte3, Pipe::kMte2);
    cached(Kind::kStore, Pipe::kMte3, data, first_tile + turn);
    core().barrier(Pipe::kVector);
    also(turn);
  }
}

TEST_P(LongLoop, LeavesJustItsLastStoresUnfinished) {
  const auto read_afterwards = [&](int tile) {
    on_cores(1, [&] {
      store_with_lag(data, 0, [](int /*turn*/) {});
      cached(Kind::kLoad, Pipe::kVector, data, tile);
    });
  };
  for (int tile = 0; tile < kTurns - 3; ++tile) read_afterwards(tile);
  EXPECT_THAT(session.lines(), IsEmpty());
  read_afterwards(kTurns - 3);
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: alpha reads")));
}

TEST_P(LongLoop, FindsALoadThatCatchesUpWithAStore) {
  on_cores(1, [&] {
    store_with_lag(data, 60, [&](int turn) {
      cached(Kind::kLoad, Pipe::kVector, data, 2 * turn);
      core().order(Pipe::kVector, Pipe::kMte3);
      core().order(Pipe::kMte3, Pipe::kVector);
    });
  });
  EXPECT_THAT(session.lines(), Contains(StartsWith("error: alpha reads")));
}

TEST_P(LongLoop, TellsWhetherTwoCoresStoreTheSameInEveryLap) {
  constexpr int kTileInts = kTile / sizeof(int);
  const auto copy_with_one_tile_of = [&](int value) {
    std::vector<int> values(2 * kTurns * kTileInts);
    values[(kTurns + 40) * kTileInts] = value;
    testing::DeviceArray<int> inputs(values);
    on_cores(2, [&] {
      for (int turn = 0; turn < kTurns; ++turn) {
        const auto* from = reinterpret_cast<const std::byte*>(inputs.data()) + (core().block() * kTurns + turn) * kTile;
        core().issue_cached<perform>("load", Kind::kLoad, Pipe::kMte2, 0, 0, false, Moving{from});
        core().order(Pipe::kMte2, Pipe::kMte3);
        cached(Kind::kStore, Pipe::kMte3, data, turn);
        core().order(Pipe::kMte3, Pipe::kMte2);
      }
    });
  };
  copy_with_one_tile_of(0);
  EXPECT_THAT(session.lines(), AllOf(Not(IsEmpty()), Each(StartsWith("warning: bravo writes"))));
  copy_with_one_tile_of(1);
  EXPECT_THAT(session.lines(), Contains(StartsWith("error: bravo writes")));
}

INSTANTIATE_TEST_SUITE_P(Threads, LongLoop, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::check
