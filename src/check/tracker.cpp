#include "tilehost/check/tracker.hpp"

#include "tilehost/check/core_checker.hpp"
#include "tilehost/device/core.hpp"

namespace tilehost::check {
namespace {

// How many at the end of `run` miss `access`, given that not all do. A loop that sweeps a buffer again meets the oldest
// one, so the bisection starts there.
std::int64_t accesses_after_last_overlap(const Pattern& access, const Pattern& run) {
  std::int64_t clear = 0;
  for (std::int64_t touching = run.count, guess = run.count - 1; guess > clear; guess = (clear + touching) / 2) {
    const Pattern tail = {run.footprint, run.first + (run.count - guess) * run.step, run.step, guess};
    (find_overlap(access, tail) ? touching : clear) = guess;
  }
  return clear;
}

}  // namespace

Tracker::Tracker(const device::Core& core, Shared& shared, Pipes& pipes)
    : core_(core), shared_(shared), pipes_(pipes), slots_(core) {}

void Tracker::begin_launch() {
  histories_in_use_ = 0;
  for (const auto& memory : buffers_) {
    if (memory == nullptr) continue;
    memory->histories.clear();
    memory->shadow.reset();
  }
}

void Tracker::begin_block() { block_ = static_cast<std::uint16_t>(core_.block()); }

// A peer may already have written data for the next block, so a buffer that peers use is left as it is.
void Tracker::end_block() {
  const auto is_own = [&](const History* history) { return history->core() == core_.index(); };
  for (const auto& memory : buffers_) {
    if (memory != nullptr && std::all_of(memory->histories.begin(), memory->histories.end(), is_own))
      memory->shadow.reset();
  }
}

void Tracker::end_launch(std::vector<Memory*>& touched) {
  for (std::size_t index = 0; index < histories_in_use_; ++index) {
    Memory& memory = histories_[index].memory();
    if (memory.allocation == nullptr) continue;
    if (memory.histories.empty()) touched.push_back(&memory);
    memory.histories.push_back(&histories_[index]);
  }
}

Memory& Tracker::buffer(device::Space space) {
  auto& memory = buffers_[index_of(space)];
  if (memory == nullptr) {
    const device::Buffer& buffer = core_.chip().buffer(space);
    memory =
        std::make_unique<Memory>(buffer.name, ByteRange{0, buffer.bytes}.moved(address_of(core_.address(space, 0))));
  }
  return *memory;
}

void Tracker::bind(Slot& slot, const device::Operand& operand, const device::Allocation* allocation,
                   const void* target) {
  Memory* on_chip = nullptr;
  if (allocation == nullptr) {
    on_chip =
        &(operand.owner == nullptr ? *this : shared_.cores[operand.owner->index()]->tracker()).buffer(operand.space);
  }
  const auto end = histories_.begin() + static_cast<std::ptrdiff_t>(histories_in_use_);
  const auto found = std::find_if(histories_.begin(), end, [&](const History& history) {
    return allocation == nullptr ? &history.memory() == on_chip : history.memory().allocation == allocation;
  });
  if (found != end) {
    slot.history = &*found;
  } else {
    slot.history = histories_in_use_++ == histories_.size() ? &histories_.emplace_back() : &*end;
    slot.history->reset(allocation == nullptr ? *on_chip : shared_.memory_of(*allocation), core_.index());
    if (allocation == nullptr) on_chip->histories.push_back(slot.history);
  }
  slot.memory = &slot.history->memory();
  slot.target = target;
  slot.launch = shared_.launch;
  slot.scratch_tag = kUnwritten;
  slot.base = Slot::kNowhere;
  slot.outcomes.clear();
}

Access Tracker::locate_scalar(ByteRange bytes, device::Space space, const device::Allocation* allocation,
                              device::Use use, Route route, device::Interlock interlock, device::Site site) {
  const device::Traits traits = {kScalarCode, device::Pipe::kScalar, device::Dataflow::kLanewise, device::Overlap::kAny,
                                 interlock};
  device::Operand operand;
  operand.view.base = const_cast<std::byte*>(pointer_to(bytes.begin));
  operand.view.append({bytes.size(), 1});
  operand.space = space;
  operand.use = use;
  operand.alignment = 1;
  const std::size_t number = route <= Route::kCached ? 0 : route == Route::kCarried ? 1 : 2;
  const Access access = locate(slots_.find(traits, operand, number, route, site), operand, allocation);
  return {access.slot, access.base, nullptr};
}

void Tracker::follow_interlock(const Access& access, const Run& run, Stamp seen) {
  const Pattern rest = run.pattern_after(seen);
  if (!find_overlap(access.pattern(), rest)) return;
  const Stamp stamp = run.stamp - accesses_after_last_overlap(access.pattern(), rest) * run.stamp_step;
  pipes_.follow_interlock(access.slot->pipe, run.source->lane, stamp);
}

// The cores of a block share a thread, and their events come in an order that their signals allow.
void Tracker::check_against_peers(const Access& access, const Knowledge& known) {
  for (const History* history : access.memory().histories) {
    if (history == access.slot->history) continue;
    history->for_each_unfinished(access.slot->writes() ? kAllLists : kWriteLists,
                                 clock_of(known.remote.get(), history->core()), access.span(),
                                 [&](const Run& run, Stamp seen) { examine(access, run, seen); });
  }
}

ByteRange Tracker::quiet_range(const Access& access, const Knowledge& known) const {
  const Slot& slot = *access.slot;
  ByteRange quiet = slot.history->gap_in_unfinished(slot.rivals, known.local, slot.memory->bytes, access.base);
  for (const History* history : slot.memory->histories) {
    if (history == slot.history) continue;
    quiet = history->gap_in_unfinished(slot.writes() ? kAllLists : kWriteLists,
                                       clock_of(known.remote.get(), history->core()), quiet, access.base);
  }
  return quiet;
}

void Tracker::examine(const Access& access, const Run& run, Stamp seen) {
  const Slot& slot = *access.slot;
  const Source& earlier = *run.source;
  const Pattern unfinished = run.pattern_after(seen);
  if (!conflict(slot, earlier)) return;
  const auto bytes = find_overlap(access.pattern(), unfinished);
  if (!bytes) return;
  ++overlaps_;

  Race race = {earlier.core == &core_ ? Hazard::kPipes : Hazard::kCores, slot.memory, *bytes, Party::now(slot),
               Party::of(run)};
  if (race.hazard == Hazard::kPipes) {
    if (earlier.pipe == slot.pipe && (core_.chip().ordered_pipes & bit_of(slot.pipe)) != 0) {
      return race.report(shared_.findings, Doubt::kOrderedPipe);
    }
    if (slot.route == Route::kCached && run.stamp <= pipes_.scalar().local[earlier.lane]) race.hazard = Hazard::kStale;
    if (slot.route == Route::kPipe && earlier.pipe != slot.pipe && pipes_.was_overtaken_by(earlier.lane, run.stamp)) {
      std::swap(race.subject, race.other);
    }
  }
  if (!may_agree(slot, earlier)) return race.report(shared_.findings, doubt_between(slot, earlier, *slot.memory));
  if (race.is_known_error(shared_.findings)) return;
  device::Core::current().make_late_copies();
  Overwrite& overwrite = overwrites_.emplace_back(Overwrite{race, unfinished, access.pattern(), {}});
  slot.footprint.for_each_row(access.base, [&](ByteRange row) {
    overwrite.before.insert(overwrite.before.end(), pointer_to(row.begin), pointer_to(row.end));
  });
}

void Tracker::report_overwrites() {
  device::Core::current().make_late_copies();
  for (const Overwrite& overwrite : overwrites_) {
    const std::byte* before = overwrite.before.data();
    const bool agrees = overwrite.later.footprint->all_rows(overwrite.later.first, [&](ByteRange row) {
      for (Address at = row.begin; at < row.end; ++at) {
        const Address first = at;
        while (at < row.end && *pointer_to(at) != before[at - row.begin]) ++at;
        if (at != first && find_overlap(Pattern::of({first, at}), overwrite.earlier)) return false;
      }
      before += row.size();
      return true;
    });
    overwrite.race.report(shared_.findings, agrees ? Doubt::kSameValues : Doubt::kNone);
  }
  overwrites_.clear();
}

}  // namespace tilehost::check
