// The inner loop of a digest, in SIMD.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::check {

inline constexpr std::int64_t kSummedBytes = 128;

// The sum of 64-bit words, the ith times `first_weight + i`. `bytes` is a multiple of kSummedBytes.
std::uint64_t weighted_sum(const std::byte* data, std::int64_t bytes, std::uint64_t first_weight);

}  // namespace tilehost::check
