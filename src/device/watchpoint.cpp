#include "tilehost/device/watchpoint.hpp"

#include <fmt/core.h>

#include <array>

#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::device {
namespace {

using Watchpoints = std::array<Watchpoint, kWatchpoints>;

bool touches(const engine::View& view, const std::byte* begin, const std::byte* end) {
  const engine::ByteSpan span = view.span();
  if (view.base + span.begin >= end || view.base + span.end <= begin) return false;
  bool found = false;
  engine::walk({&view}, [&](const engine::Block& block) {
    for (std::int64_t row = 0; row < block.rows; ++row) {
      for (std::int64_t index = 0; index < block.length; ++index) {
        const std::byte* element = block.planes[0].row(row) + index * block.planes[0].stride;
        found |= element < end && element + view.element_size() > begin;
      }
    }
  });
  return found;
}

}  // namespace

std::atomic<bool> watchpoints_in_use = false;

void set_watchpoint(Core& core, std::size_t slot, const Watchpoint& watchpoint) {
  core.registers<Watchpoints>().at(slot) = watchpoint;
  core.close_shortcuts();
  watchpoints_in_use.store(true, std::memory_order_relaxed);
}

void check_watchpoints(Core& core, const char* name, Pipe pipe, const Operand& operand) {
  if (operand.space != Space::kUnified || operand.sparse || (operand.owner != nullptr && operand.owner != &core))
    return;
  const bool reads = !writes(operand.use) || operand.use == Use::kUpdate || operand.use == Use::kAtomic;
  const std::byte* buffer = core.address(Space::kUnified, 0);
  for (const auto& [setter, range, readers, writers] : core.registers<Watchpoints>()) {
    const bool as_write = writes(operand.use) && (writers & bit_of(pipe)) != 0;
    const bool as_read = reads && (readers & bit_of(pipe)) != 0;
    if (range.begin >= range.end || !(as_write || as_read)) continue;
    if (!touches(operand.view, buffer + range.begin, buffer + range.end)) continue;
    fail_constraint(fmt::format("{} {} within bytes {} to {} of {}, which {} watches", name,
                                as_write ? "writes" : "reads", range.begin, range.end - 1,
                                core.chip().buffer(Space::kUnified).name, setter));
  }
}

}  // namespace tilehost::device
