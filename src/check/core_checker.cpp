#include "tilehost/check/core_checker.hpp"

#include <fmt/core.h>

#include "tilehost/device/core.hpp"

namespace tilehost::check {

CoreChecker::CoreChecker(const device::Core& core, Shared& shared)
    : core_(core),
      shared_(shared),
      tracker_(core, shared, pipes_),
      cache_(core, shared, pipes_, tracker_),
      scalar_(core, shared, pipes_, tracker_, cache_),
      flags_(pipes_, shared.findings),
      laps_(pipes_, tracker_) {}

void CoreChecker::begin_launch() {
  pipes_.reset();
  scalar_.begin_launch();
  cache_.begin_launch();
  tracker_.begin_launch();
  flags_.reset();
  laps_.reset();
  has_peers_ = core_.launch().shape.cube + core_.launch().shape.vector > 1;
}

void CoreChecker::on_block_begin() { tracker_.begin_block(); }

void CoreChecker::on_block_end() {
  settle();
  cache_.end_block();
  flags_.end_block();
  pipes_.full_barrier();
  tracker_.end_block();
}

void CoreChecker::on_queued(Pipe pipe) {
  settle();
  pipes_.queue(pipe);
}

void CoreChecker::on_scalar(const device::ScalarAccess& access, Site site) {
  leave_laps();
  scalar_.access(access, site);
}

// Only the cores of one block look at each other's histories before the launch ends.
void CoreChecker::on_pause() { has_peers_ ? scalar_.settle() : scalar_.catch_up(); }

void CoreChecker::on_cache_flush(const std::byte* address, Site /*site*/) {
  settle();
  cache_.flush(address);
}

[[gnu::noinline]] void CoreChecker::take_set(Event event) {
  settle(event);
  flags_.set(event.flag(), event.site());
}

[[gnu::noinline]] void CoreChecker::take_wait(Event event) {
  settle(event);
  flags_.wait(event.flag());
}

[[gnu::noinline]] void CoreChecker::take_barrier(Event event) {
  settle(event);
  pipes_.barrier(event.flag().from);
}

void CoreChecker::on_set_flag(device::Flag flag, Site site) {
  if (const Event event = Event::of(Event::Kind::kSet, flag, site); !laps_.counts(event)) take_set(event);
}

void CoreChecker::on_wait_flag(device::Flag flag, Site /*site*/) {
  if (const Event event = Event::of(Event::Kind::kWait, flag); !laps_.counts(event)) take_wait(event);
}

void CoreChecker::on_barrier(Pipe pipe, Site /*site*/) {
  if (const Event event = Event::of(Event::Kind::kBarrier, {pipe, pipe, 0}); !laps_.counts(event)) take_barrier(event);
}

void CoreChecker::on_full_barrier(Site /*site*/) {
  settle();
  pipes_.full_barrier();
}

void CoreChecker::on_signal(Pipe pipe, const device::Channel& channel, device::SignalId id, Site site) {
  settle();
  cache_.note_signal();
  pipes_.enter(pipe);
  const Stamp stamp = pipes_.seal(pipe);
  Knowledge released = pipes_.known(pipe);
  released.local.raise(index_of(pipe), stamp);
  if (const auto receiver = shared_.signals.send(channel, id, released, core_.chip().signal_limit)) {
    report_overflow(channel.flag, *receiver, site);
  }
}

void CoreChecker::on_wait_signal(Pipe pipe, int /*flag*/, std::span<const device::SignalId> signals, Site /*site*/) {
  settle();
  Knowledge& known = pipes_.enter(pipe);
  const Stamp stamp = pipes_.tick(pipe);
  const std::size_t lane = pipe == Pipe::kScalar ? kLoadLane : index_of(pipe);
  known.acquire(core_.index(), shared_.signals.receive(signals.front(), core_.index(), lane, stamp));
  pipes_.learned(pipe);
}

void CoreChecker::report_overflow(int flag, int receiver, Site site) {
  if (!shared_.findings.is_new({"overflow", {nullptr, site}})) return;
  const int limit = core_.chip().signal_limit;
  device::report(
      {.kind = device::FindingKind::kFlag,
       .text = fmt::format("cross-core flag {} can be set {} times before a {} waits for it, and counts only to {}",
                           flag, limit + 1, name_of(core_.peer(receiver).kind()), limit),
       .site = site,
       .fix = "have the receiver signal back, and wait for that before running so far ahead"});
}

}  // namespace tilehost::check
