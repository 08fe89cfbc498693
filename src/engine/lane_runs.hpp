// The runs that tiles and masks of bits cut an axis into.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Tiles are nearly always powers of two, and a division would cost as much as all the rest.
inline std::int64_t quotient(std::int64_t index, std::int64_t tile) {
  const auto bits = static_cast<std::uint64_t>(tile);
  return (bits & (bits - 1)) == 0 ? index >> std::countr_zero(bits) : index / tile;
}

inline constexpr std::int64_t kMaskLanes = 128;

constexpr std::uint64_t low_bits(std::int64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// Calls `visit(word, bits)` for the words of a bit set that hold `count` bits from `first` on.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_word_of(std::uint64_t first, std::int64_t count, const Visit& visit) {
  auto word = static_cast<std::int64_t>(first / 64);
  for (std::int64_t bit = first % 64; count > 0; bit = 0) {
    const std::int64_t taken = std::min(count, 64 - bit);
    visit(word++, ~std::uint64_t{0} >> (64 - taken) << bit);
    count -= taken;
  }
}

constexpr LaneMask leading_lanes(std::uint64_t count) {
  const auto lanes = static_cast<std::int64_t>(std::min<std::uint64_t>(count, kMaskLanes));
  return {low_bits(lanes), lanes > 64 ? low_bits(lanes - 64) : 0};
}

// One more than its last lane.
constexpr int width_of(const LaneMask& mask) {
  return mask.high != 0 ? 128 - std::countl_zero(mask.high) : 64 - std::countl_zero(mask.low);
}

struct LaneRun {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t length() const { return end - begin; }
};

// The first run of `mask` within [from, limit); empty if there is none.
inline LaneRun next_run(const LaneMask& mask, std::int64_t from, std::int64_t limit) {
  limit = std::min(limit, kMaskLanes);
  const auto first_set = [limit](std::uint64_t low, std::uint64_t high, std::int64_t lane) {
    if (lane < 64 && (low >> lane) != 0) return std::min(limit, lane + std::countr_zero(low >> lane));
    lane = std::max<std::int64_t>(lane, 64);
    return lane >= limit ? limit : std::min(limit, lane + std::countr_zero(high >> (lane - 64)));
  };
  const std::int64_t begin = first_set(mask.low, mask.high, from);
  return {begin, first_set(~mask.low, ~mask.high, begin)};
}

}  // namespace tilehost::engine
