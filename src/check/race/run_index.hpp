// Finds runs by address, for when too many of one list are unfinished to look at each: many rows stored to scattered
// places, say, with nothing between them.
#pragma once

#include <bit>
#include <cstdint>
#include <map>

#include "tilehost/check/geometry/footprint.hpp"

namespace tilehost::check {

class RunIndex {
 public:
  std::size_t size() const { return size_; }

  void add(const Pattern& pattern, std::uint32_t run) {
    pattern.for_each_piece([&](const Pattern& piece) {
      const ByteRange span = piece.span();
      by_length_[std::bit_ceil<std::uint64_t>(span.size())].emplace(span.begin, Entry{span.end, run});
      ++size_;
    });
  }

  // Calls `visit(run)` for each piece whose bounds meet `span`.
  template <typename Visit>
  void for_each_near(ByteRange span, const Visit& visit) const {
    for (const auto& [longest, entries] : by_length_) {
      for (auto at = entries.upper_bound(span.begin - longest); at != entries.end() && at->first < span.end; ++at) {
        if (at->second.end > span.begin) visit(at->second.run);
      }
    }
  }

 private:
  struct Entry {
    Address end;
    std::uint32_t run;
  };

  // By first byte, and apart by length, which bounds how far back a search must start.
  std::map<std::int64_t, std::multimap<Address, Entry>> by_length_;
  std::size_t size_ = 0;
};

}  // namespace tilehost::check
