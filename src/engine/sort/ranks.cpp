#include "tilehost/engine/sort/ranks.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/sort/ranks.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A merge reads less than two vectors past a list.
using Tag = hn::CappedTag<Rank, kRankPadding / 2>;
using V = hn::Vec<Tag>;
constexpr std::int64_t kLanes = hn::MaxLanes(Tag());

HWY_INLINE void pad(Ranks ranks) {
#pragma GCC unroll 16
  for (std::int64_t at = 0; at < kRankPadding; at += kLanes) {
    hn::StoreU(hn::Set(Tag(), kEmpty), Tag(), ranks.data() + ranks.size() + at);
  }
}

// Sorts lanes that rise and then fall, or fall and then rise.
template <std::int64_t kApart = kLanes / 2>
HWY_INLINE V sorted(V lanes) {
  if constexpr (kApart == 0) {
    return lanes;
  } else {
    const Tag d;
    const V apart = hn::Set(d, kApart);
    const V other = hn::TableLookupLanes(lanes, hn::IndicesFromVec(d, hn::Xor(hn::Iota(d, 0), apart)));
    return sorted<kApart / 2>(
        hn::IfThenElse(hn::TestBit(hn::Iota(d, 0), apart), hn::Min(lanes, other), hn::Max(lanes, other)));
  }
}

// Gives a merge's results a vector at a time, from its `first`th.
class Merger {
 public:
  HWY_INLINE Merger(Ranks a, Ranks b, std::int64_t first) {
    std::int64_t from_a = std::max<std::int64_t>(0, first - std::ssize(b));
    for (std::int64_t open = std::min(first, std::ssize(a)) - from_a; open > 0; open /= 2) {
      const std::int64_t guess = from_a + (open + 1) / 2;
      from_a += -std::int64_t{a[guess - 1] > b.data()[first - guess]} & (open + 1) / 2;
    }
    a_ = a.data() + from_a;
    b_ = b.data() + first - from_a;
    kept_ = take();
  }

  HWY_INLINE V next() {
    const V entering = hn::Reverse(Tag(), take());
    const V greater = hn::Max(kept_, entering);
    kept_ = sorted(hn::Min(kept_, entering));
    return sorted(greater);
  }

 private:
  // From the list with the greater head, with no branch.
  HWY_INLINE V take() {
    const std::int64_t takes_a = -std::int64_t{*a_ > *b_};
    const V head = hn::LoadU(Tag(), b_ + ((a_ - b_) & takes_a));
    a_ += kLanes & takes_a;
    b_ += kLanes & ~takes_a;
    return head;
  }

  const Rank* a_;
  const Rank* b_;
  V kept_;
};

}  // namespace

// Each step waits for the one before, so two halves run at once. They may overlap.
void merge_all_ranks(Ranks out, Ranks a, Ranks b) {
  const std::int64_t half = (std::ssize(out) + 2 * kLanes - 1) / (2 * kLanes) * kLanes;
  const std::int64_t middle = std::max<std::int64_t>(std::ssize(out) - half, 0);
  Merger upper(a, b, 0);
  Merger lower(a, b, middle);
  for (std::int64_t at = 0; at < half; at += kLanes) {
    hn::StoreU(upper.next(), Tag(), out.data() + at);
    hn::StoreU(lower.next(), Tag(), out.data() + middle + at);
  }
  pad(out);
}

bool rank_all_records(Ranks ranks, const std::byte* records, std::int64_t first, int shift) {
  const std::int64_t count = std::ssize(ranks);
  const auto rank_by = [&](auto d) HWY_ATTR {
    const auto rank_from = [&](std::int64_t at) HWY_ATTR {
      const auto key = hn::ShiftLeftSame(hn::LoadU(d, reinterpret_cast<const Rank*>(records) + at), 32 + shift);
      const auto magnitude = hn::And(key, hn::Set(d, INT64_MAX));
      const auto order = hn::IfThenElse(hn::Lt(key, hn::Zero(d)), hn::Neg(magnitude), magnitude);
      return hn::Add(order, hn::Sub(hn::Set(d, UINT32_MAX - first - at), hn::Iota(d, 0)));
    };
    const std::int64_t last = count - static_cast<std::int64_t>(hn::Lanes(d));
    auto rises = hn::FirstN(d, 0);
    for (std::int64_t next = 0; next < last; next += hn::Lanes(d)) {
      const auto these = rank_from(next);
      hn::StoreU(these, d, &ranks[next]);
      rises = hn::Or(rises, hn::Lt(these, rank_from(next + 1)));
    }
    hn::StoreU(rank_from(last), d, &ranks[last]);
    if (last > 0) rises = hn::Or(rises, hn::Lt(rank_from(last - 1), rank_from(last)));
    return hn::AllFalse(d, rises);
  };
  pad(ranks);
  return count > kLanes ? rank_by(Tag()) : count == 0 || rank_by(hn::CappedTag<Rank, 1>());
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(merge_all_ranks);
HWY_EXPORT(rank_all_records);

bool rank_records(Ranks ranks, const std::byte* records, std::int64_t first, int shift) {
  return HWY_DYNAMIC_DISPATCH(rank_all_records)(ranks, records, first, shift);
}

void merge_ranks(Ranks out, Ranks a, Ranks b) { HWY_DYNAMIC_DISPATCH(merge_all_ranks)(out, a, b); }

}  // namespace tilehost::engine
#endif
