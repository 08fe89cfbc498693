// The inner loop of a digest, in SIMD.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::check {

// Rows are multiples of the first, and are quickest as multiples of the second.
inline constexpr std::int64_t kLeastSummed = 32;
inline constexpr std::int64_t kSummedBytes = 128;

struct WordRows {
  const std::byte* data;
  std::int64_t row_bytes;
  std::uint64_t first_weight;
  std::int64_t rows = 1;
  std::int64_t pitch = 0;
  std::uint64_t row_weight = 0;
};

// The sum of the 64-bit words, word i of row r times `first_weight + r * row_weight + i`.
std::uint64_t weighted_sum(const WordRows& words);

}  // namespace tilehost::check
