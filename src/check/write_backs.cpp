#include "tilehost/check/write_backs.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "tilehost/check/race/digest.hpp"

namespace tilehost::check {

WriteBacks::WriteBacks(const Shared& shared, Tracker& tracker, std::int64_t line_bytes)
    : shared_(shared), tracker_(tracker), line_bytes_(line_bytes) {}

std::uint64_t WriteBacks::digest_of_bytes(Address line, ByteMask bytes, const std::byte* data) const {
  std::uint64_t digest = 0;
  if (!is_alone()) for_each_run(line, bytes, [&](ByteRange run) { digest += digest_of(run, data + run.begin - line); });
  return digest;
}

void WriteBacks::record(const Stretch& stretch, Route route, Stamp stamp, const Remote& remote) {
  if (stretch.bytes == 0 || (route == Route::kCarried && is_alone())) return;
  const auto locate = [&](ByteRange bytes) {
    return tracker_.locate_scalar(bytes, device::Space::kGlobal, stretch.allocation, device::Use::kWrite, route, {},
                                  stretch.site);
  };
  // The history joins plain runs of bytes at any step. Those carried around a store have no digest to share.
  if (stretch.lines == 1 && (is_one_run(stretch.bytes) || (route == Route::kCarried && is_one_run(~stretch.bytes)))) {
    return for_each_run(stretch.address, stretch.bytes,
                        [&](ByteRange bytes) { tracker_.record(locate(bytes), stamp, remote, stretch.digest); });
  }
  tracker_.record_series(locate({stretch.address, stretch.address + 1}), 1, stretch.lines * Pattern::kPeriod, stamp,
                         remote, stretch.digest, ~stretch.bytes);
}

void WriteBacks::record(const CacheLine& line, Route route, Stamp stamp) {
  Stretch stretch = {line.address,     1,          line.allocation,
                     line.store->site, line.dirty, digest_of_bytes(line.address, line.dirty, line.data.data())};
  record(stretch, route, stamp, line.at_first_store);
  stretch.digest = 0;
  stretch.bytes = whole_line() & ~line.dirty;
  record(stretch, Route::kCarried, stamp, line.at_fill.remote);
}

void WriteBacks::evict(const CacheLine& line) {
  if (line.dirty == whole_line()) return record(line, Route::kFlushed, line.store_stamp);
  if (evicted_.empty() || evicted_.size() == kMostEvicted || line.store_epoch != epoch_ ||
      line.at_first_store != at_store_ || line.at_fill.remote != at_fill_) {
    record_evicted();
    epoch_ = line.store_epoch;
    stamp_ = line.store_stamp;
    at_store_ = line.at_first_store;
    at_fill_ = line.at_fill.remote;
  }
  stamp_ = std::min(stamp_, line.store_stamp);
  Evicted& evicted = evicted_[line.address];
  for_each_run(0, line.dirty & evicted.stored, [&](ByteRange again) {
    const std::byte* before = &evicted.data[again.begin];
    if (std::memcmp(before, &line.data[again.begin], again.size()) != 0)
      evicted.overwritten += digest_of(again.moved(line.address), before) | 1;
  });
  for_each_run(0, line.dirty,
               [&](ByteRange run) { std::memcpy(&evicted.data[run.begin], &line.data[run.begin], run.size()); });
  evicted.allocation = line.allocation;
  evicted.site = line.store->site;
  evicted.stored |= line.dirty;
  evicted.carried |= whole_line() & ~line.dirty;
}

void WriteBacks::record_evicted() {
  if (evicted_.empty()) return;
  std::vector<std::pair<Address, const Evicted*>> lines;
  for (const auto& [address, evicted] : evicted_) lines.emplace_back(address, &evicted);
  std::sort(lines.begin(), lines.end());
  for (const Route route : {Route::kFlushed, Route::kCarried}) {
    const bool is_carried = route == Route::kCarried;
    const Remote& remote = is_carried ? at_fill_ : at_store_;
    Stretch stretch;
    for (const auto& [address, line] : lines) {
      const ByteMask bytes = is_carried ? line->carried : line->stored;
      if (address != stretch.address + stretch.lines * Pattern::kPeriod || bytes != stretch.bytes ||
          line->site != stretch.site || line->allocation != stretch.allocation) {
        record(stretch, route, stamp_, remote);
        stretch = {address, 0, line->allocation, line->site, bytes};
      }
      ++stretch.lines;
      if (!is_carried) stretch.digest += line->overwritten + digest_of_bytes(address, bytes, line->data.data());
    }
    record(stretch, route, stamp_, remote);
  }
  evicted_.clear();
}

}  // namespace tilehost::check
