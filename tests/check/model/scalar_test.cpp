// The scalar cache, and polling.
#include <atomic>

#include "steps.hpp"

namespace tilehost::check {
namespace {

using Scalar = Checked;

TEST_P(Scalar, PollingPassesWorkAlongARingOfCores) {
  for (const bool cached : {true, false}) {
    device::fill("clear", device::kHost, data, 0, array.bytes());
    on_cores(4, [&] {
      for (int turn = core().index(); turn < 40; turn += 4) {
        while (load(data, cached) != turn) core().flush_cache(data);
        fill("work", Pipe::kMte3, global(data + 64, 64, Use::kWrite), turn);
        core().order(Pipe::kMte3, Pipe::kScalar);
        store(data, turn + 1, cached);
        core().flush_cache(data);
      }
    });
  }
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Scalar, AStoreWithAnInterlockDoesNotReleaseTheLoadAfterIt) {
  constexpr device::Interlock kLock = {4, 2};
  on_cores(2, [&] {
    if (core().index() == 1) {
      core().access_scalar(Space::kGlobal, data + 128, sizeof(int), Use::kRead, true, kLock);
      core().access_scalar(Space::kGlobal, data, sizeof(int), Use::kWrite, true, kLock);
      __atomic_store_n(data, 1, __ATOMIC_SEQ_CST);
      core().access_scalar(Space::kGlobal, data + 64, sizeof(int), Use::kRead, true, kLock);
      return core().flush_cache(data);
    }
    while (load(data, false) == 0) {
    }
    issue("early", Pipe::kMte3, {global(data + 128, 64, Use::kWrite)});
    issue("late", Pipe::kMte3, {global(data + 64, 64, Use::kWrite)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(HasSubstr("late")));
}

TEST_P(Scalar, AStoreReleasesOnlyWhatTheScalarPipeHasWaitedFor) {
  on_cores(2, [&] {
    if (core().index() == 1) {
      issue("produce", Pipe::kMte3, {global(data + 64, 64, Use::kWrite)});
      return store(data, 1, false);
    }
    while (load(data, false) == 0) {
    }
    issue("consume", Pipe::kMte2, {global(data + 64, 64, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: consume reads bytes [256, 320)")));
}

TEST_P(Scalar, AnAtomicCounterGathersEveryCoresWork) {
  on_cores(6, [&] {
    issue("produce", Pipe::kMte3, {global(data + 64 + 8 * core().index(), 32, Use::kWrite)});
    core().full_barrier();
    core().access_scalar(Space::kGlobal, data, sizeof(int), Use::kAtomic, false);
    if (__atomic_fetch_add(data, 1, __ATOMIC_SEQ_CST) == 5)
      issue("consume", Pipe::kMte2, {global(data + 64, 192, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Scalar, AnInstructionDoesNotSeeItsOwnCoresCache) {
  const auto run = [&](bool flush) {
    on_cores(1, [&] {
      store(data + 3, 1);
      if (flush) core().flush_cache(data);
      core().full_barrier();
      issue("load", Pipe::kMte2, {global(data, 64, Use::kRead)});
    });
  };
  run(true);
  EXPECT_THAT(session.lines(), IsEmpty());
  run(false);
  EXPECT_THAT(session.lines(),
              ElementsAre(HasSubstr("[12, 16) of a 65536-byte device allocation while a scalar store")));
}

TEST_P(Scalar, ALineIsStaleUntilItIsDropped) {
  const auto run = [&](bool flush, bool by_other_core) {
    on_cores(2, [&] {
      if (core().index() == 0) load(data);
      meet();
      if (core().index() == 0 && !by_other_core) issue("write", Pipe::kMte3, {global(data, 64, Use::kWrite)});
      if (core().index() == 1 && by_other_core) store(data, 1, false);
      meet();
      if (flush) core().flush_cache(nullptr);
      if (core().index() == 0) load(data);
    });
  };
  for (const bool by_other_core : {false, true}) run(true, by_other_core);
  EXPECT_THAT(session.lines(), IsEmpty());
  for (const bool by_other_core : {false, true}) run(false, by_other_core);
  EXPECT_THAT(session.lines(),
              ElementsAre(HasSubstr("from before write wrote"), HasSubstr("from before scalar code wrote")));
}

TEST_P(Scalar, TheUnchangedBytesOfAStaleLineAreGood) {
  on_cores(2, [&] {
    for (int round = 0; round < 3; ++round) {
      for (int again = 0; again < 200 && core().index() == 0; ++again) load(data);
      if (core().index() == 1) store(data + 1, round);
      if (core().index() == 1) core().flush_cache(data);
      meet();
    }
  });
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Scalar, SpinningOnACachedLineWouldNeverEnd) {
  std::atomic<bool> has_spun = false;
  on_cores(2, [&] {
    for (int spins = 0; core().index() == 0 && load(data) == 0; ++spins) has_spun = spins > 1000;
    if (core().index() == 0) return;
    while (!has_spun) core().flush_cache(nullptr);
    store(data, 1, false);
  });
  EXPECT_THAT(session.lines(), ElementsAre(HasSubstr("from the scalar cache, which may hold them from before")));
}

TEST_P(Scalar, AFlushAfterTheSignalIsTooLate) {
  on_cores(2, [&] {
    if (core().index() == 0) store(data, 1);
    meet();
    core().flush_cache(data);
    if (core().index() == 1) issue("consume", Pipe::kMte2, {global(data, 64, Use::kRead)});
  });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("error: consume reads bytes [0, 4)")));
}

TEST_P(Scalar, CoresThatStoreTheSameValueAreOnlyWarned) {
  on_cores(3, [&] { store(data, 7); });
  EXPECT_THAT(session.lines(), ElementsAre(StartsWith("warning: scalar code writes bytes [0, 4)")));
}

TEST_P(Scalar, CoresMayShareALineInTurnOrPastTheCache) {
  on_cores(4, [&] {
    store(data + 16 + core().index(), 1, false);
    for (int turn = 0; turn < 4; ++turn) {
      if (turn == core().index()) store(data + turn, 1);
      core().flush_cache(data);
      meet();
    }
  });
  EXPECT_THAT(session.lines(), IsEmpty());
}

TEST_P(Scalar, LongLoopsOutgrowTheCacheAndStayExact) {
  const auto run = [&](int overrun) {
    on_cores(2, [&] {
      int* own = data + core().index() * 8192;
      for (int index = 0; index < 8192 + (core().index() == 0 ? overrun : 0); ++index) store(own + index, index);
    });
  };
  run(0);
  EXPECT_THAT(session.lines(), IsEmpty());
  run(1);
  EXPECT_THAT(session.lines(), ::testing::Contains(HasSubstr("bytes [32768, 32772)")));
}

INSTANTIATE_TEST_SUITE_P(Threads, Scalar, ::testing::Values(1, 3));

}  // namespace
}  // namespace tilehost::check
