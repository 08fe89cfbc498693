// Finds a loop whose laps cannot bring a new race, and spares the race checks all but its first and last.
//
// A lap is the same cached instructions, flags and barriers as the one before, with operands in global memory that move
// on by fixed steps into bytes that no unfinished work touches. What orders two accesses lies between them, so once a
// lap has met nothing in the one before, no later one can. Such laps are only counted. When the loop ends, the last few
// are gone through after all, which leaves every pipe knowing what it would have. The accesses to global memory of the
// others join the first of those.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "tilehost/check/memo.hpp"
#include "tilehost/check/tracker.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

// One word, so that a lap is quick to match.
struct Event {
  enum class Kind : std::uint8_t { kOther, kInstruction, kSet, kWait, kBarrier };

  static Event of(const Memo& memo) {
    return {static_cast<std::uint64_t>(address_of(&memo)) << 8 | index_of(Kind::kInstruction)};
  }
  static Event of(Kind kind, device::Flag flag, device::Site site = device::Site::kUnknown) {
    return {index_of(kind) | index_of(flag.from) << 8 | index_of(flag.to) << 16 | std::uint64_t{flag.id} << 24 |
            index_of(site) << 32};
  }

  Kind kind() const { return static_cast<Kind>(bits & 0xff); }
  Memo& memo() const { return *reinterpret_cast<Memo*>(bits >> 8); }
  // A barrier's pipe is its `from`.
  device::Flag flag() const {
    return {static_cast<device::Pipe>(bits >> 8 & 0xff), static_cast<device::Pipe>(bits >> 16 & 0xff),
            static_cast<std::uint8_t>(bits >> 24)};
  }
  device::Site site() const { return static_cast<device::Site>(bits >> 32); }
  friend bool operator==(Event, Event) = default;

  std::uint64_t bits = 0;

 private:
  template <typename Enum>
  static std::uint64_t index_of(Enum value) {
    return static_cast<std::uint64_t>(value);
  }
};

class Laps {
 public:
  // The accesses of one operand that were only counted, up to the one that is now gone through.
  struct Counted {
    std::uint32_t count = 0;
    std::int64_t step = 0;
    std::uint64_t digest = 0;
  };

  Laps(const Pipes& pipes, const Tracker& tracker) : pipes_(pipes), tracker_(tracker) {}

  void reset();
  bool is_counting() const { return next_ != &kNoLap; }

  // Whether the event is the next of a counted lap. If not, the caller must `catch_up`, and then `note` it.
  [[gnu::always_inline]] bool counts(Event event) {
    if (*next_ != event) return false;
    if (++next_ == lap_end_) {
      next_ = lap_.data();
      ++laps_;
    }
    return true;
  }
  // The same for an instruction whose operand in global memory is now at `base`.
  [[gnu::always_inline]] bool counts(const Memo& memo, Address base) {
    if (*next_ != Event::of(memo) || base - memo.global->base != memo.recurrence.step || laps_ == most_laps_)
      return false;
    storing_ = &courses_[course_of_[next_ - lap_.data()]];
    storing_lap_ = laps_;
    return counts(Event::of(memo));
  }
  // What that instruction stored.
  void add_digest(std::uint64_t digest) {
    storing_->digests[storing_lap_ % kDigests] = digest;
    storing_->sum += digest;
  }

  void note(Event event) { recent_[events_++ % recent_.size()] = event; }
  // Before an instruction's event, with its operand in global memory at `base`. Counting may begin with that event.
  void look_for_lap(Memo& memo, Address base, std::uint64_t suspicions) {
    Memo::Recurrence& last = memo.recurrence;
    const std::uint64_t period = events_ - std::exchange(last.last_event, events_);
    last.laps = period == last.period && suspicions == last.suspicions ? last.laps + 1 : 0;
    last.period = period;
    last.suspicions = suspicions;
    last.step = base - memo.global->base;
    if (last.laps >= patience_) [[unlikely]]
      try_lap(memo);
  }

  // Ends the counting. Calls `visit(event, counted, digest)` for the events to go through, with each operand in global
  // memory put back where it was.
  template <typename Visit>
  void catch_up(const Visit& visit) {
    const Event* const end = std::exchange(next_, &kNoLap);
    const std::int64_t first = std::max<std::int64_t>(laps_ - kKeptLaps, 0);
    // Counting costs a little, and a loop that ends this soon gains nothing.
    if (first == 0) back_off();
    for (std::int64_t lap = first; lap <= laps_; ++lap) {
      for (const Event& event : std::span<const Event>(lap_.data(), lap < laps_ ? lap_end_ : end)) {
        if (event.kind() != Event::Kind::kInstruction || event.memo().global == nullptr) {
          visit(event, Counted(), 0);
          continue;
        }
        const Course& course = courses_[course_of_[&event - lap_.data()]];
        const std::int64_t step = event.memo().recurrence.step;
        event.memo().global->base = course.first + lap * step;
        Counted counted;
        if (lap == first && step != 0) {
          counted = {static_cast<std::uint32_t>(first), step, course.sum_before(first, laps_ + (&event < end ? 1 : 0))};
        }
        visit(event, counted, course.digests[lap % kDigests]);
      }
    }
  }

 private:
  static constexpr std::size_t kLongestLap = 64;
  // Knowledge passes through each pipe at most once on its way, and waits less than two laps at each.
  static constexpr std::int64_t kKeptLaps = 2 * kLanes + 2;
  static constexpr std::size_t kDigests = 32;
  static constexpr int kLeastPatience = 4;
  static constexpr int kMostPatience = 1024;
  static constexpr Event kNoLap = {};

  // Of an operand in global memory.
  struct Course {
    std::uint64_t sum_before(std::int64_t lap, std::int64_t end) const;

    Address first;
    std::uint64_t sum;
    std::array<std::uint64_t, kDigests> digests;  // Of the latest laps.
  };

  void back_off() { patience_ = std::min(2 * patience_, kMostPatience); }
  void try_lap(Memo& first);
  bool take_lap(std::size_t length);
  std::int64_t quiet_laps(const Memo& memo, std::span<const Memo* const> all) const;

  const Event* next_ = &kNoLap;
  const Event* lap_end_ = nullptr;
  std::int64_t laps_ = 0;  // Counted whole.
  std::int64_t most_laps_ = 0;
  Course* storing_ = nullptr;
  std::size_t storing_lap_ = 0;
  std::uint64_t events_ = 0;
  int patience_ = kLeastPatience;  // How many alike laps it takes to begin.
  const Pipes& pipes_;
  const Tracker& tracker_;
  std::array<Event, kLongestLap> lap_;
  std::array<std::uint8_t, kLongestLap> course_of_ = {};
  std::array<Event, 2 * kLongestLap> recent_;
  std::array<Course, 12> courses_ = {};
};

}  // namespace tilehost::check
