#include <algorithm>

#include "tilehost/engine/sort.hpp"
#include "tilehost/engine/sort/order.hpp"

namespace tilehost::engine {

std::array<std::int64_t, 4> merge(std::byte* out, std::span<const View> lists, DType key, MergeUntil until) {
  constexpr std::int64_t kEmpty = INT64_MIN;
  const int shift = key == DType::kF16 ? 16 : 0;
  const std::uint64_t* records[4] = {};
  std::int64_t counts[4] = {};
  // A key's two low bits name its list, so that comparing keys also settles ties.
  const auto key_at = [&](std::size_t list, std::int64_t at) {
    if (at >= counts[list]) [[unlikely]]
      return kEmpty;
    return std::int64_t{order_of(records[list][at], shift)} * 4 + static_cast<std::int64_t>(3 - list);
  };
  std::array<std::int64_t, 4> taken = {};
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

}  // namespace tilehost::engine
