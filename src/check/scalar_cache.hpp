// The cache that one core's scalar loads and stores pass through on their way to global memory.
//
// It is not coherent. A store counts for others from when its line is written back, and a load sees only what was
// finished when its line came in.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "tilehost/check/tracker.hpp"
#include "tilehost/check/write_backs.hpp"

namespace tilehost::check {

class ScalarCache {
 public:
  using Line = CacheLine;

  ScalarCache(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker);

  void begin_launch();
  void end_block();
  // Writes back and drops the line that holds `address`, or every line if that is null.
  void flush(const std::byte* address);
  // Call when the core may be telling another that its work is done.
  void note_signal() { first_epoch_after_signal_ = ++epoch_; }
  void note_store_past_cache() { ++epoch_; }

  // An instruction does not see the cache.
  void check_against_dirty_lines(const Access& access) {
    if (dirty_bounds_.meets(access.span())) [[unlikely]] {
      report_dirty_lines(access);
    }
  }

  std::int64_t line_bytes() const { return line_bytes_; }
  Address line_of(Address address) const { return address & -line_bytes_; }
  ByteMask mask_of(ByteRange bytes) const {
    return ~ByteMask{0} >> (64 - bytes.size()) << (bytes.begin - line_of(bytes.begin));
  }

  // Call before the first fill. Most cores never need their lines.
  void make_lines() { lines_.resize(std::size_t{1} << kLineCountBits); }
  Line& fill(Address byte, const device::Allocation* allocation);
  void load(const Access& access, Line& line, Stamp stamp);
  // The first comes before the store, and the second after it.
  void store(const Access& access, Line& line, Stamp stamp);
  static void keep_stored(const Access& access, Line& line);
  // Tells the cores that may poll a store what it releases, even if it goes past the cache. Null if there are none.
  std::atomic<ByteMask>* post(const Access& access, Stamp stamp);

 private:
  static constexpr int kLineCountBits = 8;

  Line& way_of(Address line);
  bool counts_from_store(const Line& line) const { return line.store_epoch >= first_epoch_after_signal_; }
  void evict(Line& line);
  void drop(Line& line, Route route);
  void drop_all(Route route);
  void report_dirty_lines(const Access& access);

  const device::Core& core_;
  Shared& shared_;
  Pipes& pipes_;
  Tracker& tracker_;
  ByteRange dirty_bounds_;
  std::int64_t line_bytes_;
  std::uint64_t epoch_ = 0;
  std::uint64_t first_epoch_after_signal_ = 0;
  WriteBacks write_backs_;
  std::vector<Line> lines_;
  std::vector<Line*> used_lines_;
};

[[gnu::always_inline]] inline void ScalarCache::store(const Access& access, Line& line, Stamp stamp) {
  if (line.dirty == 0) {
    line.posted_version = 0;
    line.at_first_store = pipes_.scalar().remote;
    dirty_bounds_ = dirty_bounds_.joined({line.address, line.address + line_bytes_});
  }
  line.dirty |= mask_of(access.span());
  line.store = access.slot;
  line.store_stamp = stamp;
  line.store_epoch = epoch_;
  if (line.posted_version != pipes_.version()) {
    line.posted_version = pipes_.version();
    line.posted_bytes = post(access, stamp);
  } else if (line.posted_bytes != nullptr) {
    line.posted_bytes->store(*line.posted_bytes | mask_of(access.span()), std::memory_order_release);
  }
}

[[gnu::always_inline]] inline void ScalarCache::keep_stored(const Access& access, Line& line) {
  std::byte* to = &line.data[access.base - line.address];
  const std::int64_t bytes = access.span().size();
  // The usual size is worth a copy with no call.
  bytes == 4 ? std::memcpy(to, pointer_to(access.base), 4) : std::memcpy(to, pointer_to(access.base), bytes);
}

// Neighbours take neighbouring ways, so a sweep's lines are written back in order and make one run.
[[gnu::always_inline]] inline ScalarCache::Line& ScalarCache::way_of(Address line) {
  const std::uint64_t number = line / static_cast<std::uint64_t>(Line::kMostBytes);
  return lines_[(number + (mix(0, number >> kLineCountBits) >> (64 - kLineCountBits))) % (1 << kLineCountBits)];
}

[[gnu::always_inline]] inline ScalarCache::Line& ScalarCache::fill(Address byte, const device::Allocation* allocation) {
  const Address address = line_of(byte);
  Line& line = way_of(address);
  if (line.address == address && line.allocation == allocation) return line;
  if (line.dirty != 0) [[unlikely]]
    evict(line);
  if (!std::exchange(line.listed, true)) [[unlikely]]
    used_lines_.push_back(&line);
  line.address = address;
  line.allocation = allocation;
  line.at_fill.assign(pipes_.scalar());
  line.loads = 0;
  return line;
}

}  // namespace tilehost::check
