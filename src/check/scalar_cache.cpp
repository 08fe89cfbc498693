#include "tilehost/check/scalar_cache.hpp"

#include "tilehost/device/core.hpp"

namespace tilehost::check {

using device::Pipe;

ScalarCache::ScalarCache(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker)
    : core_(core),
      shared_(shared),
      pipes_(pipes),
      tracker_(tracker),
      line_bytes_(core.chip().scalar_cache_line),
      write_backs_(shared, tracker, line_bytes_) {}

// An abandoned launch leaves dirty lines.
void ScalarCache::begin_launch() {
  for (Line* line : used_lines_) line->dirty = 0;
  drop_all(Route::kFlushed);
  write_backs_.forget_evicted();
}

void ScalarCache::end_block() {
  write_backs_.record_evicted();
  drop_all(Route::kUnflushed);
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

void ScalarCache::evict(Line& line) {
  if (!counts_from_store(line)) return drop(line, Route::kFlushed);
  write_backs_.evict(line);
  line.dirty = 0;
}

// A core that polls for the store may go on before it is written back here, which is only the host's doing. So unless a
// signal came between the two, the line counts from the store.
void ScalarCache::drop(Line& line, Route route) {
  if (line.dirty != 0) {
    const bool is_early = route == Route::kFlushed && counts_from_store(line);
    write_backs_.record(line, route, is_early ? line.store_stamp : pipes_.tick(Pipe::kScalar));
  }
  line.address = 0;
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
  ++epoch_;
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
