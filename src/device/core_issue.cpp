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

namespace tilehost::device {
namespace {

constexpr std::int64_t kLargeOperand = 8192;

[[noreturn, gnu::cold]] void fail_operand(const Core& core, const Traits& traits, const Operand& operand) {
  const auto [begin, end] = operand.view.span();
  const std::string access = fmt::format("{} {}", traits.name, writes(operand.use) ? "writes" : "reads");
  if (operand.space == Space::kGlobal) fail_global_access(access, operand.view.base + begin, operand.view.base + end);
  fail_on_chip_access(access, operand.owner == nullptr ? core : *operand.owner, operand.space,
                      operand.view.base + begin, operand.view.base + end);
}

}  // namespace

const Allocation* Core::allocation_at(const std::byte* address) {
  if (const Allocation* recent = recent_allocation_of(address, address + 1)) return recent;
  const Allocation* found = find_allocation(address);
  if (found != nullptr) {
    std::shift_right(recent_allocations_.begin(), recent_allocations_.end(), 1);
    recent_allocations_.front() = found;
  }
  return found;
}

[[gnu::always_inline]] inline const Allocation* Core::bound(const Traits& traits, const Operand& operand,
                                                            Bounds& bounds) {
  const engine::ByteSpan span = operand.view.span();
  bounds = {};
  if (span.begin >= span.end) return nullptr;
  bounds = {operand.view.base + span.begin, operand.view.base + span.end};
  const auto [first, end] = bounds;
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
  close_unified();
  if (writes(operand.use)) late_copies_.claim(*allocation);
  if ((operand.use == Use::kRead || operand.use == Use::kAtomic) && !operand.sparse) {
    prefetcher_.learn_load(*allocation, operand.view.base, Prefetcher::rows_of(operand.view));
  }
  return allocation;
}

void Core::issue(const Instruction& instruction) {
  if (abandoning.load(std::memory_order_relaxed)) [[unlikely]]
    abandon();
  end_scalar_row();
  Places places;
  for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
    places.allocations[index] = bound(instruction.traits, instruction.operands[index], places.bounds[index]);
  }
  if (!instruction.operands.empty() && places.bounds[0].size() >= kLargeOperand) cache_.warm_up();
  if (recording_ != nullptr) [[unlikely]]
    recording_->note(instruction, places);
  if (watchpoints_in_use.load(std::memory_order_relaxed)) [[unlikely]] {
    for (const Operand& operand : instruction.operands) {
      check_watchpoints(*this, instruction.traits.name, instruction.traits.pipe, operand);
    }
  }

  if (stalled_ != 0) [[unlikely]] {
    drain();
    if (is_stalled(instruction.traits.pipe) || backlog_->holds_back(instruction.traits.interlock)) {
      return defer(instruction, places);
    }
  }
  prefetcher_.advance();
  perform(instruction, places, observer_ != nullptr ? current_site() : Site::kUnknown);
}

void Core::perform(const Instruction& instruction, const Places& places, Site site) {
  if (!late_copies_.concern(instruction)) {
    if (observer_ != nullptr) return observer_->on_instruction(instruction, places.allocations, site);
    return instruction.execute(instruction.body, instruction.operands.data());
  }
  const auto body = [&](const Operand* /*operands*/) { late_copies_.execute(instruction, places); };
  if (observer_ == nullptr) return body(nullptr);
  // An observer sees the operands that the kernel named.
  Instruction wrapped = instruction_of(instruction.traits, instruction.operands, body);
  wrapped.memo = instruction.memo;
  observer_->on_instruction(wrapped, places.allocations, site);
}

std::span<engine::Lookahead> Core::take_upcoming_loads() { return prefetcher_.hand_over(); }

}  // namespace tilehost::device
