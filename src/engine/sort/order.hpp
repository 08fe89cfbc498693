// Float keys as integers that compare the same way.
#pragma once

#include <cstdint>
#include <span>

namespace tilehost::engine {

// `shift` moves the key's sign to bit 31. Never INT32_MIN.
[[gnu::always_inline]] inline std::int32_t order_of(std::uint32_t key, int shift) {
  const auto magnitude = static_cast<std::int32_t>(key << shift & 0x7fffffff);
  return static_cast<std::int32_t>(key << shift) < 0 ? -magnitude : magnitude;
}

// A rank is a record's order above the complement of its place, so that no two are equal. Places count from `first`.
// Returns whether the records are sorted.
bool rank_records(std::span<std::int64_t> ranks, const std::uint64_t* records, std::int64_t first, int shift);

}  // namespace tilehost::engine
