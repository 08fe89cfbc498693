#include "tilehost/dialects/sima_ev/overlap.hpp"

#include <algorithm>
#include <vector>

#include "tilehost/engine/walk.hpp"

namespace tilehost::sima_ev {
namespace {

using engine::Axis;
using engine::ByteSpan;
using engine::View;

ByteSpan addresses_of(const View& view) {
  const ByteSpan span = view.span();
  const auto base = reinterpret_cast<std::intptr_t>(view.base);
  return {base + span.begin, base + span.end};
}

// Whether each axis steps over everything inside it, as it does in any slice or permutation of an array.
bool is_nested(const View& view) {
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.axes[axis].extent == 1) continue;
    const std::int64_t step = std::abs(view.axes[axis].stride);
    std::int64_t inside = view.element_size();
    for (int other = 0; other < view.rank; ++other) {
      const Axis& inner = view.axes[other];
      if (other != axis && std::abs(inner.stride) <= step) inside += (inner.extent - 1) * std::abs(inner.stride);
    }
    if (step < inside) return false;
  }
  return true;
}

// One flag for each byte of a range of addresses.
class ByteSet {
 public:
  explicit ByteSet(ByteSpan range) : range_(range), flags_(range.end - range.begin) {}

  // Whether the set already has any of the view's bytes.
  bool meets(View view, bool add) {
    for (int axis = 0; axis < view.rank && !add; ++axis) {
      if (view.axes[axis].stride == 0) view.axes[axis].extent = 1;
    }
    bool met = false;
    engine::walk({&view}, [&](const engine::Block& block) {
      for (std::int64_t row = 0; row < block.rows && !met; ++row) {
        for (std::int64_t at = 0; at < block.length; ++at) {
          const auto first = reinterpret_cast<std::intptr_t>(block.planes[0].row(row) + at * block.planes[0].stride);
          const std::int64_t last = std::min(first + view.element_size(), range_.end);
          for (std::int64_t address = std::max(first, range_.begin); address < last; ++address) {
            met |= flags_[address - range_.begin];
            if (add) flags_[address - range_.begin] = true;
          }
        }
      }
    });
    return met;
  }

 private:
  ByteSpan range_;
  std::vector<bool> flags_;
};

}  // namespace

bool overlaps_itself(const View& view) {
  if (view.count() == 0 || is_nested(view)) return false;
  const ByteSpan range = addresses_of(view);
  // This also bounds the search by the size of real memory.
  if (view.bytes() > range.end - range.begin) return true;
  return ByteSet(range).meets(view, true);
}

bool overlap(const View& first, const View& second) {
  if (first.count() == 0 || second.count() == 0) return false;
  const ByteSpan one = addresses_of(first);
  const ByteSpan other = addresses_of(second);
  const ByteSpan common = {std::max(one.begin, other.begin), std::min(one.end, other.end)};
  if (common.begin >= common.end) return false;
  ByteSet bytes(common);
  bytes.meets(first, true);
  return bytes.meets(second, false);
}

}  // namespace tilehost::sima_ev
