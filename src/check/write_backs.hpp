// Enters in one core's history the lines that its scalar cache writes back.
//
// Stores that scatter, or go down columns, evict each line many times, with a few bytes each time. Only other cores and
// later launches can race with those, so the evictions of one epoch are joined, and count from the first of them.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "tilehost/check/cache_line.hpp"
#include "tilehost/check/tracker.hpp"
#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::check {

class WriteBacks {
 public:
  WriteBacks(const Shared& shared, Tracker& tracker, std::int64_t line_bytes);

  void record(const CacheLine& line, Route route, Stamp stamp);
  // For a line that counts from its store.
  void evict(const CacheLine& line);
  // Call before the block ends.
  void record_evicted();
  void forget_evicted() { evicted_.clear(); }

 private:
  static constexpr std::size_t kMostEvicted = 1 << 15;

  // Neighbouring lines with the same bytes in each.
  struct Stretch {
    Address address = 0;
    std::int64_t lines = 0;
    const device::Allocation* allocation = nullptr;
    device::Site site = {};
    ByteMask bytes = 0;
    std::uint64_t digest = 0;
  };

  struct Evicted {
    const device::Allocation* allocation = nullptr;
    device::Site site = {};
    ByteMask stored = 0;
    ByteMask carried = 0;
    std::uint64_t overwritten = 0;  // The digest of values that a later eviction changed.
    std::array<std::byte, CacheLine::kMostBytes> data;
  };

  bool is_alone() const { return shared_.cores.size() == 1; }
  ByteMask whole_line() const { return engine::low_bits(line_bytes_); }
  std::uint64_t digest_of_bytes(Address line, ByteMask bytes, const std::byte* data) const;
  void record(const Stretch& stretch, Route route, Stamp stamp, const Remote& remote);

  const Shared& shared_;
  Tracker& tracker_;
  std::int64_t line_bytes_;
  std::unordered_map<Address, Evicted> evicted_;
  // What they all share.
  std::uint64_t epoch_ = 0;
  Stamp stamp_ = 0;
  Remote at_store_;
  Remote at_fill_;
};

}  // namespace tilehost::check
