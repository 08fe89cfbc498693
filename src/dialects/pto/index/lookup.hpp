// What the library's indexed instructions share.
#pragma once

#include <fmt/core.h>

#include <optional>

#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {

inline Operand sparse(Operand operand) {
  operand.sparse = true;
  return operand;
}

// Stops the run if the engine met an index past the table's `capacity` entries.
inline void require_in_table(std::optional<std::uint32_t> stray, const char* name, std::int64_t capacity,
                             const char* entries) {
  if (!stray) return;
  device::fail({.kind = device::FindingKind::kOutOfBounds,
                .text = fmt::format("{} meets index {} in a table of {} {}", name, *stray, capacity, entries)});
}

}  // namespace tilehost::pto
