// Chooses the inner loops of a copy.
#include <algorithm>
#include <bit>
#include <limits>
#include <memory>

#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/move/kernels.hpp"
#include "tilehost/engine/per_thread.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::engine {
namespace {

using moving::Byte;
using moving::Nest;
using moving::Step;

constexpr Step kOnce = {1, 0, 0};
// Shorter runs are mostly partial cache lines.
constexpr std::int64_t kShortestStream = 64;
constexpr std::int64_t kShortestBatch = 4;

Byte* bytes(std::byte* address) { return reinterpret_cast<Byte*>(address); }

bool is_contiguous(const Step& step, std::int64_t size) { return step.to == size && step.from == size; }

// Whether vectors can rearrange the units: they are lanes, and the destination's are side by side.
bool is_shuffle(const Nest& nest) {
  return nest.inner.to == nest.bytes && nest.bytes <= 8 && std::has_single_bit(static_cast<std::uint64_t>(nest.bytes));
}

bool makes_whole_lines(const Byte* to, const Nest& nest) {
  const std::int64_t places = reinterpret_cast<std::intptr_t>(to) | nest.bytes * nest.inner.count | nest.outer.to;
  return (nest.bytes == moving::kShortRun || nest.bytes == moving::kShortRun / 2) && nest.inner.to == nest.bytes &&
         places % kShortestStream == 0;
}

void copy_runs(Byte* to, const Byte* from, const Nest& nest, Stores stores) {
  if (stores == Stores::kStreaming) {
    if (nest.bytes >= kShortestStream) return moving::stream_runs(to, from, nest);
    if (makes_whole_lines(to, nest)) return moving::stream_pieces(to, from, nest);
  }
  moving::copy_runs(to, from, nest);
}

bool fills_squares(const Nest& nest) {
  return std::min(nest.inner.count, nest.outer.count) * nest.bytes >= moving::kShortestTurn;
}

// One loop is contiguous in the destination, and the other in the source.
void transpose(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  const auto is_narrow = [&](std::int64_t ways, std::int64_t pitch) {
    return pitch == ways * nest.bytes && ways > 1 && (ways <= 3 || pitch < moving::kShortestTurn);
  };
  if (is_narrow(nest.inner.count, nest.outer.to)) return moving::zip(to, from, nest, batch);
  if (is_narrow(nest.outer.count, nest.inner.from)) return moving::unzip(to, from, nest, batch);
  if (fills_squares(nest)) return moving::turn(to, from, nest, batch);
  const Nest units = nest.inner.count < nest.outer.count ? Nest{nest.bytes, nest.outer, nest.inner} : nest;
  for (std::int64_t at = 0; at < batch.count; ++at)
    moving::copy_runs(to + at * batch.to, from + at * batch.from, units);
}

[[gnu::always_inline]] inline void copy_nest(Byte* to, const Byte* from, const Nest& nest, Stores stores) {
  if (is_shuffle(nest)) {
    if (nest.inner.from == 0) return moving::spread(to, from, nest);
    if (nest.outer.from == nest.bytes) return transpose(to, from, nest, kOnce);
    if (nest.inner.from == 2 * nest.bytes || nest.inner.from == 4 * nest.bytes) return moving::thin(to, from, nest);
  }
  copy_runs(to, from, nest, stores);
}

[[gnu::always_inline]] inline void copy_block(const Block& block, std::int64_t size, Stores stores) {
  const Plane& to = block.planes[0];
  const Plane& from = block.planes[1];
  const Step along = {block.length, to.stride, from.stride};
  const Step rows = {block.rows, to.row_stride, from.row_stride};
  const Nest nest = is_contiguous(along, size) ? Nest{size * block.length, rows, kOnce} : Nest{size, along, rows};
  copy_nest(bytes(to.base), bytes(from.base), nest, stores);
}

Step step_of(const Box& box, int level) {
  const Loop& loop = box.loops[level];
  return level < box.rank ? Step{loop.extent, loop.strides[0], loop.strides[1]} : kOnce;
}

// Puts the loop that is contiguous in the source next to loop `first`, so that both sides use whole cache lines.
Nest inner_nest(Box& box, int first, std::int64_t size) {
  for (int level = first + 2; level < box.rank && box.loops[first].strides[1] != 0; ++level) {
    if (box.loops[level].strides[1] != size) continue;
    for (; level > first + 1; --level) std::swap(box.loops[level], box.loops[level - 1]);
    break;
  }
  return {size, step_of(box, first), step_of(box, first + 1)};
}

// How the inner loops of a box are run.
struct Plan {
  Nest nest;
  Step batch;
  bool transposes;
  int first_outer;
};

Plan plan_box(Box& box, std::int64_t size) {
  const int first = is_contiguous(step_of(box, 0), size) ? 1 : 0;
  if (first == 1) size *= box.loops[0].extent;
  Nest nest = inner_nest(box, first, size);
  if (is_shuffle(nest) && nest.inner.from != 0 && nest.outer.from == size) {
    // Each batch costs a call, so a very short loop goes outside.
    if (step_of(box, first + 2).count < std::min<std::int64_t>(kShortestBatch, step_of(box, first + 3).count)) {
      std::swap(box.loops[first + 2], box.loops[first + 3]);
    }
    return {nest, step_of(box, first + 2), true, first + 3};
  }
  // With the shorter of two crossing loops inside, few streams are open at once.
  if (size >= moving::kShortRun && nest.inner.to == size && nest.outer.from == size &&
      nest.outer.count < nest.inner.count) {
    std::swap(nest.inner, nest.outer);
  }
  return {nest, kOnce, false, first + 2};
}

void copy_box(const Box& box, const Plan& plan, Stores stores) {
  for_each_base<2>(box, plan.first_outer, [&](std::byte* const* bases) {
    if (plan.transposes) return transpose(bytes(bases[0]), bytes(bases[1]), plan.nest, plan.batch);
    copy_nest(bytes(bases[0]), bytes(bases[1]), plan.nest, stores);
  });
}

void turn_nibbles_singly(Byte* to, const Byte* from, const Step& along, const Step& pair) {
  for (std::int64_t left = along.count; left > 0; --left, to += along.to, from += along.from) {
    to[0] = (from[0] & 0x0F) | from[pair.from] << 4;
    to[pair.to] = from[0] >> 4 | (from[pair.from] & 0xF0);
  }
}

void turn_nibble_box(Box& box, const Step& pair) {
  const Nest nest = inner_nest(box, 0, 1);
  const bool vectors = nest.inner.to == 1 && nest.outer.from == 1 && fills_squares(nest);
  for_each_base<2>(box, vectors ? 3 : 1, [&](std::byte* const* bases) {
    if (vectors) return moving::turn_nibbles(bytes(bases[0]), bytes(bases[1]), nest, step_of(box, 2), pair);
    turn_nibbles_singly(bytes(bases[0]), bytes(bases[1]), nest.inner, pair);
  });
}

void copy_boxes(const View& to, const View& from, Stores stores) {
  const View* const views[] = {&to, &from};
  walk_boxes(views, [size = to.element_size(), stores](Box& box) { copy_box(box, plan_box(box, size), stores); });
}

// A bound on how far from its base a view reaches. It is quicker than the span, and settles most copies.
std::int64_t radius_of(const View& view) {
  std::int64_t radius = view.element_size();
  for (int index = 0; index < view.rank; ++index) {
    const Axis& axis = view.axes[index];
    radius += axis.extent * (std::abs(axis.stride) + (axis.tile == 0 ? 0 : std::abs(axis.tile_stride)));
  }
  return radius;
}

std::int64_t bytes_between(const void* to, const void* from) {
  return reinterpret_cast<std::intptr_t>(to) - reinterpret_cast<std::intptr_t>(from);
}

bool is_same_layout(const View& to, const View& from) {
  return std::equal(to.axes, to.axes + to.rank, from.axes, [](const Axis& mine, const Axis& theirs) {
    return mine.extent == 1 || (mine.stride == theirs.stride && mine.tile == theirs.tile &&
                                (mine.tile == 0 || mine.tile_stride == theirs.tile_stride));
  });
}

// False if the spans turn out to be apart.
bool copy_overlapping(const View& to, const View& from) {
  if (to.base == from.base && is_same_layout(to, from)) return true;
  if (are_apart(to, from)) return false;
  const auto saved = std::make_unique_for_overwrite<std::byte[]>(to.bytes());
  View dense = packed_like(saved.get(), to.type, to);
  dense.masked = to.masked;
  dense.mask = to.mask;
  copy_boxes(dense, from, Stores::kCached);
  dense.masked = from.masked;
  dense.mask = from.mask;
  copy_boxes(to, dense, Stores::kCached);
  return true;
}

// A kernel's loop moves the same few layouts again and again, and lowering one takes as long as copying a small tile.
class RecentCopies {
 public:
  // Copies as an earlier copy of these layouts did. False if there was none, or if the sides may overlap.
  bool repeat(const View& to, const View& from, std::int64_t apart, Stores stores) {
    for (Entry& entry : entries_) {
      if (!is_alike(to, entry.to) || !is_alike(from, entry.from) || apart < entry.radii) continue;
      entry.box.bases[0] = to.base;
      entry.box.bases[1] = from.base;
      copy_box(entry.box, entry.plan, stores);
      return true;
    }
    return false;
  }

  // Remembers the copy if it is a single box.
  void copy(const View& to, const View& from, std::int64_t radii, Stores stores) {
    const View* const views[] = {&to, &from};
    walk_boxes(views, [&](Box& box) {
      const Plan plan = plan_box(box, to.element_size());
      copy_box(box, plan, stores);
      std::int64_t count = 1;
      for (int level = 0; level < box.rank; ++level) count *= box.loops[level].extent;
      if (count != to.count() || to.masked || from.masked) return;
      Entry& entry = entries_[oldest_++ % std::size(entries_)];
      entry.to = to;
      entry.from = from;
      entry.radii = radii;
      entry.plan = plan;
      entry.box.rank = box.rank;
      std::copy_n(box.loops, box.rank, entry.box.loops);
    });
  }

 private:
  struct Entry {
    View to;
    View from;
    std::int64_t radii = std::numeric_limits<std::int64_t>::max();
    Plan plan;
    Box box;
  };

  static bool is_alike(const View& view, const View& kept) {
    if (view.rank != kept.rank || view.type != kept.type || view.masked) return false;
    return std::equal(view.axes, view.axes + view.rank, kept.axes, [](const Axis& a, const Axis& b) {
      return ((a.extent ^ b.extent) | (a.stride ^ b.stride) | (a.tile ^ b.tile) | (a.tile_stride ^ b.tile_stride)) == 0;
    });
  }

  Entry entries_[6];
  std::size_t oldest_ = 0;
};

[[gnu::noinline]] void copy_any(const View& to, const View& from, Stores stores) {
  const std::int64_t apart = std::abs(bytes_between(to.base, from.base));
  const View* const views[] = {&to, &from};
  if (Block block; as_one_block(views, block)) {
    const std::int64_t size = to.element_size();
    const auto radius = [&](const Plane& plane) {
      return (block.rows - 1) * std::abs(plane.row_stride) + (block.length - 1) * std::abs(plane.stride) + size;
    };
    if (apart < radius(block.planes[0]) + radius(block.planes[1]) && copy_overlapping(to, from)) return;
    return copy_block(block, size, stores);
  }
  RecentCopies& recent = of_this_thread<RecentCopies>();
  if (recent.repeat(to, from, apart, stores)) return;
  const std::int64_t radii = radius_of(to) + radius_of(from);
  if (apart >= radii) return recent.copy(to, from, radii, stores);
  if (!copy_overlapping(to, from)) copy_boxes(to, from, stores);
}

// Most copies are between row-major matrices that are far apart. False for any other.
[[gnu::always_inline]] inline bool copy_plain_rows(const View& to, const View& from, Stores stores) {
  if (to.rank != 2 || to.masked || from.masked) return false;
  const std::int64_t size = to.element_size();
  const Step rows = {to.axes[0].extent, to.axes[0].stride, from.axes[0].stride};
  const std::int64_t length = to.axes[1].extent * size;
  const std::int64_t irregular = to.axes[0].tile | to.axes[1].tile | from.axes[0].tile | from.axes[1].tile |
                                 (to.axes[1].stride ^ size) | (from.axes[1].stride ^ size);
  if (irregular != 0 || length < moving::kShortRun || rows.count <= 0 || (rows.to | rows.from) < 0) return false;
  if (std::abs(bytes_between(to.base, from.base)) < (rows.count - 1) * std::max(rows.to, rows.from) + length)
    return false;
  const Nest nest = is_contiguous(rows, length) ? Nest{rows.count * length, kOnce, kOnce} : Nest{length, rows, kOnce};
  copy_runs(bytes(to.base), bytes(from.base), nest, stores);
  return true;
}

}  // namespace

void copy(const View& to, const View& from, Stores stores) {
  if (!copy_plain_rows(to, from, stores)) copy_any(to, from, stores);
}

void transpose_nibbles(const View& to, const View& from) {
  View squares[] = {to, from};
  const int last = to.rank - 1;
  squares[0].rank = squares[1].rank = last;
  const Step pair = {2, to.axes[last].stride, from.axes[last].stride};
  const View* const views[] = {&squares[0], &squares[1]};
  walk_boxes(views, [&pair](Box& box) { turn_nibble_box(box, pair); });
}

void fill(const View& to, std::uint64_t bits) {
  walk({&to}, [bits, size = to.element_size()](const Block& block) {
    const Plane& plane = block.planes[0];
    const Nest nest = {size, {block.length, plane.stride, 0}, {block.rows, plane.row_stride, 0}};
    copy_nest(bytes(plane.base), reinterpret_cast<const Byte*>(&bits), nest, Stores::kCached);
  });
}

}  // namespace tilehost::engine
