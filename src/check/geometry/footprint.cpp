#include "tilehost/check/geometry/footprint.hpp"

#include <array>
#include <cstdlib>

#include "tilehost/engine/walk.hpp"

namespace tilehost::check {
namespace {

// Neither the order of the bytes matters here nor how often each is visited.
Box simplify(const engine::Box& nest, const engine::View& view) {
  Box box = {nest.bases[0] - view.base, view.element_size(), {}};
  std::vector<Repeat> loops;
  for (const engine::Loop& loop : std::span(nest.loops, nest.rank)) {
    if (loop.extent == 1 || loop.strides[0] == 0) continue;
    box.offset += std::min<std::int64_t>(0, (loop.extent - 1) * loop.strides[0]);
    loops.push_back({loop.extent, std::abs(loop.strides[0])});
  }
  std::sort(loops.begin(), loops.end(), [](Repeat a, Repeat b) { return a.stride < b.stride; });
  for (const Repeat& loop : loops) {
    if (box.axes.empty() && loop.stride <= box.row_bytes) {
      box.row_bytes += (loop.count - 1) * loop.stride;
    } else if (!box.axes.empty() && loop.stride == box.axes.back().count * box.axes.back().stride) {
      box.axes.back().count *= loop.count;
    } else {
      box.axes.push_back(loop);
    }
  }
  return box;
}

// Two boxes overlap if some row of one starts near enough to some row of the other. The distance between two rows is
// a sum of strides, so this searches for that sum, largest stride first. Axes with equal strides are one unknown,
// which is what makes interleaved tiles cost no more than single ones.
class Search {
 public:
  Search(const Pattern& one, const Box& box, const Pattern& other, const Box& other_box)
      : rows_{add(0, one, box), add(1, other, other_box)} {}

  std::optional<ByteRange> run() {
    std::int64_t least = rows_[0].begin - rows_[1].begin;
    std::int64_t reach = 0;
    for (int level = 0; level < size_; ++level) {
      Unknown& unknown = unknowns_[level];
      unknown.inner_reach = reach;
      reach += (unknown.most[0] + unknown.most[1]) * unknown.stride;
      least -= unknown.most[1] * unknown.stride;
    }
    const std::int64_t low = 1 - rows_[0].size() - least;
    const std::int64_t high = rows_[1].size() - 1 - least;
    if (high < 0 || low > reach || !solve(size_ - 1, low, high)) return std::nullopt;
    return rows_[0].clipped(rows_[1]);
  }

 private:
  struct Unknown {
    std::int64_t stride;
    std::int64_t most[2];  // Each side's last index.
    std::int64_t inner_reach;
  };

  ByteRange add(int side, const Pattern& pattern, const Box& box) {
    ByteRange row = ByteRange{0, box.row_bytes}.moved(pattern.first + box.offset);
    const std::int64_t step = std::abs(pattern.step);
    if (pattern.step < 0) row = row.moved((pattern.count - 1) * pattern.step);
    if (step <= box.row_bytes) {
      row.end += (pattern.count - 1) * step;
    } else if (pattern.count > 1) {
      add(side, {pattern.count, step});
    }
    for (const Repeat& axis : box.axes) add(side, axis);
    return row;
  }

  void add(int side, Repeat axis) {
    int level = 0;
    while (level < size_ && unknowns_[level].stride < axis.stride) ++level;
    if (level == size_ || unknowns_[level].stride != axis.stride) {
      for (int moved = size_++; moved > level; --moved) unknowns_[moved] = unknowns_[moved - 1];
      unknowns_[level] = {axis.stride, {0, 0}, 0};
    }
    unknowns_[level].most[side] += axis.count - 1;
  }

  // Whether the unknowns up to `level` can sum to something in [low, high]. If so, moves the rows to where they meet.
  bool solve(int level, std::int64_t low, std::int64_t high) {
    if (level < 0) return true;
    const auto& [stride, most, inner_reach] = unknowns_[level];
    const std::int64_t first = low <= inner_reach ? 0 : (low - inner_reach + stride - 1) / stride;
    const std::int64_t last = std::min(most[0] + most[1], high / stride);
    for (std::int64_t steps = first; steps <= last; ++steps) {
      if (!solve(level - 1, low - steps * stride, high - steps * stride)) continue;
      const std::int64_t lead = steps - most[1];
      rows_[lead > 0 ? 0 : 1] = rows_[lead > 0 ? 0 : 1].moved(std::abs(lead) * stride);
      return true;
    }
    return false;
  }

  std::array<Unknown, 2 * (engine::Box::kMaxLoops + 1)> unknowns_;
  int size_ = 0;
  std::array<ByteRange, 2> rows_;
};

// The first result of `search(pattern, box)` over the boxes that make up the pattern.
template <typename Searcher>
std::optional<ByteRange> search_boxes(const Pattern& pattern, const Searcher& search) {
  std::optional<ByteRange> found;
  if (pattern.holes == 0) {
    for (const Box& box : pattern.footprint->boxes()) {
      if (!found) found = search(pattern, box);
    }
    return found;
  }
  const Pattern periods = {nullptr, pattern.span().begin, Pattern::kPeriod * pattern.step,
                           pattern.count / Pattern::kPeriod};
  for_each_run(0, ~pattern.holes, [&](ByteRange places) {
    if (!found) found = search(periods, Box{places.begin * pattern.step, places.size() * pattern.step, {}});
  });
  return found;
}

}  // namespace

Footprint::Footprint(const engine::View& view) {
  const engine::View* views[] = {&view};
  engine::walk_boxes(views, [&](engine::Box& nest) { boxes_.push_back(simplify(nest, view)); });
  for (const Box& box : boxes_) {
    ByteRange span = ByteRange{0, box.row_bytes}.moved(box.offset);
    std::int64_t bytes = box.row_bytes;
    hash_ = mix(mix(mix(hash_, box.axes.size() + 1), box.offset), box.row_bytes);
    for (const Repeat& axis : box.axes) {
      span.end += (axis.count - 1) * axis.stride;
      bytes *= axis.count;
      hash_ = mix(mix(hash_, axis.count), axis.stride);
    }
    span_ = span_.joined(span);
    bytes_ += bytes;
  }
  dense_ = boxes_.size() == 1 && boxes_.front().axes.empty();
}

const Footprint& Footprint::one_byte() {
  static const auto& footprint = *new Footprint(engine::View::dense(nullptr, engine::DType::kU8, 1));
  return footprint;
}

std::optional<ByteRange> find_overlap(const Pattern& one, const Pattern& other) {
  if (!one.span().meets(other.span())) return std::nullopt;
  if (one.count == 1 && other.count == 1 && one.footprint->is_dense() && other.footprint->is_dense()) {
    return one.span().clipped(other.span());
  }
  return search_boxes(one, [&](const Pattern& places, const Box& box) {
    return search_boxes(other, [&](const Pattern& other_places, const Box& other_box) {
      return Search(places, box, other_places, other_box).run();
    });
  });
}

}  // namespace tilehost::check
