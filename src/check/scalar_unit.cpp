#include "tilehost/check/scalar_unit.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "tilehost/check/operand_rules.hpp"
#include "tilehost/check/race/digest.hpp"
#include "tilehost/device/core.hpp"

namespace tilehost::check {
namespace {

using device::Pipe;
using device::Use;

constexpr char kName[] = "scalar code";
constexpr int kLineCountBits = 8;
// More loads than it takes to read a line byte by byte.
constexpr std::uint32_t kSpinningLoads = 100;

// Calls `visit(ByteRange)` for each run of set bits.
template <typename Visit>
void for_each_run(Address line, std::uint64_t mask, const Visit& visit) {
  while (mask != 0) {
    const int first = std::countr_zero(mask);
    visit(ByteRange{first, first + std::countr_one(mask >> first)}.moved(line));
    mask &= mask + (mask & -mask);
  }
}

}  // namespace

ScalarUnit::ScalarUnit(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker)
    : core_(core), shared_(shared), pipes_(pipes), tracker_(tracker), line_bytes_(core.chip().scalar_cache_line) {}

Access ScalarUnit::locate(ByteRange bytes, device::Space space, const device::Allocation* allocation, Use use,
                          Route route, device::Interlock interlock, device::Site site) {
  const device::Traits traits = {kName, Pipe::kScalar, device::Dataflow::kLanewise, device::Overlap::kAny, interlock};
  device::Operand operand;
  operand.view.base = const_cast<std::byte*>(pointer_to(bytes.begin));
  operand.view.append({bytes.size(), 1});
  operand.space = space;
  operand.use = use;
  operand.alignment = 1;
  const std::size_t number = route <= Route::kCached ? 0 : route == Route::kCarried ? 1 : 2;
  const Access access =
      tracker_.locate(tracker_.slots().find(traits, operand, number, route, site), operand, allocation);
  return {access.slot, access.base, nullptr};
}

void ScalarUnit::access(const device::ScalarAccess& access, device::Site site) {
  const ByteRange bytes = {address_of(access.address), address_of(access.address + access.bytes)};
  if (access.allocation == nullptr) return access_within_line(access, bytes, site);
  for (Address line = line_of(bytes.begin); line < bytes.end; line += line_bytes_) {
    settle();
    access_within_line(access, bytes.clipped({line, line + line_bytes_}), site);
  }
}

void ScalarUnit::access_within_line(const device::ScalarAccess& scalar, ByteRange bytes, device::Site site) {
  const bool cached = scalar.allocation != nullptr && scalar.cached && scalar.use != Use::kAtomic;
  const Access access = locate(bytes, scalar.space, scalar.allocation, scalar.use,
                               cached ? Route::kCached : Route::kDirect, scalar.interlock, site);
  check_placement(access, shared_.findings);
  if (scalar.interlock.follows != 0) tracker_.follow_interlocks(access, pipes_.scalar());
  Line* line = cached ? &fill(access) : nullptr;
  const Stamp stamp = pipes_.tick(Pipe::kScalar);
  shared_.validity.follow_scalar(access);
  if (line != nullptr) {
    scalar.use == Use::kRead ? load(access, *line, stamp) : store(access, *line, stamp);
  } else {
    tracker_.check(access, pipes_.scalar());
    if (scalar.allocation != nullptr && scalar.use != Use::kRead) {
      post(access, nullptr, stamp);
      pipes_.close_scalar_stamp();
    }
  }
  if (scalar.interlock.is != 0) pipes_.offer_interlock(Pipe::kScalar, stamp);
  last_ = {access, stamp, line};
}

void ScalarUnit::load(const Access& access, Line& line, Stamp stamp) {
  if ((mask_of(access.span()) & ~line.dirty) == 0) return;
  ++line.loads;
  tracker_.check(access, line.at_fill);
  tracker_.record(access, stamp, line.at_fill.remote, 0);
}

void ScalarUnit::store(const Access& access, Line& line, Stamp stamp) {
  tracker_.check(access, pipes_.scalar());
  if (line.dirty == 0) {
    line.at_first_store = pipes_.scalar().remote;
    dirty_bounds_ = dirty_bounds_.joined({line.address, line.address + line_bytes_});
  }
  line.dirty |= mask_of(access.span());
  line.store = access.slot;
  line.store_stamp = stamp;
  line.signals_at_store = signals_;
  post(access, &line, stamp);
}

void ScalarUnit::post(const Access& access, Line* line, Stamp stamp) {
  if (shared_.cores.size() == 1) return;
  std::atomic<ByteMask>* bytes =
      line != nullptr && line->posted_version == pipes_.version() ? line->posted_bytes : nullptr;
  if (bytes == nullptr) {
    Bulletin::Notice notice = {core_.index(), pipes_.scalar(), access.slot->site, core_.block()};
    for (const std::size_t lane : {kStoreLane, kLoadLane}) notice.known.local.raise(lane, stamp);
    bytes = &access.memory().bulletin.post(line_of(access.base), std::move(notice));
  }
  bytes->store(*bytes | mask_of(access.span()), std::memory_order_release);
  if (line == nullptr) return;
  line->posted_version = pipes_.version();
  line->posted_bytes = bytes;
}

void ScalarUnit::acquire(const Access& access, Line* line) {
  const auto notices = access.memory().bulletin.find(line_of(access.base), mask_of(access.span()), core_.index());
  CoreClocks released;
  for (const Bulletin::Notice& notice : notices) {
    const auto knows = [&](const Knowledge& known) {
      return clock_of(known.remote.get(), notice.core)[kLoadLane] >= notice.known.local[kLoadLane];
    };
    const bool is_known = knows(pipes_.scalar());
    if (!is_known) {
      const CoreClock own[] = {{notice.core, notice.known.local}};
      absorb(released, own);
      if (notice.known.remote != nullptr) absorb(released, *notice.known.remote);
    }
    // The value may only be right because the host's memory is coherent.
    if (line == nullptr || knows(line->at_fill) || (!is_known && line->loads < kSpinningLoads)) continue;
    const device::Core& writer = core_.peer(notice.core);
    const Party other = {kName, notice.site, Use::kWrite, &writer, Pipe::kScalar, notice.block, notice.block};
    Race{Hazard::kStale, &access.memory(), access.span(), Party::now(*access.slot), other}.report(shared_.findings);
  }
  if (released.empty()) return;
  pipes_.scalar().acquire(core_.index(), std::make_shared<CoreClocks>(std::move(released)));
  pipes_.learned(Pipe::kScalar);
  if (line == nullptr) return;
  line->at_fill.assign(pipes_.scalar());
  line->loads = 0;
}

void ScalarUnit::settle_last() {
  const auto [access, stamp, line] = std::exchange(last_, {});
  const Slot& slot = *access.slot;
  const ByteRange bytes = access.span();
  const bool is_global = access.memory().allocation != nullptr;
  tracker_.judge_overwrites();
  if (is_global && slot.is_input && !access.memory().bulletin.empty()) acquire(access, line);
  if (line == nullptr) {
    const bool needs_digest = is_global && slot.use == Use::kWrite && shared_.cores.size() > 1;
    tracker_.record(access, stamp, pipes_.scalar().remote, needs_digest ? digest_of(access.pattern()) : 0);
  } else if (slot.writes()) {
    std::memcpy(&line->data[bytes.begin - line->address], pointer_to(bytes.begin), bytes.size());
  }
}

ScalarUnit::Line& ScalarUnit::way_of(Address line) {
  if (lines_.empty()) lines_.resize(std::size_t{1} << kLineCountBits);
  return lines_[mix(0, line / line_bytes_) >> (64 - kLineCountBits)];
}

ScalarUnit::Line& ScalarUnit::fill(const Access& access) {
  const Address address = line_of(access.base);
  Line& line = way_of(address);
  if (line.address == address && line.allocation == access.memory().allocation) return line;
  drop(line, Route::kFlushed);
  if (!std::exchange(line.listed, true)) used_lines_.push_back(&line);
  line.address = address;
  line.allocation = access.memory().allocation;
  line.at_fill.assign(pipes_.scalar());
  line.loads = 0;
  line.posted_version = 0;
  return line;
}

void ScalarUnit::drop(Line& line, Route route) {
  const Address address = std::exchange(line.address, 0);
  if (line.dirty == 0) return;
  // A core that polls for the store may go on before it is written back here, which is only the host's doing. So
  // unless a signal came between the two, the line counts from the store.
  const bool counts_from_store = route == Route::kFlushed && line.signals_at_store == signals_;
  const Stamp stamp = counts_from_store ? line.store_stamp : pipes_.tick(Pipe::kScalar);
  const auto record = [&](ByteRange bytes, Route as, const Remote& remote, std::uint64_t digest) {
    tracker_.record(locate(bytes, device::Space::kGlobal, line.allocation, Use::kWrite, as, {}, line.store->site),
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

void ScalarUnit::drop_all(Route route) {
  if (route == Route::kUnflushed) pipes_.close_scalar_stamp();
  for (Line* line : used_lines_) {
    drop(*line, route);
    line->listed = false;
  }
  used_lines_.clear();
  dirty_bounds_ = {};
}

void ScalarUnit::flush(const std::byte* address) {
  if (address == nullptr) {
    drop_all(Route::kFlushed);
  } else if (Line& line = way_of(line_of(address_of(address))); line.address == line_of(address_of(address))) {
    drop(line, Route::kFlushed);
  }
  pipes_.close_scalar_stamp();
}

void ScalarUnit::report_dirty_lines(const Access& access) {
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
