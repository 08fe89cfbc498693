// Rearranges the bytes of short records, as many at a time as fit two blocks.
#include <algorithm>

#include "tilehost/engine/move.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/records.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/move/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {
namespace {

static_assert(kLongestRecord == 2 * kBlock);

void shuffle_groups(Byte* to, const Byte* from, std::int64_t count, const RecordShuffle& shuffle) {
  constexpr Byte kGivesZero = 0x80;
  const std::int64_t together = kLongestRecord / std::max(shuffle.to_bytes, shuffle.from_bytes);
  Byte places[2][kLongestRecord];  // Of each result in each of the source's blocks.
  for (auto& block : places) std::ranges::fill(block, kGivesZero);
  for (int record = 0; record < together; ++record) {
    for (int byte = 0; byte < shuffle.to_bytes; ++byte) {
      if (shuffle.sources[byte] == RecordShuffle::kZero) continue;
      const int source = record * shuffle.from_bytes + shuffle.sources[byte];
      places[source / kBlock][record * shuffle.to_bytes + byte] = source % kBlock;
    }
  }
  const Tag<Byte, kBlock> d;
  const hn::Vec<decltype(d)> tables[] = {load(d, places[0]), load(d, places[1]), load(d, places[0] + kBlock),
                                         load(d, places[1] + kBlock)};
  const std::int64_t to_step = together * shuffle.to_bytes;
  const std::int64_t from_step = together * shuffle.from_bytes;
  for (; count > 0; count -= together, to += to_step, from += from_step) {
    const auto lower = load(d, from);
    const auto upper = load(d, from + kBlock);
    store(hn::Or(hn::TableLookupBytesOr0(lower, tables[0]), hn::TableLookupBytesOr0(upper, tables[1])), d, to);
    store(hn::Or(hn::TableLookupBytesOr0(lower, tables[2]), hn::TableLookupBytesOr0(upper, tables[3])), d, to + kBlock);
  }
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
