#include <algorithm>

#include "tilehost/engine/sort.hpp"
#include "tilehost/engine/sort/order.hpp"

namespace tilehost::engine {

std::array<std::int64_t, 4> merge(std::byte* out, std::span<const View> lists, DType key, MergeUntil until) {
  constexpr std::int64_t kEmpty = INT64_MIN;
  const int shift = key == DType::kF16 ? 16 : 0;
  std::array<std::int64_t, 4> taken = {};
  const auto record = [&](std::size_t list, std::int64_t at) {
    return reinterpret_cast<const std::uint64_t*>(lists[list].base)[at];
  };
  // A head's two low bits name its list, so that one maximum finds the winner and settles ties.
  const auto head = [&](std::size_t list, std::int64_t at) {
    if (list >= lists.size() || at >= lists[list].axes[0].extent) return kEmpty;
    return std::int64_t{order_of(record(list, at), shift)} * 4 + static_cast<std::int64_t>(3 - list);
  };
  std::array<std::int64_t, 4> heads = {head(0, 0), head(1, 0), head(2, 0), head(3, 0)};
  if (until == MergeUntil::kOneEmpty && std::count(heads.begin(), heads.begin() + std::ssize(lists), kEmpty) > 0)
    return taken;
  for (auto* next = reinterpret_cast<std::uint64_t*>(out);;) {
    const std::int64_t best = std::max(std::max(heads[0], heads[1]), std::max(heads[2], heads[3]));
    if (best == kEmpty) return taken;
    const std::size_t list = ~best & 3;
    *next++ = record(list, taken[list]);
    heads[list] = head(list, ++taken[list]);
    if (heads[list] == kEmpty && until == MergeUntil::kOneEmpty) return taken;
  }
}

}  // namespace tilehost::engine
