#include <algorithm>
#include <cstring>

#include "tilehost/engine/sort.hpp"
#include "tilehost/engine/sort/order.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/sort/runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A key's rank is the number of keys that go before it, so there is no branch and no shuffle.
HWY_INLINE void rank_run(std::int32_t* ranks, const std::int32_t* orders) {
  const hn::CappedTag<std::int32_t, kSortRun> d;
  const auto lanes = static_cast<std::int32_t>(hn::Lanes(d));
  const auto one = hn::Set(d, 1);
  for (std::int32_t first = 0; first < kSortRun; first += lanes) {
    const auto mine = hn::LoadU(d, orders + first);
    const auto positions = hn::Iota(d, first);
    auto rank = hn::Zero(d);
#pragma GCC unroll 8
    for (std::int32_t other = 0; other < kSortRun; ++other) {
      // An earlier key also goes first on a tie.
      const auto bar = hn::IfThenElse(hn::Gt(positions, hn::Set(d, other)), hn::Sub(mine, one), mine);
      rank = hn::Add(rank, hn::IfThenElseZero(hn::Gt(hn::Set(d, orders[other]), bar), one));
    }
    hn::StoreU(rank, d, ranks + first);
  }
}

template <typename Key>
HWY_INLINE void sort_run(std::uint64_t* records, const Key* keys, const std::uint32_t* payloads) {
  std::int32_t orders[kSortRun];
  std::int32_t ranks[kSortRun];
  std::uint64_t unsorted[kSortRun];
  for (std::int64_t i = 0; i < kSortRun; ++i) {
    orders[i] = order_of(keys[i], 32 - 8 * sizeof(Key));
    unsorted[i] = std::uint64_t{payloads[i]} << 32 | keys[i];
  }
  rank_run(ranks, orders);
  for (std::int64_t i = 0; i < kSortRun; ++i) records[ranks[i]] = unsorted[i];
}

template <typename Key>
void sort_rows(const View& records, const View& keys, const View& payloads, Key minus_infinity) {
  const std::int64_t count = keys.axes[1].extent;
  const std::int64_t whole = count - count % kSortRun;
  for (std::int64_t row = 0; row < keys.axes[0].extent; ++row) {
    auto* out = reinterpret_cast<std::uint64_t*>(records.base + records.axes[0].offset(row));
    const auto* key = reinterpret_cast<const Key*>(keys.base + keys.axes[0].offset(row));
    const auto* payload = reinterpret_cast<const std::uint32_t*>(payloads.base + payloads.axes[0].offset(row));
    for (std::int64_t i = 0; i < whole; i += kSortRun) sort_run(out + i, key + i, payload + i);
    if (whole == count) continue;
    // A negative NaN is the least key, so the filler sorts behind every real one.
    Key last_keys[kSortRun];
    std::uint32_t last_payloads[kSortRun] = {};
    std::uint64_t last[kSortRun];
    std::fill(std::copy(key + whole, key + count, last_keys), std::end(last_keys), static_cast<Key>(~0U));
    std::copy(payload + whole, payload + count, last_payloads);
    sort_run(last, last_keys, last_payloads);
    std::fill(last + count - whole, std::end(last), minus_infinity);
    std::copy_n(last, records.axes[1].extent - whole, out + whole);
  }
}

void sort_all_runs(const View& records, const View& keys, const View& payloads) {
  keys.type == DType::kF16 ? sort_rows<std::uint16_t>(records, keys, payloads, 0xfc00)
                           : sort_rows<std::uint32_t>(records, keys, payloads, 0xff800000);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(sort_all_runs);

void sort_runs(const View& records, const View& keys, const View& payloads) {
  HWY_DYNAMIC_DISPATCH(sort_all_runs)(records, keys, payloads);
}

}  // namespace tilehost::engine
#endif
