// What scalar stores to one allocation release to the loads of other cores that poll them. Any thread may call it.
//
// The host's memory shows a store at once, so the release is posted before the store and looked for after the load.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "tilehost/check/geometry/footprint.hpp"
#include "tilehost/check/order/clock.hpp"
#include "tilehost/device/site.hpp"

namespace tilehost::check {

// One bit for each byte of a cache line.
using ByteMask = std::uint64_t;

class Bulletin {
 public:
  // A core's latest store to a line.
  struct Notice {
    int core;
    Knowledge known;
    device::Site site;
    std::int64_t block;
  };

  bool empty() const { return !used_; }

  // Returns the bytes of the line that the core has stored to. It alone adds to them, with no need to post again.
  std::atomic<ByteMask>& post(Address line, Notice notice);

  // Those of other cores that have stored to any of these bytes.
  std::vector<Notice> find(Address line, ByteMask bytes, int reader);

  // Between launches.
  void clear();

 private:
  struct Entry {
    Notice notice;
    std::atomic<ByteMask> bytes = 0;
  };

  std::atomic<bool> used_ = false;
  std::mutex mutex_;
  std::unordered_multimap<Address, Entry> lines_;
};

}  // namespace tilehost::check
