// Records as integers that sort the same way, and of which no two are equal: the key's order, above the complement of
// the record's place.
#pragma once

#include <cstdint>
#include <span>

namespace tilehost::engine {

using Rank = std::int64_t;
using Ranks = std::span<Rank>;

inline constexpr Rank kEmpty = INT64_MIN;
// Both functions put this many kEmpty after their result, and a merge needs them after its inputs.
inline constexpr std::int64_t kRankPadding = 16;

// Places count from `first`. Returns whether the records are sorted.
bool rank_records(Ranks ranks, const std::byte* records, std::int64_t first, int shift);

void merge_ranks(Ranks out, Ranks a, Ranks b);

}  // namespace tilehost::engine
