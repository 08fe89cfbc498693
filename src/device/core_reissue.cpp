// The path of an instruction that the cache holds. On a small tile it takes as long as the work, so the common case
// calls nothing and saves no registers.
#include <algorithm>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/watchpoint.hpp"

namespace tilehost::device {

CachedInstruction* Core::find_or_record(std::span<const std::uint64_t> key, const void* anchor) {
  spoil_recording();
  bool is_new = false;
  CachedInstruction* cached = recording_ == nullptr ? cache_.find(key, is_new) : nullptr;
  if (!is_new) return cached != nullptr && cached->is_usable ? cached : nullptr;
  recording_ = cached;
  cached->global_anchor = static_cast<const std::byte*>(anchor);
  return nullptr;
}

void Core::finish_recording() {
  recording_->is_usable &= !recording_->is_spoiled;
  recording_ = nullptr;
}

[[gnu::always_inline]] inline bool Core::is_ordinary() const {
  return stalled_ == 0 && !abandoning.load(std::memory_order_relaxed) &&
         !watchpoints_in_use.load(std::memory_order_relaxed);
}

// As if it had never been cached.
[[gnu::noinline]] void Core::issue_afresh(const CachedInstruction& cached, std::ptrdiff_t shift) {
  decltype(cached.operands) operands;
  Instruction instruction = cached.instruction;
  std::copy_n(cached.operands, instruction.operands.size(), operands);
  if (cached.global != CachedInstruction::kNone) operands[cached.global].view.base += shift;
  instruction.operands = {operands, instruction.operands.size()};
  instruction.memo = nullptr;
  if (cached.barrier_before) barrier(instruction.traits.pipe);
  issue(instruction);
  if (cached.barrier_after) barrier(instruction.traits.pipe);
}

[[gnu::noinline]] void Core::replay_fully(const CachedInstruction& cached) {
  prefetcher_.advance();
  if (observer_ == nullptr) return perform(cached.instruction, cached.places, Site::kUnknown);
  if (cached.barrier_before) barrier(cached.instruction.traits.pipe);
  perform(cached.instruction, cached.places, current_site());
  if (cached.barrier_after) barrier(cached.instruction.traits.pipe);
}

[[gnu::always_inline]] inline void Core::replay(const CachedInstruction& cached) {
  end_scalar_row();
  if (observer_ != nullptr || !prefetcher_.advance_idly()) return replay_fully(cached);
  if (late_copies_.concern(cached.instruction)) return late_copies_.execute(cached.instruction, cached.places);
  cached.instruction.execute(cached.body, cached.operands);
}

void Core::reissue(CachedInstruction& cached) {
  cache_.follow(cached);
  is_ordinary() ? replay(cached) : issue_afresh(cached, 0);
}

// The global operand has moved, perhaps to another allocation or out of bounds.
[[gnu::noinline]] void Core::reissue_elsewhere(CachedInstruction& cached, std::ptrdiff_t shift) {
  const auto [first, end] = cached.places.bounds[cached.global];
  const Allocation* allocation = allocation_at(first + shift);
  if (allocation == nullptr || !allocation->holds(first + shift, end + shift)) return issue_afresh(cached, shift);
  cached.places.allocations[cached.global] = allocation;
  cached.move_global_operand(shift);
  announce_and_replay(cached);
}

[[gnu::noinline]] void Core::announce_and_replay(CachedInstruction& cached) {
  const Operand& operand = cached.operands[cached.global];
  const Allocation& allocation = *cached.places.allocations[cached.global];
  if (writes(operand.use)) {
    late_copies_.claim(allocation);
  } else {
    cached.walk = prefetcher_.learn_load(allocation, operand.view.base, cached.rows);
  }
  replay(cached);
}

void Core::reissue(CachedInstruction& cached, const void* anchor) {
  if (cached.global == CachedInstruction::kNone) return reissue(cached);
  cache_.follow(cached);
  const std::ptrdiff_t shift = static_cast<const std::byte*>(anchor) - cached.global_anchor;
  if (!is_ordinary()) return issue_afresh(cached, shift);
  const Bounds& bounds = cached.places.bounds[cached.global];
  const Allocation& allocation = *cached.places.allocations[cached.global];
  if (!allocation.holds(bounds.first + shift, bounds.end + shift)) return reissue_elsewhere(cached, shift);
  const Operand& operand = cached.move_global_operand(shift);
  const bool is_routine =
      writes(operand.use) ? late_copies_.has_claimed(allocation) : prefetcher_.keeps_pace(cached.walk, operand.view.base);
  is_routine ? replay(cached) : announce_and_replay(cached);
}

}  // namespace tilehost::device
