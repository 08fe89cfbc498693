// One core's scalar loads and stores, and the cache that they pass through on their way to global memory.
//
// That cache is not coherent. A store counts for others from when its line is written back, and a load sees only what
// was finished when its line came in.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tilehost/check/streak.hpp"
#include "tilehost/check/tracker.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

class ScalarUnit {
 public:
  ScalarUnit(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker);

  void begin_launch();
  void access(const device::ScalarAccess& access, device::Site site);
  device::ScalarJournal& journal();
  void read_journal();
  // Call before other cores may run.
  void catch_up();
  void flush(const std::byte* address);
  void end_block() { drop_all(Route::kUnflushed); }

  // Call before any event but a scalar access.
  void settle() {
    if (accesses_in_a_row_ != 0) [[unlikely]] {
      end_row();
    }
  }

  // Call when the core may be telling another that its work is done.
  void note_signal() { ++signals_; }

  // An instruction does not see the cache.
  void check_against_dirty_lines(const Access& access) {
    if (dirty_bounds_.meets(access.span())) [[unlikely]] {
      report_dirty_lines(access);
    }
  }

 private:
  struct Line {
    Address address = 0;  // 0 if it holds nothing.
    const device::Allocation* allocation = nullptr;
    ByteMask dirty = 0;
    std::uint32_t loads = 0;
    bool listed = false;
    Knowledge at_fill;
    // For a dirty line.
    const Slot* store = nullptr;
    Remote at_first_store;
    Stamp store_stamp = 0;
    std::uint64_t signals_at_store = 0;
    std::uint64_t posted_version = 0;
    std::atomic<ByteMask>* posted_bytes = nullptr;
    std::array<std::byte, 64> data;
  };

  // An access is announced before it happens, so what depends on its value waits for the core's next event.
  struct Unsettled {
    Access access = {};
    Stamp stamp = 0;
    Line* line = nullptr;
  };

  Access locate(ByteRange bytes, device::Space space, const device::Allocation* allocation, device::Use use,
                Route route, device::Interlock interlock, device::Site site);
  void access_within_line(const device::ScalarAccess& scalar, ByteRange bytes, device::Site site);
  Stamp time_of_load();
  void take(const Access& access, Line* line);
  void load(const Access& access, Line& line, Stamp stamp);
  void store(const Access& access, Line& line, Stamp stamp);
  std::atomic<ByteMask>* post(const Access& access, Stamp stamp);
  void acquire(const Access& access, Line* line);
  void settle_last();
  static void keep_stored(const Access& access, Line& line);
  void end_row();

  std::span<Streak> live_streaks() { return {streaks_.data(), streak_count_}; }
  void begin_streak(const device::ScalarAccess& scalar);
  void finish_last_again();
  void load_again(Streak& streak, Address address, bool has_happened);
  void store_again(Streak& streak, Address address);
  void acquire_in_streak();
  void validate_filled();
  void record_streaks();

  Address line_of(Address address) const { return address & -line_bytes_; }
  ByteMask mask_of(ByteRange bytes) const {
    return ~ByteMask{0} >> (64 - bytes.size()) << (bytes.begin - line_of(bytes.begin));
  }
  Line& way_of(Address line);
  Line& fill(Address byte, const device::Allocation* allocation);
  void drop(Line& line, Route route);
  void drop_all(Route route);
  void report_dirty_lines(const Access& access);

  const device::Core& core_;
  Shared& shared_;
  Pipes& pipes_;
  Tracker& tracker_;
  int accesses_in_a_row_ = 0;  // Those told in full.
  int next_streak_at_ = 0;
  Unsettled last_;
  bool is_streaking_ = false;                       // Streaks have taken accesses since the last one told in full.
  Stamp store_stamp_ = 0;                           // Of the stores that they have marked.
  Stamp load_stamp_ = 0;                            // Of the loads in a long row; 0 before the first.
  bool streaks_interlock_ = false;                  // A streak of stores has an interlock.
  bool streaks_fill_ = false;                       // One of them may have bytes to validate.
  std::unique_ptr<device::ScalarJournal> journal_;  // Made in the first long row, with the streaks.
  std::vector<Streak> streaks_;
  std::size_t streak_count_ = 0;
  int core_index_ = 0;
  ByteRange dirty_bounds_;
  std::int64_t line_bytes_;
  std::uint64_t signals_ = 0;
  std::vector<Line> lines_;
  std::vector<Line*> used_lines_;
};

}  // namespace tilehost::check
