// One core's scalar loads and stores: singly, and in the streaks of a long loop.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tilehost/check/scalar_cache.hpp"
#include "tilehost/check/streak.hpp"
#include "tilehost/check/tracker.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

class ScalarUnit {
 public:
  ScalarUnit(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker, ScalarCache& cache);

  void begin_launch();
  void access(const device::ScalarAccess& access, device::Site site);
  device::ScalarJournal& journal();
  void read_journal();
  // Call before other cores may run.
  void catch_up();

  // Call before any event but a scalar access.
  void settle() {
    if (accesses_in_a_row_ != 0) [[unlikely]] {
      end_row();
    }
  }

 private:
  using Line = ScalarCache::Line;

  // An access is announced before it happens, so what depends on its value waits for the core's next event.
  struct Unsettled {
    Access access = {};
    Stamp stamp = 0;
    Line* line = nullptr;
  };

  void access_within_line(const device::ScalarAccess& scalar, ByteRange bytes, device::Site site);
  Stamp time_of_load();
  void take(const Access& access, Line* line);
  void acquire(const Access& access, Line* line);
  void settle_last();
  void end_row();

  std::span<Streak> live_streaks() { return {streaks_.data(), streak_count_}; }
  void begin_streak(const device::ScalarAccess& scalar);
  void finish_last_again();
  void load_again(Streak& streak, Address address, bool has_happened);
  void store_again(Streak& streak, Address address);
  void acquire_in_streak();
  void validate_filled();
  void record_streaks();

  const device::Core& core_;
  Shared& shared_;
  Pipes& pipes_;
  Tracker& tracker_;
  ScalarCache& cache_;
  std::uint64_t row_ = 0;
  int accesses_in_a_row_ = 0;  // Those told in full.
  int next_streak_at_ = 0;
  Unsettled last_;
  bool is_streaking_ = false;                       // Streaks have taken accesses since the last one told in full.
  Stamp store_stamp_ = 0;                           // Of the stores that they have marked.
  Stamp load_stamp_ = 0;                            // Of the loads in a long row; 0 before the first.
  bool streaks_fill_ = false;                       // A streak may have bytes to validate.
  std::unique_ptr<device::ScalarJournal> journal_;  // Made in the first long row, with the streaks.
  std::vector<Streak> streaks_;
  std::size_t streak_count_ = 0;
  int core_index_ = 0;
};

}  // namespace tilehost::check
