// Takes one core's events, and hands each to the checks that it concerns.
#pragma once

#include <array>
#include <deque>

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
  // What holds for a cached instruction each time that it comes from one site.
  struct Memo {
    static constexpr std::size_t kOperands = 4;

    std::span<const Access> all() const { return {accesses.data(), count}; }

    Site site;
    ListSet rivals;  // Of any operand.
    std::size_t count;
    Access* global;  // The one that moves, if any.
    std::size_t global_number;
    bool copies_a_run;
    std::array<Access, kOperands> accesses;
    // On chip. The slot's own is lost when the line turns to another buffer and back.
    std::array<std::uint64_t, kOperands> valid_in;
  };

  void examine(const device::Instruction& instruction, const device::Allocation* const* allocations, Site site,
               Memo* memo);
  void examine_again(const device::Instruction& instruction, const device::Allocation* const* allocations, Memo& memo);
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
  bool has_peers_ = false;  // In its block.
  std::deque<Memo> memos_;  // Kept from launch to launch, for their storage.
  std::size_t memos_in_use_ = 0;
};

}  // namespace tilehost::check
