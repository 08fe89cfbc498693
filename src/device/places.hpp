// Where an instruction's operands lie, once they have been bounded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/instruction.hpp"

namespace tilehost::device {

// The addresses that hold an operand; both null if it is empty.
struct Bounds {
  std::byte* first;
  std::byte* end;

  std::int64_t size() const { return end - first; }
  bool meets(Bounds other) const { return first < other.end && other.first < end; }
  bool holds(Bounds other) const { return first <= other.first && other.end <= end; }
  friend bool operator==(const Bounds&, const Bounds&) = default;
};

struct Places {
  // Worked out at first need, and kept for an instruction that is cached.
  mutable std::optional<bool> replaces_output;
  mutable std::optional<bool> copies_a_run;

  const Allocation* allocations[kMaxOperands];  // Null on chip.
  Bounds bounds[kMaxOperands];
};

}  // namespace tilehost::device
