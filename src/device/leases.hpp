// Lets a core read an allocation later than its kernel said, for as long as no core of the launch writes to it.
//
// A core holds leases only while it runs, so a writer waits for other threads alone, and only until their next
// instruction or pause. That happens at most once for each allocation in a launch.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "tilehost/device/global_memory.hpp"

namespace tilehost::device {

class Leases {
 public:
  // Forgets those of an abandoned launch.
  void begin(std::uint64_t launch) {
    unused_ = launch << kLaunchShift;
    count_ = 0;
  }

  // False if the allocation has been written in this launch, or this core holds too many.
  bool take(const Allocation& allocation) {
    for (std::size_t index = 0; index < count_; ++index) {
      if (held_[index] == &allocation) return true;
    }
    return take_new(allocation);
  }

  bool any() const { return count_ != 0; }
  // Whether a writer may be waiting for `give_back`.
  bool are_wanted() const { return demands.load(std::memory_order_relaxed) != demands_met_; }
  void give_back();

  bool may_write(const Allocation& allocation) const { return word_of(allocation).load() == (unused_ | kWritten); }
  // Grants no more leases on it. False if some are still held: give back one's own, and `await` the rest.
  bool withdraw(const Allocation& allocation) const;
  void await(const Allocation& allocation) const;

 private:
  // Allocation::leases has the number of the launch that it speaks of, this bit, and a count of holders.
  static constexpr std::uint64_t kWritten = 1 << 15;
  static constexpr int kLaunchShift = 16;

  static std::atomic_ref<std::uint64_t> word_of(const Allocation& allocation) {
    return std::atomic_ref(allocation.leases);
  }
  std::uint64_t in_this_launch(std::uint64_t word) const { return word < unused_ ? unused_ : word; }
  bool take_new(const Allocation& allocation);

  [[gnu::visibility("hidden")]] static std::atomic<std::uint32_t> demands;

  std::uint64_t unused_ = 0;
  std::uint32_t demands_met_ = 0;
  std::size_t count_ = 0;
  std::array<const Allocation*, 8> held_ = {};
};

}  // namespace tilehost::device
