#include "tilehost/check/scalar_cache.hpp"

#include "tilehost/check/race/digest.hpp"
#include "tilehost/device/core.hpp"

namespace tilehost::check {

using device::Pipe;
using device::Use;

ScalarCache::ScalarCache(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker)
    : core_(core), shared_(shared), pipes_(pipes), tracker_(tracker), line_bytes_(core.chip().scalar_cache_line) {}

// An abandoned launch leaves dirty lines.
void ScalarCache::begin_launch() {
  for (Line* line : used_lines_) line->dirty = 0;
  drop_all(Route::kFlushed);
}

void ScalarCache::load(const Access& access, Line& line, Stamp stamp) {
  if ((mask_of(access.span()) & ~line.dirty) == 0) return;
  ++line.loads;
  tracker_.check(access, line.at_fill);
  tracker_.record(access, stamp, line.at_fill.remote, 0);
}

std::atomic<ByteMask>* ScalarCache::post(const Access& access, Stamp stamp) {
  if (shared_.cores.size() == 1) return nullptr;
  Bulletin::Notice notice = {pipes_.scalar(), core_.index(), access.slot->site, core_.block()};
  for (const std::size_t lane : {kStoreLane, kLoadLane}) notice.known.local.raise(lane, stamp);
  std::atomic<ByteMask>& bytes = access.memory().bulletin.post(line_of(access.base), notice);
  bytes.store(bytes | mask_of(access.span()), std::memory_order_release);
  return &bytes;
}

void ScalarCache::drop(Line& line, Route route) {
  const Address address = std::exchange(line.address, 0);
  if (line.dirty == 0) return;
  // A core that polls for the store may go on before it is written back here, which is only the host's doing. So
  // unless a signal came between the two, the line counts from the store.
  const bool counts_from_store = route == Route::kFlushed && line.signals_at_store == signals_;
  const Stamp stamp = counts_from_store ? line.store_stamp : pipes_.tick(Pipe::kScalar);
  const auto record = [&](ByteRange bytes, Route as, const Remote& remote, std::uint64_t digest) {
    tracker_.record(
        tracker_.locate_scalar(bytes, device::Space::kGlobal, line.allocation, Use::kWrite, as, {}, line.store->site),
        stamp, remote, digest);
  };
  const bool is_alone = shared_.cores.size() == 1;
  for_each_run(address, line.dirty, [&](ByteRange bytes) {
    record(bytes, route, line.at_first_store, is_alone ? 0 : digest_of(bytes, &line.data[bytes.begin - address]));
  });
  if (!is_alone) {
    const ByteMask clean = ~line.dirty & mask_of({address, address + line_bytes_});
    for_each_run(address, clean, [&](ByteRange bytes) { record(bytes, Route::kCarried, line.at_fill.remote, 0); });
  }
  line.dirty = 0;
}

void ScalarCache::drop_all(Route route) {
  if (route == Route::kUnflushed) pipes_.close_scalar_stamp();
  for (Line* line : used_lines_) {
    drop(*line, route);
    line->listed = false;
  }
  used_lines_.clear();
  dirty_bounds_ = {};
}

void ScalarCache::flush(const std::byte* address) {
  if (address == nullptr || lines_.empty()) {
    drop_all(Route::kFlushed);
  } else if (Line& line = way_of(line_of(address_of(address))); line.address == line_of(address_of(address))) {
    drop(line, Route::kFlushed);
  }
  pipes_.close_scalar_stamp();
}

void ScalarCache::report_dirty_lines(const Access& access) {
  dirty_bounds_ = {};
  for (const Line* line : used_lines_) {
    for_each_run(line->address, line->dirty, [&](ByteRange bytes) {
      dirty_bounds_ = dirty_bounds_.joined({line->address, line->address + line_bytes_});
      if (const auto shared = find_overlap(access.pattern(), Pattern::of(bytes))) {
        Race{Hazard::kUnpublished, &access.memory(), *shared, Party::now(*access.slot), Party::now(*line->store)}
            .report(shared_.findings, doubt_between(*access.slot, *line->store, access.memory()));
      }
    });
  }
}

}  // namespace tilehost::check
