// What scalar stores to one allocation release to the loads of other cores that poll them. Any thread may call it.
//
// The host's memory shows a store at once, so the release is posted before the store and looked for after the load.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <mutex>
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
    Knowledge known;
    int core;
    device::Site site;
    std::int64_t block;
  };

  Bulletin() = default;
  explicit Bulletin(ByteRange bytes) : first_page_(page_of(bytes.begin)), last_page_(page_of(bytes.end)) {}

  // If not, `find` would find nothing.
  bool may_concern(Address address, int reader) const {
    if (!used_) return false;
    const Page* page = pages_[page_of(address) - first_page_];
    if (page == nullptr) return false;
    const int writer = page->writer;
    return writer != reader && writer != kNobody;
  }

  // Returns the bytes of the line that the core has stored to. It alone adds to them, with no need to post again.
  std::atomic<ByteMask>& post(Address line, const Notice& notice);

  // Those of other cores that have stored to any of these bytes. Only after `may_concern`.
  std::vector<Notice> find(Address line, ByteMask bytes, int reader);

  // Between launches.
  void clear();

 private:
  static constexpr int kNobody = -1;
  static constexpr int kSeveral = -2;
  static constexpr std::uint64_t kLineBytes = 64;
  static constexpr std::uint64_t kPageLines = 64;

  struct Entry {
    Notice notice;
    std::atomic<ByteMask> bytes = 0;
  };
  struct Line {
    Entry first;
    std::forward_list<Entry> others;
  };
  // Cores mostly store to pages of their own, and so seldom meet at a lock.
  struct Page {
    std::atomic<int> writer = kNobody;
    std::mutex mutex;
    std::uint64_t lines_in_use = 0;
    std::array<Line, kPageLines> lines;
  };

  static std::size_t page_of(Address address) { return address / (kLineBytes * kPageLines); }
  Page& open_page(Address address);

  std::size_t first_page_ = 0;
  std::size_t last_page_ = 0;
  std::atomic<bool> used_ = false;
  std::vector<std::atomic<Page*>> pages_;  // Made at the first post.
  std::mutex mutex_;
  std::deque<Page> storage_;  // Kept from launch to launch.
  std::vector<std::size_t> open_pages_;
};

}  // namespace tilehost::check
