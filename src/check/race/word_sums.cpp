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
std::uint64_t sum_words(const std::byte* data, std::int64_t bytes, std::uint64_t first_weight) {
  constexpr std::size_t kMostWords = kSummedBytes / 2 / sizeof(std::uint64_t);
  const hn::CappedTag<std::uint64_t, kMostWords> tag;
  const hn::Repartition<std::uint8_t, decltype(tag)> byte_tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto even = hn::Zero(tag);
  auto odd = even;
  auto even_sums = even;
  auto odd_sums = even;
  const auto* next = reinterpret_cast<const std::uint8_t*>(data);
  for (const std::uint8_t* end = next + bytes; next != end; next += 2 * hn::Lanes(byte_tag)) {
    even = hn::Add(even, hn::BitCast(tag, hn::LoadU(byte_tag, next)));
    odd = hn::Add(odd, hn::BitCast(tag, hn::LoadU(byte_tag, next + hn::Lanes(byte_tag))));
    even_sums = hn::Add(even_sums, even);
    odd_sums = hn::Add(odd_sums, odd);
  }
  std::uint64_t sums[kMostWords];
  hn::StoreU(hn::Add(even, odd), tag, sums);
  const std::uint64_t end_weight = first_weight + bytes / sizeof(std::uint64_t);
  const auto offsets = hn::Sub(odd, hn::ShiftLeft<1>(hn::Add(even_sums, odd_sums)));
  std::uint64_t sum = lanes * hn::GetLane(hn::SumOfLanes(tag, offsets));
  for (std::size_t lane = 0; lane < lanes; ++lane) sum += (end_weight + lane) * sums[lane];
  return sum;
}

}  // namespace tilehost::check::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::check {

HWY_EXPORT(sum_words);

std::uint64_t weighted_sum(const std::byte* data, std::int64_t bytes, std::uint64_t first_weight) {
  return HWY_DYNAMIC_DISPATCH(sum_words)(data, bytes, first_weight);
}

}  // namespace tilehost::check
#endif
