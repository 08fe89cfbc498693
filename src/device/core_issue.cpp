// The path of an instruction through a core: bounds, prefetch, observer, engine.
#include <fmt/core.h>

#include <algorithm>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/backlog.hpp"
#include "tilehost/device/bounds.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/prefetcher.hpp"
#include "tilehost/device/watchpoint.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::device {
namespace {

// A smaller output is likely to be read again while it is still in the cache.
constexpr std::size_t kStreamedAllocation = 4 << 20;
// A smaller store may be a flag that another core polls.
constexpr std::int64_t kStreamedStore = 1024;

[[noreturn, gnu::cold]] void fail_operand(const Core& core, const Traits& traits, const Operand& operand) {
  const auto [begin, end] = operand.view.span();
  const std::string access = fmt::format("{} {}", traits.name, writes(operand.use) ? "writes" : "reads");
  if (operand.space == Space::kGlobal) fail_global_access(access, operand.view.base + begin, operand.view.base + end);
  fail_on_chip_access(access, operand.owner == nullptr ? core : *operand.owner, operand.space,
                      operand.view.base + begin, operand.view.base + end);
}

}  // namespace

const Allocation* Core::allocation_at(const std::byte* address) {
  for (const Allocation* recent : recent_allocations_) {
    if (recent == nullptr) break;
    if (recent->holds(address, address + 1)) return recent;
  }
  const Allocation* found = find_allocation(address);
  if (found != nullptr) {
    std::shift_right(recent_allocations_.begin(), recent_allocations_.end(), 1);
    recent_allocations_.front() = found;
  }
  return found;
}

inline const Allocation* Core::bound(const Traits& traits, const Operand& operand) {
  const engine::ByteSpan span = operand.view.span();
  if (span.begin >= span.end) return nullptr;
  const std::byte* first = operand.view.base + span.begin;
  const std::byte* end = operand.view.base + span.end;
  if (operand.space != Space::kGlobal) {
    const auto buffer = (operand.owner == nullptr ? this : operand.owner)->buffers_[index_of(operand.space)];
    if (first < buffer.data() || end > buffer.data() + buffer.size()) fail_operand(*this, traits, operand);
    return nullptr;
  }
  const Allocation* allocation = allocation_at(first);
  if (allocation == nullptr ||
      end > allocation->base + (writes(operand.use) ? allocation->granted : allocation->padded)) {
    fail_operand(*this, traits, operand);
  }
  if (operand.use == Use::kRead && !operand.sparse) prefetcher_->learn(*allocation, operand.view);
  return allocation;
}

void Core::issue(const Instruction& instruction) {
  if (abandoning.load(std::memory_order_relaxed)) [[unlikely]]
    abandon();
  const Allocation* allocations[kMaxOperands];
  const Allocation** allocation = allocations;
  for (const Operand& operand : instruction.operands) *allocation++ = bound(instruction.traits, operand);
  if (watchpoints_in_use.load(std::memory_order_relaxed)) [[unlikely]] {
    for (const Operand& operand : instruction.operands) {
      check_watchpoints(*this, instruction.traits.name, instruction.traits.pipe, operand);
    }
  }

  if (stalled_ != 0) [[unlikely]] {
    drain();
    if (is_stalled(instruction.traits.pipe) || backlog_->holds_back(instruction.traits.interlock)) {
      return defer(instruction, allocations);
    }
  }
  prefetcher_->advance();
  if (observer_ != nullptr) return observer_->on_instruction(instruction, allocations, current_site());
  instruction.execute(instruction.body, instruction.operands.data());
}

std::span<engine::Lookahead> Core::take_upcoming_loads() { return prefetcher_->hand_over(); }

bool Core::should_stream(const Operand& destination) {
  const Allocation* allocation = destination.space == Space::kGlobal ? allocation_at(destination.view.base) : nullptr;
  const bool streamed = allocation != nullptr && allocation->bytes >= kStreamedAllocation &&
                        destination.view.count() * destination.view.element_size() >= kStreamedStore;
  if (streamed) {
    unfenced_ = true;
  } else {
    fence();
  }
  return streamed;
}

// A stalled pipe may hold a streamed store that has not run yet, so the mark stays until it drains.
void Core::fence() {
  if (!unfenced_) return;
  engine::stream_fence();
  unfenced_ = stalled_ != 0;
}

}  // namespace tilehost::device
