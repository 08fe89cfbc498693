// Keeps one core's accesses, and compares each new one with the unfinished work of its own core and its block.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "tilehost/check/order/pipes.hpp"
#include "tilehost/check/race/race.hpp"
#include "tilehost/check/shared.hpp"
#include "tilehost/check/slots.hpp"

namespace tilehost::check {

inline constexpr char kScalarCode[] = "scalar code";

class Tracker {
 public:
  Tracker(const device::Core& core, Shared& shared, Pipes& pipes);

  void begin_launch();
  void begin_block();
  void end_block();
  // Hands each history of global memory to its allocation, and adds those that had none to `touched`.
  void end_launch(std::vector<Memory*>& touched);

  Slots& slots() { return slots_; }

  Access locate(Slot& slot, const device::Operand& operand, const device::Allocation* allocation) {
    const void* target = allocation != nullptr ? static_cast<const void*>(allocation) : operand.owner;
    if (slot.launch != shared_.launch || slot.target != target) [[unlikely]] {
      bind(slot, operand, allocation, target);
    }
    return {&slot, address_of(operand.view.base), &operand};
  }

  Access locate_scalar(ByteRange bytes, device::Space space, const device::Allocation* allocation, device::Use use,
                       Route route, device::Interlock interlock, device::Site site);

  // Adds the ordering that the access's interlock brings to its pipe. Returns whether anything is left to `check`.
  // `known` covers all the core's own lists but `unfinished`.
  [[gnu::always_inline]] bool follow_interlocks(const Access& access, const Knowledge& known,
                                                ListSet unfinished = kAllLists) {
    const Slot& slot = *access.slot;
    bool is_suspect = slot.memory->histories.size() > 1;
    slot.history->for_each_unfinished(slot.rivals & unfinished, known.local, access.span(),
                                      [&](const Run& run, Stamp /*seen*/) {
                                        if ((run.source->interlock.is & slot.interlock.follows) == 0) {
                                          is_suspect = true;
                                        } else if (const Stamp seen = known.local[run.source->lane]; run.stamp > seen) {
                                          follow_interlock(access, run, seen);
                                        }
                                      });
    return is_suspect;
  }

  [[gnu::always_inline]] void check(const Access& access, const Knowledge& known, ListSet unfinished = kAllLists) {
    const Slot& slot = *access.slot;
    slot.history->for_each_unfinished(slot.rivals & unfinished, known.local, access.span(),
                                      [&](const Run& run, Stamp seen) { examine(access, run, seen); });
    if (slot.memory->histories.size() > 1) [[unlikely]] {
      check_against_peers(access, known);
    }
  }

  [[gnu::always_inline]] void record(const Access& access, Stamp stamp, const Remote& remote, std::uint64_t digest) {
    Slot& slot = *access.slot;
    slot.history->add(slot, slot.cursor, slot.memory->allocation != nullptr ? remote : no_remote_,
                      {access.base, stamp, block_, digest});
  }

  [[gnu::always_inline]] void record_on_chip(const Access& access, Stamp stamp) {
    access.slot->history->add(*access.slot, access.slot->cursor, no_remote_, {access.base, stamp, block_, 0});
  }

  void record_series(const Access& first, std::int64_t step, std::int64_t count, Stamp stamp, const Remote& remote,
                     std::uint64_t digest = 0, std::uint64_t holes = 0) {
    Slot& slot = *first.slot;
    slot.history->add_series(slot, slot.memory->allocation != nullptr ? remote : no_remote_,
                             {first.base, stamp, block_, digest}, step, count, holes);
  }

  // How often an access has met an unfinished one that it conflicts with.
  std::uint64_t overlaps() const { return overlaps_; }

  // Bytes around the access in which `check` would find nothing; perhaps none.
  ByteRange quiet_range(const Access& access, const Knowledge& known) const;

  // Call once the checked accesses have happened: whether two writes agree is not known before.
  void judge_overwrites() {
    if (!overwrites_.empty()) [[unlikely]] {
      report_overwrites();
    }
  }

 private:
  struct Overwrite {
    Race race;
    Pattern earlier;
    Pattern later;
    std::vector<std::byte> before;
  };

  Memory& buffer(device::Space space);
  void bind(Slot& slot, const device::Operand& operand, const device::Allocation* allocation, const void* target);
  void follow_interlock(const Access& access, const Run& run, Stamp seen);
  void check_against_peers(const Access& access, const Knowledge& known);
  void examine(const Access& access, const Run& run, Stamp seen);
  void report_overwrites();

  const device::Core& core_;
  Shared& shared_;
  Pipes& pipes_;
  std::uint16_t block_ = 0;
  std::uint64_t overlaps_ = 0;
  const Remote no_remote_;
  std::vector<Overwrite> overwrites_;
  std::deque<History> histories_;  // Kept from launch to launch, for their storage.
  std::size_t histories_in_use_ = 0;
  std::array<std::unique_ptr<Memory>, device::kSpaceCount> buffers_;
  Slots slots_;
};

}  // namespace tilehost::check
