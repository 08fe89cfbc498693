// How long things take on a timeline: units of work, which are not cycles of any chip.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tilehost/device/instruction.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::trace {

using Time = std::int64_t;

// Of the scalar pipe, for each thing that it issues, loads or stores.
inline constexpr Time kIssueTime = 1;
// Of a set, a wait or a barrier. An arrow needs a whole unit inside the slice to hold on to.
inline constexpr Time kSyncTime = 2;

inline Time duration_of(const device::Instruction& instruction) {
  constexpr Time kStartUp = 8;
  constexpr std::int64_t kProducts = 4096;
  constexpr std::int64_t kGlobalBytes = 64;
  constexpr std::int64_t kOnChipBytes = 256;

  const auto operands = instruction.operands;
  if (instruction.traits.dataflow == device::Dataflow::kMatmul) {
    const engine::View& left = operands[1].view;
    return kStartUp + numeric::divide_up(operands[0].view.count() * left.axes[left.rank - 1].extent, kProducts);
  }
  std::int64_t bytes = 0;
  bool is_global = false;
  for (const device::Operand& operand : operands) {
    is_global |= operand.space == device::Space::kGlobal;
    if (!operand.sparse) bytes = std::max(bytes, operand.view.bytes());
  }
  return kStartUp + numeric::divide_up(bytes, is_global ? kGlobalBytes : kOnChipBytes);
}

}  // namespace tilehost::trace
