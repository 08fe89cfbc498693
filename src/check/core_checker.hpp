// Takes one core's events, and hands each to the checks that it concerns.
#pragma once

#include <array>
#include <unordered_map>

#include "tilehost/check/laps.hpp"
#include "tilehost/check/order/flags.hpp"
#include "tilehost/check/scalar_unit.hpp"
#include "tilehost/check/tracker.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

class CoreChecker final : public device::CoreObserver {
 public:
  using Pipe = device::Pipe;
  using Site = device::Site;

  CoreChecker(const device::Core& core, Shared& shared);

  void begin_launch();
  Tracker& tracker() { return tracker_; }

  void on_block_begin() override;
  void on_block_end() override;
  void on_queued(Pipe pipe) override;
  void on_instruction(const device::Instruction& instruction, const device::Allocation* const* allocations,
                      Site site) override;
  void on_scalar(const device::ScalarAccess& access, Site site) override;
  device::ScalarJournal* journal() override { return &scalar_.journal(); }
  void on_journal() override { scalar_.read_journal(); }
  void on_pause() override;
  void on_cache_flush(const std::byte* address, Site site) override;
  void on_set_flag(device::Flag flag, Site site) override;
  void on_wait_flag(device::Flag flag, Site site) override;
  void on_barrier(Pipe pipe, Site site) override;
  void on_full_barrier(Site site) override;
  void on_signal(Pipe pipe, const device::Channel& channel, device::SignalId id, Site site) override;
  void on_wait_signal(Pipe pipe, int flag, std::span<const device::SignalId> signals, Site site) override;

 private:
  // When an instruction's accesses happen, and what they know of other cores.
  struct Turn {
    Stamp stamp;
    const Remote& remote;
  };

  // Before any event that is not counted.
  void settle(Event event = {}) {
    leave_laps(event);
    scalar_.settle();
  }
  void leave_laps(Event event = {}) {
    if (laps_.is_counting()) [[unlikely]]
      catch_up();
    laps_.note(event);
  }
  void catch_up();
  void take_set(Event event);
  void take_wait(Event event);
  void take_barrier(Event event);

  void examine(const device::Instruction& instruction, const device::Allocation* const* allocations, Site site,
               Memo* memo);
  void examine_again(const device::Instruction& instruction, const device::Allocation* const* allocations, Memo& memo);
  void follow_counted(const device::Instruction& instruction, const device::Allocation* const* allocations, Memo& memo);
  bool locate_again(Memo& memo, const device::Allocation* const* allocations);
  Turn check_again(const Memo& memo);
  void record_again(const Memo& memo, Turn turn, std::uint64_t digest);
  std::uint64_t digest_again(const device::Instruction& instruction, const Memo& memo) const;
  bool settle_place(const Access& access);
  void check_races(std::span<const Access> accesses, const Knowledge& known, ListSet unfinished);
  void follow_validity(const device::Instruction& instruction, Memo& memo);
  bool needs_digest(const Slot& slot) const;
  void report_overflow(int flag, int receiver, Site site);

  const device::Core& core_;
  Shared& shared_;
  Pipes pipes_;
  Tracker tracker_;
  ScalarCache cache_;
  ScalarUnit scalar_;
  Flags flags_;
  Laps laps_;
  bool has_peers_ = false;                  // In its block.
  std::unordered_map<void**, Memo> memos_;  // By the word that points to it, which the instruction cache uses again.
};

}  // namespace tilehost::check
