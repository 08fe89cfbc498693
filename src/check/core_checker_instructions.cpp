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

}  // namespace tilehost::check
