// Where an instruction's operands lie, once they have been bounded.
#pragma once

#include <optional>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/engine/bounds.hpp"

namespace tilehost::device {

using engine::Bounds;

struct Places {
  // Worked out at first need, and kept for an instruction that is cached.
  mutable std::optional<bool> replaces_output;
  mutable std::optional<bool> copies_a_run;

  const Allocation* allocations[kMaxOperands];  // Null on chip.
  Bounds bounds[kMaxOperands];
};

}  // namespace tilehost::device
