// What the checkers of all cores have in common.
#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "tilehost/check/findings.hpp"
#include "tilehost/check/memory.hpp"
#include "tilehost/check/order/signals.hpp"
#include "tilehost/check/validity/validity.hpp"

namespace tilehost::check {

class CoreChecker;

class Shared {
 public:
  // Any thread may call it. An allocation that was made while checking was off counts as initialized.
  Memory& memory_of(const device::Allocation& allocation);
  void add(const device::Allocation& allocation);
  void remove(const device::Allocation& allocation);

  void begin_launch(std::size_t core_count);

  Findings findings;
  Signals signals;
  Validity validity{findings};
  std::uint64_t launch = 0;         // Counts launches, from 1.
  std::vector<CoreChecker*> cores;  // By `Core::index()`.

 private:
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Memory> memories_;
  // Borrowed memory that went back wholly valid. The same arrays are usually lent again, and a shadow is slow to fill.
  std::vector<decltype(memories_)::node_type> returned_;
};

}  // namespace tilehost::check
