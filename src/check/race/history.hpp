// One core's accesses to one buffer or allocation in the current launch.
//
// A loop's accesses come at even steps of address and time, and are kept as one run. Each lane's runs are listed by
// their last stamp, so a new access looks only at the few that are not yet known to be finished.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "tilehost/check/race/run_index.hpp"
#include "tilehost/check/source.hpp"

namespace tilehost::check {

struct Memory;

struct Run {
  static constexpr std::uint32_t kNone = ~0U;

  const Source* source;
  const CoreClocks* remote;  // What the accesses knew of other cores.
  Address last;
  std::int64_t step;
  std::uint64_t digest;  // Of everything written, where another core could write it too.
  std::uint64_t holes;   // As in a pattern. Its accesses are then all at one time.
  std::uint32_t count;
  Stamp stamp;  // The last access's.
  Stamp stamp_step;
  std::uint32_t older;
  std::uint32_t newer;
  std::uint16_t first_block;
  std::uint16_t last_block;

  Pattern pattern() const { return ending(count); }
  // The accesses that come after `seen`. The last one must.
  Pattern pattern_after(Stamp seen) const {
    return ending(stamp_step == 0 ? count : std::min(count, (stamp - seen - 1) / stamp_step + 1));
  }

 private:
  Pattern ending(std::int64_t size) const { return {&source->footprint, last - (size - 1) * step, step, size, holes}; }
};

// Where a source's last runs are. It is only a hint, and may be out of date or of another history.
struct Cursor {
  std::uint32_t latest = Run::kNone;
  std::uint32_t previous = Run::kNone;
  std::int64_t last_jump = 0;
  std::int64_t last_step = 0;
};

class History {
 public:
  struct Entry {
    Address address;
    Stamp stamp;
    std::uint16_t block;
    std::uint64_t digest;
  };

  void reset(Memory& memory, int core);

  Memory& memory() const { return *memory_; }
  int core() const { return core_; }
  const std::vector<Run>& runs() const { return runs_; }
  ListSet lists() const { return used_; }

  // Calls `visit(run, seen)` for runs in these lists that `known` does not cover, and whose bounds meet `span`.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_unfinished(ListSet lists, const Clock& known, ByteRange span,
                                                  const Visit& visit) const {
    for (ListSet left = lists & used_; left != 0; left &= left - 1) {
      const auto list = static_cast<unsigned>(std::countr_zero(left));
      const Stamp seen = known[list % kLanes];
      if (latest_[list] <= seen) [[likely]] {
        continue;
      }
      std::uint32_t at = newest_[list];
      for (int budget = kFewRuns; at != Run::kNone && runs_[at].stamp > seen; at = runs_[at].older) {
        if (budget-- == 0) [[unlikely]] {
          for (const Run* run : find_many(list, at, seen, span)) visit(*run, seen);
          break;
        }
        if (runs_[at].pattern().span().meets(span)) visit(runs_[at], seen);
      }
    }
  }

  [[gnu::always_inline]] void add(const Source& source, Cursor& cursor, const Remote& remote, const Entry& entry) {
    Run* run = find(cursor.latest, source, remote);
    if (run != nullptr && repeats(*run, entry)) {
      renew(cursor.latest, *run, entry);
    } else if (run != nullptr && run->count > 1 && entry.address - run->last == run->step &&
               entry.stamp - run->stamp == run->stamp_step && run->holes == 0) {
      extend(cursor.latest, *run, entry);
    } else {
      add_irregular(source, cursor, remote, Entry(entry));  // A copy, so that the other ways keep it in registers.
    }
  }

  // `count` accesses `step` apart from `entry.address`, all at one time.
  void add_series(const Source& source, const Remote& remote, const Entry& entry, std::int64_t step,
                  std::uint32_t count, std::uint64_t holes);

  // Cuts `around` down to bytes that none of those runs meets, keeping `address`. Empty if that fails or takes long.
  ByteRange gap_in_unfinished(ListSet lists, const Clock& known, ByteRange around, Address address) const;

 private:
  static constexpr int kFewRuns = 12;

  // It holds a list's runs with stamps in (after, until], as they were. One that has changed since has a later stamp.
  struct Indexed {
    RunIndex index = {};
    Stamp after = 0;
    Stamp until = 0;
    std::size_t crowded = 0;  // At this size, most of it may be finished.
    std::size_t steps = 0;    // Of the walks over later runs.
    std::size_t steps_due = 0;
  };

  struct Hint {
    std::uint32_t run = Run::kNone;
    std::uint32_t low_address = 0;  // Spares a look at the run, which is seldom in the cache.
  };

  template <typename Visit>
  void walk(std::uint32_t from, Stamp back_to, const Visit& visit) const {
    for (; from != Run::kNone && runs_[from].stamp > back_to; from = runs_[from].older) visit(from);
  }
  void update_index(std::size_t list, Stamp seen) const;
  // Those of a list from `at` back to `seen` whose bounds meet `span`.
  std::vector<const Run*> find_many(std::size_t list, std::uint32_t at, Stamp seen, ByteRange span) const;

  Run* find(std::uint32_t at, const Source& source, const Remote& remote) {
    return at < size_ && runs_[at].source == &source && runs_[at].remote == remote.get() ? &runs_[at] : nullptr;
  }

  // Whatever races with an access also races with its exact repeat, so the repeat replaces it.
  static bool repeats(const Run& run, const Entry& entry) {
    return run.last == entry.address && run.count == 1 && run.digest == entry.digest && run.stamp <= entry.stamp;
  }

  void extend(std::uint32_t at, Run& run, const Entry& entry) {
    ++run.count;
    run.last = entry.address;
    run.digest += entry.digest;
    renew(at, run, entry);
  }

  [[gnu::always_inline]] void renew(std::uint32_t at, Run& run, const Entry& entry) {
    const std::size_t list = run.source->list;
    latest_[list] = run.stamp = entry.stamp;
    run.last_block = entry.block;
    if (newest_[list] == at) return;
    runs_[run.newer].older = run.older;
    if (run.older != Run::kNone) runs_[run.older].newer = run.newer;
    run.older = newest_[list];
    runs_[run.older].newer = newest_[list] = at;
  }

  void add_irregular(const Source& source, Cursor& cursor, const Remote& remote, const Entry& entry);
  Hint& hint_for(const Source& source, Address address);
  void make_room(const Remote& remote);
  void append(const Run& run);
  void drop_repeats();

  std::vector<Run> runs_;
  std::uint32_t size_ = 0;
  ListSet used_ = 0;
  std::array<Stamp, kLists> latest_ = {};
  std::array<std::uint32_t, kLists> newest_ = {};
  std::size_t crowded_ = 0;
  mutable std::vector<Indexed> indexes_;  // Empty, or one for each list.
  std::vector<Hint> hints_;               // By a hash of source and address, a run that may be theirs. Empty while few.
  std::vector<Remote> remotes_;
  Memory* memory_ = nullptr;
  int core_ = 0;
};

}  // namespace tilehost::check
