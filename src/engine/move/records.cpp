// Rearranges the bytes of short records, as many at a time as fit two blocks, or four.
#include <algorithm>

#include "tilehost/engine/move.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/records.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/move/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {
namespace {

template <int kBlocks>
void shuffle_in_blocks(Byte* to, const Byte* from, std::int64_t count, const RecordShuffle& shuffle) {
  constexpr Byte kGivesZero = 0x80;
  const std::int64_t together = kBlocks * kBlock / std::max(shuffle.to_bytes, shuffle.from_bytes);
  Byte places[kBlocks][kBlocks * kBlock];  // Of each result in each of the source's blocks.
  for (auto& block : places) std::ranges::fill(block, kGivesZero);
  for (int record = 0; record < together; ++record) {
    for (int byte = 0; byte < shuffle.to_bytes; ++byte) {
      if (shuffle.sources[byte] == RecordShuffle::kZero) continue;
      const int source = record * shuffle.from_bytes + shuffle.sources[byte];
      places[source / kBlock][record * shuffle.to_bytes + byte] = source % kBlock;
    }
  }
  constexpr std::int64_t kWidth = HWY_MIN(kVector, kBlocks * kBlock);
  const Tag<Byte, kWidth> d;
  const std::int64_t to_step = together * shuffle.to_bytes;
  const std::int64_t from_step = together * shuffle.from_bytes;
  for (; count > 0; count -= together, to += to_step, from += from_step) {
#pragma GCC unroll 4
    for (std::int64_t at = 0; at < kBlocks * kBlock; at += kWidth) {
      auto result = hn::Zero(d);
#pragma GCC unroll 4
      for (int block = 0; block < kBlocks; ++block) {
        const auto source = hn::LoadDup128(d, from + block * kBlock);
        result = hn::Or(result, hn::TableLookupBytesOr0(source, load(d, places[block] + at)));
      }
      store(result, d, to + at);
    }
  }
}

void shuffle_groups(Byte* to, const Byte* from, std::int64_t count, const RecordShuffle& shuffle) {
  const bool fits_two = std::max(shuffle.to_bytes, shuffle.from_bytes) <= 2 * kBlock;
  (fits_two ? shuffle_in_blocks<2> : shuffle_in_blocks<kLongestRecord / kBlock>)(to, from, count, shuffle);
}

}  // namespace
}  // namespace tilehost::engine::moving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace moving {

HWY_EXPORT(shuffle_groups);

void shuffle_groups(Byte* to, const Byte* from, std::int64_t count, const RecordShuffle& shuffle) {
  HWY_DYNAMIC_DISPATCH(shuffle_groups)(to, from, count, shuffle);
}

}  // namespace moving

void shuffle_records(std::byte* to, const std::byte* from, std::int64_t count, const RecordShuffle& shuffle) {
  moving::shuffle_groups(reinterpret_cast<moving::Byte*>(to), reinterpret_cast<const moving::Byte*>(from), count,
                         shuffle);
}

}  // namespace tilehost::engine
#endif
