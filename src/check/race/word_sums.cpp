#include "tilehost/check/race/word_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/check/race/word_sums.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilehost::check::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Summing the running sums weighs the words without a multiplication each, as in Fletcher's checksum.
template <std::int64_t kStep>
HWY_INLINE std::uint64_t sum_in_steps(const WordRows& words) {
  constexpr std::size_t kMostWords = kStep / 2 / sizeof(std::uint64_t);
  const hn::CappedTag<std::uint64_t, kMostWords> tag;
  const hn::Repartition<std::uint8_t, decltype(tag)> byte_tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto even = hn::Zero(tag);
  auto odd = even;
  auto even_sums = even;
  auto odd_sums = even;
  auto row_sums = even;
  for (std::int64_t row = 0; row < words.rows; ++row) {
    const auto* next = reinterpret_cast<const std::uint8_t*>(words.data + row * words.pitch);
    for (const std::uint8_t* end = next + words.row_bytes; next != end; next += 2 * hn::Lanes(byte_tag)) {
      even = hn::Add(even, hn::BitCast(tag, hn::LoadU(byte_tag, next)));
      odd = hn::Add(odd, hn::BitCast(tag, hn::LoadU(byte_tag, next + hn::Lanes(byte_tag))));
      even_sums = hn::Add(even_sums, even);
      odd_sums = hn::Add(odd_sums, odd);
    }
    row_sums = hn::Add(row_sums, hn::Add(even, odd));
  }
  std::uint64_t sums[kMostWords];
  hn::StoreU(hn::Add(even, odd), tag, sums);
  const std::uint64_t end_weight = words.first_weight + words.rows * words.row_weight;
  const std::uint64_t gap = words.row_weight - words.row_bytes / sizeof(std::uint64_t);
  // Not SumOfLanes: with AVX-512, GCC adds its last two words as signed ones, which may not overflow.
  std::uint64_t offsets[kMostWords];
  std::uint64_t rows[kMostWords];
  hn::StoreU(hn::Sub(odd, hn::ShiftLeft<1>(hn::Add(even_sums, odd_sums))), tag, offsets);
  hn::StoreU(row_sums, tag, rows);
  std::uint64_t sum = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    sum += (end_weight + lane) * sums[lane] + lanes * offsets[lane] - gap * rows[lane];
  }
  return sum;
}

std::uint64_t sum_words(const WordRows& words) {
  if (words.row_bytes % kSummedBytes == 0) return sum_in_steps<kSummedBytes>(words);
  return words.row_bytes % (2 * kLeastSummed) == 0 ? sum_in_steps<2 * kLeastSummed>(words)
                                                   : sum_in_steps<kLeastSummed>(words);
}

}  // namespace tilehost::check::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::check {

HWY_EXPORT(sum_words);

std::uint64_t weighted_sum(const WordRows& words) { return HWY_DYNAMIC_DISPATCH(sum_words)(words); }

}  // namespace tilehost::check
#endif
