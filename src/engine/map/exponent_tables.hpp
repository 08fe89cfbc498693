// Tables for pow on 16-bit floats with one exponent, which take as long to make as many elements take to map.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "tilehost/engine/map/rows.hpp"
#include "tilehost/engine/per_thread.hpp"

namespace tilehost::engine {

using Code = std::uint16_t;
inline constexpr std::int64_t kCodes = 1 << 16;

inline Code code_at(const std::byte* from) {
  Code code;
  std::memcpy(&code, from, sizeof code);
  return code;
}

// Null until the tables would have paid for themselves, and for rows that are not plain. A kernel keeps to its
// exponent, so a thread knows only its latest.
template <typename Tables>
const Tables* tables_once_they_pay(const Rows& job, RowKernel exact) {
  struct Latest {
    std::int64_t elements = 0;
    std::optional<Tables> tables;
  };
  if (job.mask != nullptr || job.in[0].wrap != RowInput::kAdjacent) return nullptr;
  Latest& latest = of_latest<Latest>(std::pair(exact, code_at(job.in[1].base)));
  latest.elements += job.rows * job.length;
  if (latest.elements < kCodes) return nullptr;
  return latest.tables ? &*latest.tables : &latest.tables.emplace(job.in[1], exact);
}

// Replaces each code by its power.
inline void raise_codes(Code* codes, std::int64_t count, const RowInput& exponent, RowKernel exact) {
  auto* const all = reinterpret_cast<std::byte*>(codes);
  exact({1, count, nullptr, all, 0, {{all, 0, RowInput::kAdjacent}, exponent}});
}

}  // namespace tilehost::engine
