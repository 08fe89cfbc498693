#include "tilehost/dialects/ascendc/core/operands.hpp"

#include <fmt/core.h>

namespace tilehost::ascendc {

using device::FindingKind;
using device::Severity;

const char* name_of(TPosition position) {
  constexpr const char* kNames[] = {"GM",  "A1",   "A2",        "B1",           "B2",     "C1",
                                    "C2",  "CO1",  "CO2",       "VECIN",        "VECOUT", "VECCALC",
                                    "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL", "MAX"};
  return position < TPosition::MAX ? kNames[device::index_of(position)] : "MAX";
}

bool checking() { return device::active_observer() != nullptr; }

void fail_unplaced(const char* call, LocalRef tensor) {
  if (tensor) {
    device::fail_constraint(fmt::format("{} is given a LocalTensor at {}, which is not on-chip memory on this chip",
                                        call, name_of(tensor.position())));
  }
  device::fail({.kind = FindingKind::kConstraint,
                .text = fmt::format("{} is given a LocalTensor that has no memory", call),
                .fix = "take the tensor from AllocTensor, DeQue, TBuf::Get or a LocalMemAllocator"});
}

void check_other_kind(const Core& core, const char* call, CoreKind kind) {
  if (core.block_cores(kind).count > 0) return;
  warn(fmt::format("{} does nothing here: it needs a {}, and this kernel runs on none", call, device::name_of(kind)),
       "declare the kernel __mix__(1, 2), or for the other kind of core");
}

void check_extent(const char* call, LocalRef tensor, const Operand& operand) {
  const std::int64_t end = operand.view.span().end;
  if (end <= round_up(tensor.bytes(), kBlockBytes) || !checking()) return;
  const bool writes = device::writes(operand.use);
  if (tensor.buffer() == 0 && tensor.bytes() == 0) return;  // Placed by address alone.
  device::report(
      {.kind = FindingKind::kConstraint,
       .severity = writes && tensor.buffer() != 0 ? Severity::kError : Severity::kWarning,
       .text = fmt::format("{} {} {} bytes past the end of a {} tensor of {} bytes", call, writes ? "writes" : "reads",
                           end - tensor.bytes(), name_of(tensor.position()), tensor.bytes())});
}

void require_space(const char* call, const char* role, LocalRef tensor, Space space) {
  if (tensor.space() == space) return;
  if (tensor.space() == Space::kGlobal) fail_unplaced(call, tensor);
  const device::Chip& chip = Core::current().chip();
  device::fail_constraint(fmt::format("{} needs {} in {}, but {} is in {}", call, role, chip.buffer(space).name,
                                      name_of(tensor.position()), chip.buffer(tensor.space()).name));
}

}  // namespace tilehost::ascendc
