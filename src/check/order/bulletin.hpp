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

class Bulletin {
 public:
  // A core's latest store to a line.
  struct Notice {
    int core;
    Knowledge known;
    std::uint64_t bytes;  // One bit for each byte of the line.
    device::Site site;
    std::int64_t block;
  };

  bool empty() const { return !used_; }

  void post(Address line, Notice notice) {
    const std::lock_guard lock(mutex_);
    if (!used_) used_ = true;
    std::vector<Notice>& notices = lines_[line];
    for (Notice& old : notices) {
      if (old.core != notice.core) continue;
      notice.bytes |= old.bytes;
      old = std::move(notice);
      return;
    }
    notices.push_back(std::move(notice));
  }

  // Those of other cores.
  std::vector<Notice> find(Address line, std::uint64_t bytes, int reader) {
    const std::lock_guard lock(mutex_);
    std::vector<Notice> found;
    if (const auto entry = lines_.find(line); entry != lines_.end()) {
      for (const Notice& notice : entry->second) {
        if (notice.core != reader && (notice.bytes & bytes) != 0) found.push_back(notice);
      }
    }
    return found;
  }

  // Between launches.
  void clear() {
    if (empty()) return;
    lines_ = decltype(lines_)();
    used_ = false;
  }

 private:
  std::atomic<bool> used_ = false;
  std::mutex mutex_;
  std::unordered_map<Address, std::vector<Notice>> lines_;
};

}  // namespace tilehost::check
