// Runs sorted by address, for when too many of one list are unfinished to look at each: many rows stored to scattered
// places, say, with nothing between them.
#pragma once

#include <cstdint>
#include <vector>

#include "tilehost/check/geometry/footprint.hpp"

namespace tilehost::check {

class RunIndex {
 public:
  std::size_t size() const { return entries_.size(); }
  void clear() { entries_.clear(); }
  void add(ByteRange span, std::uint32_t run) { entries_.push_back({span.begin, span.end, run}); }

  void sort() {
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.begin < b.begin; });
    Address reach = 0;
    for (Entry& entry : entries_) entry.reach = reach = std::max(reach, entry.reach);
  }

  // Calls `visit(run)` for at least those that meet `span`.
  template <typename Visit>
  void for_each_near(ByteRange span, const Visit& visit) const {
    auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                      [&](const Entry& each) { return each.reach <= span.begin; });
    for (; entry != entries_.end() && entry->begin < span.end; ++entry) visit(entry->run);
  }

 private:
  struct Entry {
    Address begin;
    Address reach;  // The furthest end of this entry and those before it.
    std::uint32_t run;
  };

  std::vector<Entry> entries_;
};

}  // namespace tilehost::check
