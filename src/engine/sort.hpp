// Stable descending sorts of 8-byte records: an f32 key, or an f16 key and two bytes, then a 32-bit payload.
//
// The two zeros are equal. A NaN lies beyond the infinity of its sign. Rows are dense.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

inline constexpr std::int64_t kRecordBytes = 8;
inline constexpr std::int64_t kSortRun = 32;

// Pairs keys[m, n] with payloads[m, n], and sorts each run of 32 in a row. A row of `records` may be longer than n,
// up to the end of the last run: the records there hold minus infinity and 0.
void sort_runs(const View& records, const View& keys, const View& payloads);

enum class MergeUntil : std::uint8_t { kAllEmpty, kOneEmpty };

// Merges up to four sorted rank-1 lists into `out`, which lies apart from them and has room for all. Of equal keys,
// the earlier list's goes first. Returns how many records each list gave.
std::array<std::int64_t, 4> merge(std::byte* out, std::span<const View> lists, DType key, MergeUntil until);

// One such merge for each row of the lists, which are matrices, with the results end to end. Returns the last counts.
std::array<std::int64_t, 4> merge_rows(std::byte* out, std::span<const View> lists, DType key, MergeUntil until);

}  // namespace tilehost::engine
