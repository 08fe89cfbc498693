#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "tilehost/engine/sort.hpp"
#include "tilehost/engine/sort/order.hpp"
#include "tilehost/engine/sort/ranks.hpp"

namespace tilehost::engine {
namespace {

using Counts = std::array<std::int64_t, 4>;

// Returns false, having written nothing, unless every list is sorted.
bool merge_all(std::uint64_t* out, std::span<const View> lists, int shift, const Counts& counts) {
  const std::int64_t total = counts[0] + counts[1] + counts[2] + counts[3];
  if (total >= INT32_MAX) return false;
  thread_local std::vector<Rank> storage;
  storage.resize(std::max<std::size_t>(storage.size(), 4 * total + 7 * kRankPadding));
  auto* const records = reinterpret_cast<std::uint64_t*>(storage.data());
  auto make = [next = storage.data() + total](std::int64_t count) mutable {
    return Ranks(std::exchange(next, next + count + kRankPadding), count);
  };
  Ranks ranks[4];
  std::int64_t place = 0;
  for (std::size_t list = 0; list < 4; place += counts[list++]) {
    ranks[list] = make(counts[list]);
    const std::byte* const first = counts[list] == 0 ? nullptr : lists[list].base;
    if (!rank_records(ranks[list], first, place, shift)) return false;
    if (first != nullptr) std::memcpy(records + place, first, counts[list] * sizeof *records);
  }
  const Ranks left = make(counts[0] + counts[1]);
  const Ranks right = make(counts[2] + counts[3]);
  const Ranks all = make(total);
  merge_ranks(left, ranks[0], ranks[1]);
  merge_ranks(right, ranks[2], ranks[3]);
  merge_ranks(all, left, right);
  for (const Rank rank : all) *out++ = records[static_cast<std::uint32_t>(~rank)];
  return true;
}

// Takes the greatest head each time.
Counts merge_in_turn(std::byte* out, std::span<const View> lists, int shift, MergeUntil until) {
  const std::uint64_t* records[4] = {};
  std::int64_t counts[4] = {};
  // A key's two low bits name its list, so that comparing keys also settles ties.
  const auto key_at = [&](std::size_t list, std::int64_t at) {
    if (at >= counts[list]) [[unlikely]]
      return kEmpty;
    return std::int64_t{order_of(records[list][at], shift)} * 4 + static_cast<std::int64_t>(3 - list);
  };
  Counts taken = {};
  std::int64_t heads[4] = {kEmpty, kEmpty, kEmpty, kEmpty};
  // The key behind each head, worked out a step early so that the next winner does not wait for it.
  std::int64_t seconds[4] = {};
  for (std::size_t list = 0; list < lists.size(); ++list) {
    records[list] = reinterpret_cast<const std::uint64_t*>(lists[list].base);
    counts[list] = lists[list].axes[0].extent;
    if (counts[list] == 0 && until == MergeUntil::kOneEmpty) return taken;
    heads[list] = key_at(list, 0);
    seconds[list] = key_at(list, 1);
  }
  std::sort(std::begin(heads), std::end(heads));
  auto [fourth, third, second, first] = heads;
  for (auto* next = reinterpret_cast<std::uint64_t*>(out); first != kEmpty;) {
    const std::size_t list = ~first & 3;
    const std::int64_t entering = seconds[list];
    const std::int64_t at = taken[list]++;
    *next++ = records[list][at];
    if (entering == kEmpty && until == MergeUntil::kOneEmpty) break;
    seconds[list] = key_at(list, at + 2);
    first = std::max(second, entering);
    second = std::max(third, std::min(second, entering));
    third = std::max(fourth, std::min(third, entering));
    fourth = std::min(fourth, entering);
  }
  return taken;
}

}  // namespace

Counts merge(std::byte* out, std::span<const View> lists, DType key, MergeUntil until) {
  const int shift = key == DType::kF16 ? 16 : 0;
  Counts counts = {};
  std::transform(lists.begin(), lists.end(), counts.begin(), [](const View& list) { return list.axes[0].extent; });
  if (until == MergeUntil::kAllEmpty && merge_all(reinterpret_cast<std::uint64_t*>(out), lists, shift, counts))
    return counts;
  return merge_in_turn(out, lists, shift, until);
}

Counts merge_rows(std::byte* out, std::span<const View> lists, DType key, MergeUntil until) {
  Counts counts = {};
  for (std::int64_t row = 0; row < lists[0].axes[0].extent; ++row) {
    View rows[4];
    std::int64_t total = 0;
    for (std::size_t list = 0; list < lists.size(); ++list) {
      const View& whole = lists[list];
      rows[list] = View::dense(whole.base + whole.axes[0].offset(row), DType::kU64, whole.axes[1].extent);
      total += whole.axes[1].extent;
    }
    counts = merge(out + row * total * kRecordBytes, {rows, lists.size()}, key, until);
  }
  return counts;
}

}  // namespace tilehost::engine
