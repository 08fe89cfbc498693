// The path of an instruction that the cache holds. On a small tile it takes as long as the work, so the common case
// calls nothing and saves no registers.
#include <algorithm>
#include <utility>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/watchpoint.hpp"

namespace tilehost::device {

CachedInstruction* Core::find_or_record(std::span<const std::uint64_t> key, const void* anchor) {
  spoil_recording();
  CachedInstruction& previous = cache_.last();
  bool is_new = false;
  CachedInstruction* cached = recording_ == nullptr ? cache_.find(key, is_new) : nullptr;
  // The entries of a pair that is held may be about to be reused.
  if (cached == nullptr || is_new) late_copies_.release_held();
  if (!is_new) {
    if (cached == nullptr || !cached->is_usable) return nullptr;
    // A loop's first call may have been recorded after its second.
    if (previous.fusion.has_met_none() && &previous != cached) {
      previous.fusion.pair(cached->instruction, cached->places);
    }
    return cached;
  }
  recording_ = cached;
  before_recording_ = cached == &previous ? nullptr : &previous;
  cached->first_anchor = static_cast<const std::byte*>(anchor);
  return nullptr;
}

void Core::finish_recording() {
  CachedInstruction& cached = *std::exchange(recording_, nullptr);
  cached.is_usable &= !cached.is_spoiled;
  CachedInstruction* previous = before_recording_;
  if (!cached.is_usable || !launch().late_copies) return;
  cached.fusion.prepare(cached.instruction, cached.places);
  if (previous != nullptr) previous->fusion.pair(cached.instruction, cached.places);
}

[[gnu::always_inline]] inline bool Core::is_ordinary() const {
  return stalled_ == 0 && !abandoning.load(std::memory_order_relaxed) &&
         !watchpoints_in_use.load(std::memory_order_relaxed);
}

// As if it had never been cached.
[[gnu::noinline]] void Core::issue_afresh(const CachedInstruction& cached, const void* anchor) {
  decltype(cached.operands) operands;
  Instruction instruction = cached.instruction;
  std::copy_n(cached.operands, instruction.operands.size(), operands);
  if (cached.global != nullptr) operands[cached.global - cached.operands].view.base = cached.global_base_at(anchor);
  instruction.operands = {operands, instruction.operands.size()};
  instruction.memo = nullptr;
  instruction.fusion = nullptr;
  if (cached.barrier_before) barrier(instruction.traits.pipe);
  issue(instruction);
  if (cached.barrier_after) barrier(instruction.traits.pipe);
}

[[gnu::noinline]] void Core::replay_fully(const CachedInstruction& cached) {
  end_scalar_row();
  prefetcher_.advance();
  if (observer_ == nullptr) return perform(cached.instruction, cached.places, Site::kUnknown);
  if (cached.barrier_before) barrier(cached.instruction.traits.pipe);
  perform(cached.instruction, cached.places, current_site());
  if (cached.barrier_after) barrier(cached.instruction.traits.pipe);
}

[[gnu::always_inline]] inline void Core::replay(const CachedInstruction& cached) {
  if (scalar_row_ != 0 || observer_ != nullptr || !prefetcher_.advance_idly()) return replay_fully(cached);
  late_copies_.execute(cached.instruction, cached.places);
}

void Core::reissue(CachedInstruction& cached) {
  cache_.follow(cached);
  is_ordinary() ? replay(cached) : issue_afresh(cached, nullptr);
}

// The global operand has moved to another allocation, or out of bounds.
[[gnu::noinline]] void Core::reissue_elsewhere(CachedInstruction& cached, const void* anchor) {
  const std::ptrdiff_t shift = static_cast<const std::byte*>(anchor) - cached.first_anchor;
  const auto [first, end] = cached.places.bounds[cached.global - cached.operands];
  const Allocation* allocation = allocation_at(first + shift);
  if (allocation == nullptr || !allocation->holds(first + shift, end + shift)) return issue_afresh(cached, anchor);
  cached.settle_in(*allocation);
  cached.global->view.base = cached.global_base_at(anchor);
  announce_and_replay(cached);
}

[[gnu::noinline]] void Core::announce_and_replay(CachedInstruction& cached) {
  if (cached.writes_global) {
    late_copies_.claim(*cached.allocation);
  } else {
    cached.walk = prefetcher_.learn_load(*cached.allocation, cached.global->view.base, cached.rows);
  }
  replay(cached);
}

void Core::reissue(CachedInstruction& cached, const void* anchor) {
  if (cached.global == nullptr) return reissue(cached);
  cache_.follow(cached);
  close_unified();
  if (!is_ordinary()) return issue_afresh(cached, anchor);
  if (!cached.stays_within(anchor)) return reissue_elsewhere(cached, anchor);
  const std::byte* base = cached.global->view.base = cached.global_base_at(anchor);
  const bool is_routine =
      cached.writes_global ? late_copies_.has_claimed(*cached.allocation) : prefetcher_.keeps_pace(cached.walk, base);
  is_routine ? replay(cached) : announce_and_replay(cached);
}

}  // namespace tilehost::device
