// The checks around one instruction: its places, races and validity before it runs, and its record after.
#include <utility>

#include "tilehost/check/core_checker.hpp"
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

// Returns whether the slot has moved.
[[gnu::always_inline]] inline bool CoreChecker::settle_place(const Access& access) {
  if (access.memory().allocation != nullptr) cache_.check_against_dirty_lines(access);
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
  settle();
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

  *memo = {site, traits.pipe, traits.interlock.is != 0, false, rivals, accesses.size(), nullptr, 0, {}, {}, {}};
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

// Returns whether every operand is known to be valid.
[[gnu::always_inline]] inline bool CoreChecker::locate_again(Memo& memo, const device::Allocation* const* allocations) {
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
  return is_valid;
}

[[gnu::always_inline]] inline CoreChecker::Turn CoreChecker::check_again(const Memo& memo) {
  const Knowledge& known = pipes_.enter(memo.pipe);
  const ListSet unfinished = lists_of_lanes(pipes_.unfinished_lanes(known));
  const Stamp stamp = pipes_.tick(memo.pipe);
  if ((memo.rivals & unfinished) != 0 || has_peers_) check_races(memo.all(), known, unfinished);
  return {stamp, known.remote};
}

[[gnu::always_inline]] inline std::uint64_t CoreChecker::digest_again(const device::Instruction& instruction,
                                                                      const Memo& memo) const {
  if (memo.global == nullptr || !needs_digest(*memo.global->slot)) return 0;
  return memo.copies_a_run ? digest_of(memo.global->span(), instruction.operands[1].view.base)
                           : digest_of_output(instruction, *memo.global);
}

[[gnu::always_inline]] inline void CoreChecker::record_again(const Memo& memo, Turn turn, std::uint64_t digest) {
  for (const Access& access : memo.all()) {
    if (&access != memo.global) tracker_.record_on_chip(access, turn.stamp);
  }
  if (memo.global != nullptr) tracker_.record(*memo.global, turn.stamp, turn.remote, digest);
  if (memo.is_interlocked) pipes_.offer_interlock(memo.pipe, turn.stamp);
}

// The same as `examine`, for operands that are where they were, but for one in global memory.
[[gnu::noinline]] void CoreChecker::examine_again(const device::Instruction& instruction,
                                                  const device::Allocation* const* allocations, Memo& memo) {
  if (memo.global != nullptr && !has_peers_ && !laps_.is_counting()) {
    const Address base = address_of(memo.global->operand->view.base);
    laps_.look_for_lap(memo, base, tracker_.overlaps() + flags_.early_sets());
    if (laps_.counts(memo, base)) return follow_counted(instruction, allocations, memo);
  }
  settle(Event::of(memo));
  const bool is_valid = locate_again(memo, allocations);
  const Turn turn = check_again(memo);
  if (!is_valid) follow_validity(instruction, memo);
  execute(instruction);
  tracker_.judge_overwrites();
  record_again(memo, turn, digest_again(instruction, memo));
}

// All but the races.
void CoreChecker::follow_counted(const device::Instruction& instruction, const device::Allocation* const* allocations,
                                 Memo& memo) {
  if (!locate_again(memo, allocations)) follow_validity(instruction, memo);
  execute(instruction);
  if (memo.global != nullptr) laps_.add_digest(digest_again(instruction, memo));
}

[[gnu::noinline]] void CoreChecker::catch_up() {
  laps_.catch_up([this](Event event, const Laps::Counted& counted, std::uint64_t digest) {
    if (event.kind() == Event::Kind::kSet) return take_set(event);
    if (event.kind() == Event::Kind::kWait) return take_wait(event);
    if (event.kind() == Event::Kind::kBarrier) return take_barrier(event);
    const Memo& memo = event.memo();
    const Turn turn = check_again(memo);
    if (counted.count != 0) {
      const Access first = {memo.global->slot, memo.global->base - counted.count * counted.step, nullptr};
      tracker_.record_series(first, counted.step, counted.count, turn.stamp, turn.remote, counted.digest);
    }
    record_again(memo, turn, digest);
  });
  laps_.note({});
}

void CoreChecker::on_instruction(const device::Instruction& instruction, const device::Allocation* const* allocations,
                                 Site site) {
  if (instruction.memo == nullptr || instruction.operands.size() > Memo::kOperands) {
    return examine(instruction, allocations, site, nullptr);
  }
  auto* memo = static_cast<Memo*>(*instruction.memo);
  if (memo != nullptr && memo->site == site) [[likely]] {
    const bool is_counted = memo->global == nullptr ? laps_.counts(Event::of(*memo))
                                                    : laps_.counts(*memo, address_of(memo->global->operand->view.base));
    return is_counted ? follow_counted(instruction, allocations, *memo)
                      : examine_again(instruction, allocations, *memo);
  }
  if (memo == nullptr) *instruction.memo = memo = &memos_[instruction.memo];
  examine(instruction, allocations, site, memo);
}

}  // namespace tilehost::check
