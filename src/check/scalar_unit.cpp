#include "tilehost/check/scalar_unit.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "tilehost/check/operand_rules.hpp"
#include "tilehost/check/race/digest.hpp"
#include "tilehost/device/core.hpp"

namespace tilehost::check {
namespace {

using device::Pipe;
using device::Use;

// More loads than it takes to read a line byte by byte.
constexpr std::uint32_t kSpinningLoads = 100;

// A streak costs more than it saves unless its accesses are many.
constexpr int kAccessesBeforeStreak = 16;
constexpr int kAccessesAfterRefusal = 128;
constexpr std::uint32_t kWidestInStreak = 16;

}  // namespace

ScalarUnit::ScalarUnit(const device::Core& core, Shared& shared, Pipes& pipes, Tracker& tracker, ScalarCache& cache)
    : core_(core), shared_(shared), pipes_(pipes), tracker_(tracker), cache_(cache) {}

// An abandoned launch leaves anything.
void ScalarUnit::begin_launch() {
  core_index_ = core_.index();
  last_ = {};
  is_streaking_ = streaks_fill_ = false;
  if (journal_ != nullptr) journal_->take();
  end_row();
}

void ScalarUnit::access(const device::ScalarAccess& access, device::Site site) {
  record_streaks();
  const ByteRange bytes = {address_of(access.address), address_of(access.address + access.bytes)};
  if (access.allocation == nullptr) {
    access_within_line(access, bytes, site);
  } else {
    for (Address line = cache_.line_of(bytes.begin); line < bytes.end; line += cache_.line_bytes()) {
      settle_last();
      access_within_line(access, bytes.clipped({line, line + cache_.line_bytes()}), site);
    }
  }
  // A slot is bound to one memory at a time.
  for (Streak& streak : live_streaks()) {
    if (streak.slot().memory != &streak.memory()) streak.shut();
  }
  if (accesses_in_a_row_ == INT32_MAX - kAccessesAfterRefusal) {
    accesses_in_a_row_ = next_streak_at_ = kAccessesBeforeStreak;
  }
  if (++accesses_in_a_row_ > next_streak_at_ && access.key != 0) begin_streak(access);
}

device::ScalarJournal& ScalarUnit::journal() {
  if (journal_ == nullptr) {
    journal_ = std::make_unique<device::ScalarJournal>();
    streaks_.resize(device::ScalarJournal::kMostPermits);
  }
  return *journal_;
}

void ScalarUnit::begin_streak(const device::ScalarAccess& scalar) {
  const Access& access = last_.access;
  const bool is_cached = last_.line != nullptr;
  const bool is_load = scalar.use == Use::kRead;
  // It may be polling, which the core notices sooner without the journal.
  if (is_cached && is_load && access.memory().bulletin.may_concern(access.base, core_index_)) return;
  ByteRange quiet;
  if (std::has_single_bit(scalar.bytes) && scalar.bytes <= kWidestInStreak && access.span().size() == scalar.bytes &&
      (scalar.allocation == nullptr ? scalar.use != Use::kAtomic : is_cached) && streak_count_ < streaks_.size()) {
    // A line may have come in at any time.
    quiet = tracker_.quiet_range(access, is_cached && is_load ? Knowledge() : pipes_.scalar());
  }
  if (quiet.size() <= 0) {
    next_streak_at_ = accesses_in_a_row_ + kAccessesAfterRefusal;
    return;
  }
  Streak::Permit& permit = journal_->find(scalar.key);
  Streak& streak = permit.key == 0 ? streaks_[streak_count_++] : *static_cast<Streak*>(permit.holder);
  permit.key = scalar.key;
  // Another core could see a store to global memory at once, so what it releases is posted first.
  permit.due = journal_->entries.data() + (is_cached && !is_load ? 0 : journal_->entries.size());
  streak.begin(permit, access, quiet);
}

// Loads are over before anything could wait for them, so those of a long row keep to one time.
[[gnu::always_inline]] inline Stamp ScalarUnit::time_of_load() {
  if (load_stamp_ != 0) [[likely]]
    return load_stamp_;
  const Stamp stamp = pipes_.tick(Pipe::kScalar);
  if (accesses_in_a_row_ >= kAccessesBeforeStreak) load_stamp_ = stamp;
  return stamp;
}

[[gnu::always_inline]] inline void ScalarUnit::load_again(Streak& streak, Address address, bool has_happened) {
  const Stamp stamp = time_of_load();
  Memory& memory = streak.memory();
  if (!memory.shadow.is_cell_valid(address)) [[unlikely]] {
    validate_filled();
    shared_.validity.follow_scalar({&streak.slot(), address, nullptr});
  }
  if (memory.allocation == nullptr) return streak.mark(address);
  Line& line = cache_.fill(address, memory.allocation);
  if (line.at_fill.remote != pipes_.scalar().remote) [[unlikely]] {
    cache_.load({&streak.slot(), address, nullptr}, line, stamp);
  } else if (line.dirty == 0 || (cache_.mask_of({address, address + streak.bytes()}) & ~line.dirty) != 0) [[likely]] {
    ++line.loads;
    streak.mark(address);
  }
  if (has_happened && !memory.bulletin.may_concern(address, core_index_)) [[likely]]
    return;
  last_ = {{&streak.slot(), address, nullptr}, stamp, &line};
  if (has_happened) acquire_in_streak();
}

[[gnu::always_inline]] inline void ScalarUnit::store_again(Streak& streak, Address address) {
  const Access access = {&streak.slot(), address, nullptr};
  Memory& memory = streak.memory();
  if (memory.shadow.is_cell_unwritten(address)) {
    streak.note_first_store(address);
    streaks_fill_ = true;
  } else {
    // It may tell another core that the earlier ones are done.
    if (streaks_fill_ && memory.allocation != nullptr) validate_filled();
    if (!memory.shadow.is_cell_valid(address)) shared_.validity.follow_scalar(access);
  }
  const Stamp stamp = pipes_.tick(Pipe::kScalar);
  if (memory.allocation != nullptr) {
    Line& line = cache_.fill(address, memory.allocation);
    cache_.store(access, line, stamp);
    last_ = {access, stamp, &line};
  } else {
    store_stamp_ = stamp;
    streak.mark(address);
  }
  if (access.slot->interlock.is != 0) pipes_.offer_open_interlock(stamp);
}

// What `settle_last` would do, short of ending the marks.
[[gnu::always_inline]] inline void ScalarUnit::finish_last_again() {
  const Access& last = last_.access;
  if (!last.slot->is_input) {
    ScalarCache::keep_stored(last, *last_.line);
  } else if (last.memory().bulletin.may_concern(last.base, core_index_)) [[unlikely]] {
    return acquire_in_streak();
  }
  last_.line = nullptr;
}

void ScalarUnit::read_journal() {
  const auto entries = journal_->take();
  if (!std::exchange(is_streaking_, true)) [[unlikely]] {
    settle_last();
  } else if (last_.line != nullptr) {
    finish_last_again();
  }
  for (const auto& entry : entries) {
    Streak& streak = *static_cast<Streak*>(entry.holder);
    const auto address = static_cast<Address>(entry.address);
    streak.slot().is_input ? load_again(streak, address, &entry != &entries.back()) : store_again(streak, address);
  }
}

[[gnu::noinline]] void ScalarUnit::acquire_in_streak() {
  for (Streak& streak : live_streaks()) {
    if (&streak.slot() == last_.access.slot) streak.shut();
  }
  record_streaks();
  is_streaking_ = true;
}

[[gnu::noinline]] void ScalarUnit::validate_filled() {
  if (!std::exchange(streaks_fill_, false)) return;
  for (Streak& streak : live_streaks()) streak.validate_filled();
}

void ScalarUnit::catch_up() {
  if (streak_count_ == 0) return;
  if (!journal_->is_empty()) read_journal();
  validate_filled();
}

// The marks go in before the last load can add to what the core knows.
void ScalarUnit::record_streaks() {
  catch_up();
  if (std::exchange(is_streaking_, false)) {
    for (Streak& streak : live_streaks()) {
      streak.record_marks(tracker_, streak.slot().is_input ? load_stamp_ : store_stamp_, pipes_.scalar().remote);
    }
    if (last_.line == nullptr) last_ = {};
  }
  settle_last();
}

void ScalarUnit::end_row() {
  record_streaks();
  for (Streak& streak : live_streaks()) streak.end();
  streak_count_ = 0;
  load_stamp_ = 0;
  ++row_;
  accesses_in_a_row_ = 0;
  next_streak_at_ = kAccessesBeforeStreak;
}

void ScalarUnit::access_within_line(const device::ScalarAccess& scalar, ByteRange bytes, device::Site site) {
  const bool cached = scalar.allocation != nullptr && scalar.cached && scalar.use != Use::kAtomic;
  const Access access = tracker_.locate_scalar(bytes, scalar.space, scalar.allocation, scalar.use,
                                               cached ? Route::kCached : Route::kDirect, scalar.interlock, site);
  check_placement(access, shared_.findings);
  if (scalar.interlock.follows != 0) tracker_.follow_interlocks(access, pipes_.scalar());
  if (cached) cache_.make_lines();
  take(access, cached ? &cache_.fill(access.base, scalar.allocation) : nullptr);
}

void ScalarUnit::take(const Access& access, Line* line) {
  Slot& slot = *access.slot;
  // A compiler puts an interlock's flag after a loop, so the stores of a long one share a time. The next has its own.
  if (slot.writes() && std::exchange(slot.row, row_) != row_) pipes_.close_offered_stamp();
  const Stamp stamp = slot.use == Use::kRead ? time_of_load() : pipes_.tick(Pipe::kScalar);
  shared_.validity.follow_scalar(access);
  if (line != nullptr && slot.use == Use::kRead) {
    cache_.load(access, *line, stamp);
  } else {
    tracker_.check(access, pipes_.scalar());
    if (line != nullptr) {
      cache_.store(access, *line, stamp);
    } else if (access.memory().allocation != nullptr && slot.use != Use::kRead) {
      cache_.post(access, stamp);
      cache_.note_store_past_cache();
      pipes_.close_scalar_stamp();
      load_stamp_ = 0;
    }
  }
  if (slot.interlock.is != 0 && (slot.use != Use::kRead || load_stamp_ == 0)) {
    if (accesses_in_a_row_ < kAccessesBeforeStreak) pipes_.close_scalar_stamp();
    pipes_.offer_open_interlock(stamp);
  }
  last_ = {access, stamp, line};
}

void ScalarUnit::acquire(const Access& access, Line* line) {
  const auto notices =
      access.memory().bulletin.find(cache_.line_of(access.base), cache_.mask_of(access.span()), core_.index());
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
    const Party other = {kScalarCode, notice.site, Use::kWrite, &writer, Pipe::kScalar, notice.block, notice.block};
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
  if (last_.access.slot == nullptr) return;
  const auto [access, stamp, line] = std::exchange(last_, {});
  const Slot& slot = *access.slot;
  const bool is_global = access.memory().allocation != nullptr;
  tracker_.judge_overwrites();
  if (is_global && slot.is_input && access.memory().bulletin.may_concern(access.base, core_index_))
    acquire(access, line);
  if (line == nullptr) {
    const bool needs_digest = is_global && slot.use == Use::kWrite && shared_.cores.size() > 1;
    tracker_.record(access, stamp, pipes_.scalar().remote, needs_digest ? digest_of(access.pattern()) : 0);
  } else if (slot.writes()) {
    ScalarCache::keep_stored(access, *line);
  }
}

}  // namespace tilehost::check
