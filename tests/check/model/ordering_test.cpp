// The rules of ordering that the random programs do not reach.
#include "steps.hpp"
#include "tilehost/device/overtaking.hpp"

namespace tilehost::check {
namespace {

using Ordering = Checked;

TEST_P(Ordering, AnInterlockOrdersWhatCameBeforeItsPartnerToo) {
  const auto run = [&](device::Interlock interlock) {
    on_cores(1, [&] {
      issue("load", Pipe::kMte2, {unified(0, 64, Use::kWrite)});
      core().order(Pipe::kMte2, Pipe::kMatrix);
      issue("multiply", Pipe::kMatrix, {unified(64, 64, Use::kWrite), unified(0, 64, Use::kRead)}, Dataflow::kLanewise,
            device::kUnitFlag);
      issue("drain", Pipe::kFix, {unified(0, 64, Use::kWrite), unified(64, 64, Use::kRead)}, Dataflow::kMove,
            interlock);
    });
  };
  run(device::kUnitFlag);
  EXPECT_THAT(session.lines(), IsEmpty());
  run({});
  EXPECT_THAT(session.lines(),
              ::testing::Contains(StartsWith("error: drain writes bytes [0, 64) of UB while multiply")));
}

TEST_P(Ordering, AnInterlockOrdersOnlyTheWorkThatItTouches) {
  on_cores(1, [&] {
    for (int tile = 0; tile < 6; ++tile) {
      issue("multiply", Pipe::kMatrix, {unified(64 * tile, 64, Use::kWrite)}, Dataflow::kLanewise, device::kUnitFlag);
    }
    issue("drain", Pipe::kFix, {unified(192, 64, Use::kRead)}, Dataflow::kLanewise, device::kUnitFlag);
    issue("earlier", Pipe::kFix, {unified(128, 64, Use::kRead)});
    issue("later", Pipe::kFix, {unified(256, 64, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: later reads")));
}

[[gnu::always_inline]] inline void store_with_interlock(int at) {
  core().access_scalar(Space::kUnified, core().address(Space::kUnified, at), 4, Use::kWrite, true, {4, 2});
}

TEST_P(Ordering, AnInterlockWithAnEarlyScalarStoreOrdersWhatTheScalarPipeKnew) {
  on_cores(1, [&] {
    issue("load", Pipe::kMte2, {unified(4096, 64, Use::kWrite)});
    core().order(Pipe::kMte2, Pipe::kMte1);
    core().order(Pipe::kMte1, Pipe::kScalar);
    for (int at = 0; at < 2048; at += 4) {
      store_with_interlock(at);
      core().barrier(Pipe::kMte3);
    }
    issue("early", Pipe::kVector, {unified(0, 64, Use::kRead), unified(4096, 64, Use::kRead)}, Dataflow::kLanewise,
          {2, 4});
    issue("late", Pipe::kVector, {unified(64, 64, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: late reads bytes [64, 128)")));
}

TEST_P(Ordering, AnInterlockCoversTheRestOfALongLoopAndNotTheNext) {
  on_cores(1, [&] {
    for (int at = 0; at < 1024; at += 4) store_with_interlock(at);
    for (int at = 1024; at < 2048; at += 4) store_with_interlock(at);
    issue("early", Pipe::kVector, {unified(512, 64, Use::kRead)}, Dataflow::kLanewise, {2, 4});
    issue("same", Pipe::kVector, {unified(960, 64, Use::kRead)});
    issue("next", Pipe::kVector, {unified(1024, 4, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: next reads bytes [1024, 1028)")));
}

TEST_P(Ordering, EachEntryOfATableKeepsTheTimeOfItsLastStore) {
  constexpr int kEntries = 300;
  for (const int last : {0, 17, kEntries - 1}) {
    const Session own(GetParam());
    on_cores(1, [&] {
      Dice dice(last);
      for (int turn = 0; turn <= 20 * kEntries; ++turn) {
        if (turn == 20 * kEntries) core().order(Pipe::kScalar, Pipe::kVector);
        const int entry = turn == 20 * kEntries ? last : dice.below(kEntries);
        store_with_interlock(4 * entry);
      }
      issue("clear", Pipe::kVector, {unified(0, 4 * kEntries, Use::kWrite)});
    });
    const std::string bytes = "[" + std::to_string(4 * last) + ", " + std::to_string(4 * last + 4) + ")";
    EXPECT_THAT(own.lines(), ElementsAre(HasSubstr("clear writes bytes " + bytes)));
  }
}

TEST_P(Ordering, WorkThatMayOvertakeItsOrderedPipeWantsABarrier) {
  const auto run = [&](bool barrier) {
    on_cores(1, [&] {
      issue("first", Pipe::kMatrix, {unified(0, 64, Use::kWrite)});
      if (barrier) core().barrier(Pipe::kMatrix);
      issue("second", Pipe::kMatrix, {unified(0, 64, Use::kUpdate)}, Dataflow::kLanewise, {0, device::kOvertakes});
    });
  };
  run(true);
  EXPECT_THAT(session.lines(), IsEmpty());
  run(false);
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("warning: second writes")));
}

TEST_P(Ordering, TheFixFollowsProgramOrderWhenAPipeStalls) {
  on_cores(1, [&] {
    const device::Flag flag = {Pipe::kMte3, Pipe::kMte2, 0};
    core().wait_flag(flag);
    issue("first", Pipe::kMte2, {unified(0, 64, Use::kWrite)});
    issue("second", Pipe::kVector, {unified(0, 64, Use::kRead)});
    core().set_flag(flag);
  });
  ASSERT_THAT(session.lines(), ElementsAre(StartsWith("error: second reads")));
  EXPECT_THAT(session.findings()[0].fix, StartsWith("add set_flag(PIPE_MTE2, PIPE_V, id)"));
}

TEST_P(Ordering, OverwritingWithTheSameValuesIsAWarningUntilOneDiffers) {
  const auto run = [&](int second_value) {
    on_cores(1, [&] {
      fill("first", Pipe::kMte3, global(data, 64, Use::kWrite), 1);
      fill("second", Pipe::kMte3, global(data + 8, 64, Use::kWrite), second_value);
    });
  };
  run(1);
  run(2);
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("warning: second writes bytes [32, 64)"),
                                           StartsWith("error: second writes bytes [32, 64)")));
}

TEST_P(Ordering, CoresThatFillASlotAlikeAreOnlyWarnedThoughItIsReused) {
  on_cores(2, [&] {
    for (int round = 0; round < 5; ++round) {
      fill("fill", Pipe::kMte3, global(data, 300, Use::kWrite), round);
      meet();
    }
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("warning: fill writes bytes [0, 300)")));
}

TEST_P(Ordering, AFlagIsSetTwiceByProgramOrderHoweverThePipesStall) {
  const device::Flag flag = {Pipe::kMte2, Pipe::kVector, 0};
  const auto run = [&](Pipe stalled, bool in_pairs) {
    on_cores(1, [&] {
      core().wait_flag({Pipe::kFix, stalled, 0});
      core().set_flag(flag);
      in_pairs ? core().wait_flag(flag) : core().set_flag(flag);
      in_pairs ? core().set_flag(flag) : core().wait_flag(flag);
      core().wait_flag(flag);
      core().set_flag({Pipe::kFix, stalled, 0});
    });
  };
  for (const Pipe stalled : {flag.from, flag.to, Pipe::kMte3}) {
    const Session own(GetParam());
    run(stalled, true);
    EXPECT_THAT(own.lines(), IsEmpty());
    run(stalled, false);
    EXPECT_THAT(own.lines(), ElementsAre(HasSubstr("sets a flag that is still set")));
  }
}

TEST_P(Ordering, ACounterOverflowsOnlyIfTheSenderCanRunSixteenAhead) {
  const auto run = [&](int window) {
    on_cores(2, [&] {
      for (int round = 0; round < 100; ++round) {
        if (core().index() == 0) {
          if (round >= window) core().wait_signal(Pipe::kMte3, 1);
          core().signal(Pipe::kMte3, {{0, 1}, {1, 1}, 0});
        } else {
          core().wait_signal(Pipe::kVector, 0);
          core().signal(Pipe::kVector, {{1, 1}, {0, 1}, 1});
        }
      }
    });
  };
  run(15);
  EXPECT_THAT(session.lines(), IsEmpty());
  run(16);
  EXPECT_THAT(session.lines(), ::testing::Contains(StartsWith("error: cross-core flag 0 can be set 16 times")));
}

TEST_P(Ordering, BlocksThatShareACoreFollowEachOther) {
  on_cores(200, [&] {
    fill("own", Pipe::kMte3, global(data + core().index() * 8, 32, Use::kWrite), static_cast<int>(core().block()));
    if (core().block() == 149) issue("stray", Pipe::kMte2, {global(data + 6 * 8, 32, Use::kRead)});
  });
  ASSERT_THAT(session.lines(), ElementsAre(StartsWith("error: stray reads bytes [192, 224)")));
  EXPECT_EQ(session.findings()[0].place, "vector core 5 (block 149), PIPE_MTE2");
}

TEST_P(Ordering, ManyUnorderedStoresToScatteredRowsRaceOnlyWithTheirOwn) {
  constexpr int kRows = 2048;
  Dice dice(7);
  for (int round = 0; round < 20; ++round) {
    const Session own(GetParam());
    const int finished = dice.below(kRows);
    const int probed = dice.below(kRows);
    const auto row = [&](int store) { return global(data + store * (store + 1) / 2 % kRows * 8, 32, Use::kWrite); };
    on_cores(1, [&] {
      for (int store = 0; store < kRows; ++store) {
        if (store == finished) core().barrier(Pipe::kMte3);
        issue("store", Pipe::kMte3, {row(store)});
      }
      issue("probe", Pipe::kMte3, {row(probed)});
    });
    ASSERT_EQ(own.lines().size(), probed >= finished ? 1 : 0) << round;
    EXPECT_THAT(own.lines(), ::testing::Each(StartsWith("warning: probe")));
  }
}

TEST_P(Ordering, ScattersAreGivenTheBenefitOfTheDoubt) {
  on_cores(2, [&] {
    Operand table = global(data, 1024, Use::kWrite);
    table.sparse = true;
    issue("scatter", Pipe::kMte3, {table});
    core().full_barrier();
    if (core().index() == 0) issue("load", Pipe::kMte2, {global(data, 32, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(::testing::AllOf(StartsWith("warning: load"), HasSubstr("if the indices"))));
}

INSTANTIATE_TEST_SUITE_P(Threads, Ordering, ::testing::Values(1, 2));

class Streams : public Checked {
 protected:
  ~Streams() override {
    device::destroy_stream(first);
    device::destroy_stream(second);
  }

  // Touches the left or the right half of each row of a matrix.
  void start(const char* name, device::StreamId stream, int half, Use use) {
    device::run({name, &device::chip_of(Arch::kA2A3), device::kVectorBlock, 1, stream}, [&] {
      issue("touch", Pipe::kMte3, {{{data + 8 * half, engine::DType::kU8, {{16, 64}, {32, 1}}}, Space::kGlobal, use}});
    });
  }

  device::StreamId first = device::create_stream();
  device::StreamId second = device::create_stream();
};

TEST_P(Streams, RaceOnlyWhereTheirBytesMeet) {
  start("left", first, 0, Use::kWrite);
  start("left again", first, 0, Use::kWrite);
  start("right", second, 1, Use::kWrite);
  EXPECT_THAT(session.lines(), IsEmpty());
  start("intruder", second, 0, Use::kRead);
  EXPECT_THAT(session.lines(), ::testing::Contains(HasSubstr("while left again may still be writing")));
}

TEST_P(Streams, AreOrderedByAnEventButNotPastIt) {
  start("before", first, 0, Use::kWrite);
  device::await_mark(second, device::mark_stream(first));
  start("after", first, 1, Use::kWrite);
  start("reader", second, 0, Use::kRead);
  EXPECT_THAT(session.lines(), IsEmpty());
  start("reader", second, 1, Use::kRead);
  EXPECT_THAT(session.lines(), ElementsAre(HasSubstr("while after may still be writing")));
}

TEST_P(Streams, TheHostMustWaitBeforeItOverwritesOrFrees) {
  start("reader", first, 0, Use::kRead);
  array.download();
  EXPECT_THAT(session.lines(), IsEmpty());
  device::fill("clear", device::kHost, data, 0, 4);
  {
    const testing::DeviceArray<int> brief(8);
    device::fill("late clear", second, brief.data(), 0, 32);
  }
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: clear writes bytes [0, 4)"),
                                           StartsWith("error: the host frees bytes [0, 32)")));
}

INSTANTIATE_TEST_SUITE_P(Threads, Streams, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::check
