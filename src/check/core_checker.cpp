#include "tilehost/check/core_checker.hpp"

#include <fmt/core.h>

#include <utility>

#include "tilehost/check/operand_rules.hpp"
#include "tilehost/check/race/digest.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/engine/contiguity.hpp"

namespace tilehost::check {
namespace {

bool is_plain_copy(const device::Instruction& instruction, const Access& output) {
  const auto operands = instruction.operands;
  if (instruction.traits.dataflow != device::Dataflow::kMove || operands.size() != 2 ||
      output.operand != &operands[0]) {
    return false;
  }
  const engine::View& to = operands[0].view;
  const engine::View& from = operands[1].view;
  return operands[1].space == device::Space::kUnified && to.type == from.type &&
         std::equal(to.axes, to.axes + to.rank, from.axes, from.axes + from.rank,
                    [](const engine::Axis& a, const engine::Axis& b) { return a.extent == b.extent; });
}

std::uint64_t digest_of_output(const device::Instruction& instruction, const Access& output) {
  if (!is_plain_copy(instruction, output)) return digest_of(output.pattern());
  return digest_of_copy(instruction.operands[0].view, instruction.operands[1].view);
}

}  // namespace

CoreChecker::CoreChecker(const device::Core& core, Shared& shared)
    : core_(core),
      shared_(shared),
      tracker_(core, shared, pipes_),
      scalar_(core, shared, pipes_, tracker_),
      flags_(pipes_, shared.findings) {}

void CoreChecker::begin_launch() {
  pipes_.reset();
  scalar_.begin_launch();
  tracker_.begin_launch();
  flags_.reset();
  has_peers_ = core_.launch().shape.cube + core_.launch().shape.vector > 1;
  memos_in_use_ = 0;
}

void CoreChecker::on_block_begin() { tracker_.begin_block(); }

void CoreChecker::on_block_end() {
  scalar_.settle();
  scalar_.end_block();
  flags_.end_block();
  pipes_.full_barrier();
  tracker_.end_block();
}

void CoreChecker::on_queued(Pipe pipe) {
  scalar_.settle();
  pipes_.queue(pipe);
}

// Returns whether the slot has moved.
[[gnu::always_inline]] inline bool CoreChecker::settle_place(const Access& access) {
  if (access.memory().allocation != nullptr) scalar_.check_against_dirty_lines(access);
  if (std::exchange(access.slot->base, access.base) == access.base) return false;
  access.slot->valid_in = 0;
  check_placement(access, shared_.findings);
  return true;
}

[[gnu::noinline]] void CoreChecker::check_races(std::span<const Access> accesses, const Knowledge& known,
                                                ListSet unfinished) {
  // Any operand's interlock may be what orders another's.
  bool is_suspect = false;
  for (const Access& access : accesses) {
    is_suspect |= access.slot->interlock.follows == 0 || tracker_.follow_interlocks(access, known, unfinished);
  }
  if (!is_suspect) return;
  for (const Access& access : accesses) tracker_.check(access, known, unfinished);
}

inline bool CoreChecker::needs_digest(const Slot& slot) const {
  return slot.use == device::Use::kWrite && slot.memory->allocation != nullptr && !slot.sparse &&
         shared_.cores.size() > 1;
}

[[gnu::noinline]] void CoreChecker::examine(const device::Instruction& instruction,
                                            const device::Allocation* const* allocations, Site site, Memo* memo) {
  scalar_.settle();
  const device::Traits& traits = instruction.traits;
  const Knowledge& known = pipes_.enter(traits.pipe);
  const ListSet unfinished = lists_of_lanes(pipes_.unfinished_lanes(known));
  const Stamp stamp = pipes_.tick(traits.pipe);

  Access storage[device::kMaxOperands];
  Access* end = storage;
  bool has_moved = memo != nullptr;
  bool is_valid = true;
  ListSet rivals = 0;
  for (std::size_t number = 0; number < instruction.operands.size(); ++number) {
    const device::Operand& operand = instruction.operands[number];
    Slot& slot = tracker_.slots().find(traits, operand, number, Route::kPipe, site);
    if (slot.footprint.empty()) continue;
    const Access& access = *end++ = tracker_.locate(slot, operand, allocations[number]);
    has_moved |= settle_place(access);
    is_valid &= Validity::is_known_valid(access);
    rivals |= slot.rivals;
  }
  const std::span<const Access> accesses(storage, end);
  if ((rivals & unfinished) != 0 || has_peers_) check_races(accesses, known, unfinished);
  if (has_moved) check_overlaps(traits.overlap, accesses, shared_.findings);
  if (!is_valid) shared_.validity.follow(instruction, accesses);

  execute(instruction);

  tracker_.judge_overwrites();
  for (const Access& access : accesses) {
    tracker_.record(access, stamp, known.remote,
                    needs_digest(*access.slot) ? digest_of_output(instruction, access) : 0);
  }
  if (traits.interlock.is != 0) pipes_.offer_interlock(traits.pipe, stamp);
  if (memo == nullptr) return;

  *memo = {site, rivals, accesses.size(), nullptr, 0, false, {}, {}};
  std::copy(storage, end, memo->accesses.begin());
  for (Access& access : std::span(memo->accesses).first(memo->count)) {
    if (access.operand->owner != nullptr) memo->site = Site::kUnknown;
    if (access.memory().allocation == nullptr) continue;
    memo->global = &access;
    memo->global_number = access.operand - instruction.operands.data();
    memo->copies_a_run = is_plain_copy(instruction, access) && engine::is_run(access.operand->view) &&
                         engine::is_run(instruction.operands[1].view);
  }
}

[[gnu::noinline]] void CoreChecker::follow_validity(const device::Instruction& instruction, Memo& memo) {
  for (std::size_t each = 0; each < memo.count; ++each) {
    if (&memo.accesses[each] == memo.global) continue;
    memo.accesses[each].slot->base = memo.accesses[each].base;
    memo.accesses[each].slot->valid_in = memo.valid_in[each];
  }
  shared_.validity.follow(instruction, memo.all());
  for (std::size_t each = 0; each < memo.count; ++each) memo.valid_in[each] = memo.accesses[each].slot->valid_in;
}

// The same, for operands that are where they were, but for one in global memory.
void CoreChecker::examine_again(const device::Instruction& instruction, const device::Allocation* const* allocations,
                                Memo& memo) {
  scalar_.settle();
  const device::Traits& traits = instruction.traits;
  const Knowledge& known = pipes_.enter(traits.pipe);
  const ListSet unfinished = lists_of_lanes(pipes_.unfinished_lanes(known));
  const Stamp stamp = pipes_.tick(traits.pipe);

  bool is_valid = true;
  Access* const global = memo.global;
  if (global != nullptr) {
    global->base = tracker_.locate(*global->slot, *global->operand, allocations[memo.global_number]).base;
    settle_place(*global);
    is_valid = Validity::is_known_valid(*global);
  }
  for (std::size_t each = 0; each < memo.count; ++each) {
    const Access& access = memo.accesses[each];
    is_valid &= &access == global || memo.valid_in[each] == access.memory().shadow.era();
  }
  if ((memo.rivals & unfinished) != 0 || has_peers_) check_races(memo.all(), known, unfinished);
  if (!is_valid) follow_validity(instruction, memo);

  execute(instruction);

  tracker_.judge_overwrites();
  for (const Access& access : memo.all()) {
    if (&access != global) tracker_.record_on_chip(access, stamp);
  }
  if (global != nullptr) {
    const std::uint64_t digest = !needs_digest(*global->slot) ? 0
                                 : memo.copies_a_run ? digest_of(global->span(), instruction.operands[1].view.base)
                                                     : digest_of_output(instruction, *global);
    tracker_.record(*global, stamp, known.remote, digest);
  }
  if (traits.interlock.is != 0) pipes_.offer_interlock(traits.pipe, stamp);
}

void CoreChecker::on_instruction(const device::Instruction& instruction, const device::Allocation* const* allocations,
                                 Site site) {
  if (instruction.memo == nullptr || instruction.operands.size() > Memo::kOperands) {
    return examine(instruction, allocations, site, nullptr);
  }
  auto* memo = static_cast<Memo*>(*instruction.memo);
  if (memo != nullptr && memo->site == site) [[likely]] {
    return examine_again(instruction, allocations, *memo);
  }
  if (memo == nullptr) {
    if (memos_in_use_ == memos_.size()) memos_.emplace_back();
    *instruction.memo = memo = &memos_[memos_in_use_++];
  }
  examine(instruction, allocations, site, memo);
}

void CoreChecker::on_scalar(const device::ScalarAccess& access, Site site) { scalar_.access(access, site); }

// Only the cores of one block look at each other's histories before the launch ends.
void CoreChecker::on_pause() {
  if (has_peers_) scalar_.settle();
}

void CoreChecker::on_cache_flush(const std::byte* address, Site /*site*/) {
  scalar_.settle();
  scalar_.flush(address);
}

void CoreChecker::on_set_flag(device::Flag flag, Site site) {
  scalar_.settle();
  flags_.set(flag, site);
}

void CoreChecker::on_wait_flag(device::Flag flag, Site /*site*/) {
  scalar_.settle();
  flags_.wait(flag);
}

void CoreChecker::on_barrier(Pipe pipe, Site /*site*/) {
  scalar_.settle();
  pipes_.barrier(pipe);
}

void CoreChecker::on_full_barrier(Site /*site*/) {
  scalar_.settle();
  pipes_.full_barrier();
}

void CoreChecker::on_signal(Pipe pipe, const device::Channel& channel, device::SignalId id, Site site) {
  scalar_.settle();
  scalar_.note_signal();
  pipes_.enter(pipe);
  const Stamp stamp = pipes_.seal(pipe);
  Knowledge released = pipes_.known(pipe);
  released.local.raise(index_of(pipe), stamp);
  if (const auto receiver = shared_.signals.send(channel, id, released, core_.chip().signal_limit)) {
    report_overflow(channel.flag, *receiver, site);
  }
}

void CoreChecker::on_wait_signal(Pipe pipe, int /*flag*/, std::span<const device::SignalId> signals, Site /*site*/) {
  scalar_.settle();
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
