#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "tilehost/engine/sort.hpp"
#include "tilehost/engine/sort/order.hpp"

namespace tilehost::engine {
namespace {

using Counts = std::array<std::int64_t, 4>;

constexpr std::int64_t kEmpty = INT64_MIN;

// As `rank_records` makes them. A list of them has INT64_MAX before its first and kEmpty after its last.
using Rank = std::int64_t;
using Ranks = std::span<Rank>;

// Each step of a merge waits for the one before, so four run at once: inward from both ends, outward from the middle.
void merge_ranks(Ranks out, Ranks a, Ranks b) {
  const std::int64_t count = std::ssize(out);
  const std::int64_t middle = count / 2;
  if (count == 1) out[0] = (a.empty() ? b : a)[0];
  if (count <= 1) return;
  std::int64_t from_a = std::max<std::int64_t>(0, middle - std::ssize(b));
  for (std::int64_t open = std::min(middle, std::ssize(a)) - from_a; open > 0; open /= 2) {
    const std::int64_t guess = from_a + (open + 1) / 2;
    from_a += -std::int64_t{a[guess - 1] > b.data()[middle - guess]} & (open + 1) / 2;
  }
  struct Heads {
    const Rank* a;
    const Rank* b;

    Rank take_greater() {
      const std::int64_t takes_a = *a > *b;
      return std::max(*std::exchange(a, a + takes_a), *std::exchange(b, b + 1 - takes_a));
    }
    Rank take_lesser() {
      const std::int64_t takes_a = a[-1] < b[-1];
      return std::min(std::exchange(a, a - takes_a)[-1], std::exchange(b, b - 1 + takes_a)[-1]);
    }
  };
  Heads front = {a.data(), b.data()};
  Heads back = {a.data() + a.size(), b.data() + b.size()};
  Heads after_middle = {a.data() + from_a, b.data() + middle - from_a};
  Heads before_middle = after_middle;
  for (std::int64_t step = 0; step < (count + 3) / 4; ++step) {
    out[step] = front.take_greater();
    out[middle - 1 - step] = before_middle.take_lesser();
    out[middle + step] = after_middle.take_greater();
    out[count - 1 - step] = back.take_lesser();
  }
}

// Returns false, having written nothing, unless every list is sorted.
bool merge_all(std::uint64_t* out, std::span<const View> lists, int shift, const Counts& counts) {
  const std::int64_t total = counts[0] + counts[1] + counts[2] + counts[3];
  if (total >= INT32_MAX) return false;
  thread_local std::vector<Rank> storage;
  storage.resize(std::max<std::size_t>(storage.size(), 4 * total + 14));
  auto* const records = reinterpret_cast<std::uint64_t*>(storage.data());
  auto make = [next = storage.data() + total](std::int64_t count) mutable {
    next[0] = INT64_MAX;
    next[count + 1] = kEmpty;
    return Ranks(std::exchange(next, next + count + 2) + 1, count);
  };
  Ranks ranks[4];
  std::int64_t place = 0;
  for (std::size_t list = 0; list < 4; place += counts[list++]) {
    ranks[list] = make(counts[list]);
    if (counts[list] == 0) continue;
    std::memcpy(records + place, lists[list].base, counts[list] * sizeof *records);
    if (!rank_records(ranks[list], records + place, place, shift)) return false;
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
