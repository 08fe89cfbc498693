#include "tilehost/engine/walk.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::engine {
namespace {

std::int64_t remainder(std::int64_t index, std::int64_t tile) { return index - quotient(index, tile) * tile; }

// Whether the axis is really cut: runs that follow on from each other are a plain axis.
bool is_cut(const Axis& axis) { return axis.tile != 0 && axis.tile_stride != axis.tile * axis.stride; }

std::int64_t offset_of(const Axis& axis, std::int64_t index) {
  if (axis.tile == 0) return index * axis.stride;
  const std::int64_t run = quotient(index, axis.tile);
  return run * axis.tile_stride + (index - run * axis.tile) * axis.stride;
}

// Turns each axis into plain loops, depth first. An axis that is no single nest, such as one with a short last run,
// forks into several, and each path to the end is a box.
template <std::size_t Count>
class Lowering {
 public:
  Lowering(Views views, Visitor<Box&> visit) : visit_(visit), rank_(views[0]->rank) {
    for (std::size_t view = 0; view < Count; ++view) {
      views_[view] = views[view < views.size() ? view : 0];
      if (!views_[view]->masked) continue;
      masked_ = true;
      mask_ = {mask_.low & views_[view]->mask.low, mask_.high & views_[view]->mask.high};
    }
  }

  void run() {
    for (int axis = 0; axis < rank_; ++axis) {
      if (views_[0]->axes[axis].extent <= 0) return;
    }
    Bases bases;
    for (std::size_t view = 0; view < Count; ++view) bases[view] = views_[view]->base;
    lower_from(0, bases, 0);
  }

 private:
  using Bases = std::array<std::byte*, Count>;
  struct Step {
    std::int64_t extent;
    std::array<std::int64_t, Count> strides;
  };

  void lower_from(int axis, const Bases& bases, int depth) {
    for (; axis < rank_; ++axis) {
      const std::int64_t extent = views_[0]->axes[axis].extent;
      if (masked_ && axis == rank_ - 1) return lower_lanes(axis, bases, depth);
      if (extent == 1) continue;
      if (largest_cut(axis, extent) != 0) return lower_nested(axis, extent, bases, depth);
      depth = push(depth, axis, extent, 1);
    }
    emit(bases, depth);
  }

  // `extent` indices that start on a boundary of every tile that cuts them.
  void lower_nested(int axis, std::int64_t extent, const Bases& bases, int depth) {
    const std::int64_t tile = largest_cut(axis, extent);
    if (tile == 0) return lower_from(axis + 1, bases, push(depth, axis, extent, 1));
    for (const View* view : views_) {
      const Axis& other = view->axes[axis];
      if (is_cut(other) && other.tile < tile && remainder(tile, other.tile) != 0) {
        return lower_pieces(axis, {0, extent}, bases, depth);
      }
    }
    const std::int64_t runs = quotient(extent, tile);
    lower_nested(axis, tile, bases, push(depth, axis, runs, tile));
    if (runs * tile < extent) lower_nested(axis, extent - runs * tile, moved(bases, axis, runs * tile), depth);
  }

  // Any range of indices, cut at every view's boundaries.
  void lower_pieces(int axis, LaneRun range, const Bases& bases, int depth) {
    while (range.length() > 0) {
      std::int64_t end = range.end;
      for (const View* view : views_) {
        const Axis& cut = view->axes[axis];
        if (is_cut(cut)) end = std::min(end, (quotient(range.begin, cut.tile) + 1) * cut.tile);
      }
      lower_from(axis + 1, moved(bases, axis, range.begin), push(depth, axis, end - range.begin, 1));
      range.begin = end;
    }
  }

  void lower_lanes(int axis, const Bases& bases, int depth) {
    const std::int64_t extent = views_[0]->axes[axis].extent;
    const bool plain = largest_cut(axis, extent) == 0;
    for (LaneRun run = next_run(mask_, 0, extent); run.length() > 0;) {
      LaneRun next = next_run(mask_, run.end, extent);
      if (plain) {
        // Evenly spaced runs, as in a mask of every other lane, are one more loop.
        const std::int64_t period = next.begin - run.begin;
        std::int64_t runs = 1;
        for (; next.length() == run.length() && next.begin == run.begin + runs * period; ++runs) {
          next = next_run(mask_, next.end, extent);
        }
        emit(moved(bases, axis, run.begin), push(push(depth, axis, runs, period), axis, run.length(), 1));
      } else if (run.begin == 0) {
        lower_nested(axis, run.end, bases, depth);
      } else {
        lower_pieces(axis, run, bases, depth);
      }
      run = next;
    }
  }

  // The largest tile that cuts the first `extent` indices, or 0.
  std::int64_t largest_cut(int axis, std::int64_t extent) const {
    std::int64_t largest = 0;
    for (const View* view : views_) {
      const Axis& cut = view->axes[axis];
      if (is_cut(cut) && cut.tile < extent) largest = std::max(largest, cut.tile);
    }
    return largest;
  }

  Bases moved(Bases bases, int axis, std::int64_t index) const {
    for (std::size_t view = 0; view < Count; ++view) bases[view] += offset_of(views_[view]->axes[axis], index);
    return bases;
  }

  // Adds a loop of `extent` steps of `step` indices, and returns the new depth.
  int push(int depth, int axis, std::int64_t extent, std::int64_t step) {
    if (extent == 1) return depth;
    steps_[depth].extent = extent;
    for (std::size_t view = 0; view < Count; ++view) {
      steps_[depth].strides[view] = offset_of(views_[view]->axes[axis], step);
    }
    return depth + 1;
  }

  // The first view that moves along both, at different rates, decides.
  static bool belongs_inside(const Step& step, const Step& other) {
    for (std::size_t view = 0; view < Count; ++view) {
      const std::int64_t mine = std::abs(step.strides[view]);
      const std::int64_t theirs = std::abs(other.strides[view]);
      if (mine != 0 && theirs != 0 && mine != theirs) return mine < theirs;
    }
    return false;
  }

  static bool continues(const Step& step, const Loop& inner) {
    bool joined = true;
    for (std::size_t view = 0; view < Count; ++view) joined &= step.strides[view] == inner.strides[view] * inner.extent;
    return joined;
  }

  void emit(const Bases& bases, int depth) {
    const Step* order[Box::kMaxLoops];
    for (int sorted = 0; sorted < depth; ++sorted) {
      const Step& step = steps_[depth - 1 - sorted];
      int place = sorted;
      for (; place > 0 && belongs_inside(step, *order[place - 1]); --place) order[place] = order[place - 1];
      order[place] = &step;
    }
    Box box;
    for (std::size_t view = 0; view < Count; ++view) box.bases[view] = bases[view];
    int rank = 0;
    for (int level = 0; level < depth; ++level) {
      const Step& step = *order[level];
      if (rank > 0 && continues(step, box.loops[rank - 1])) {
        box.loops[rank - 1].extent *= step.extent;
        continue;
      }
      box.loops[rank].extent = step.extent;
      for (std::size_t view = 0; view < Count; ++view) box.loops[rank].strides[view] = step.strides[view];
      ++rank;
    }
    for (; rank < 2; ++rank) {
      box.loops[rank] = {1, {}};
      // A lone element counts as contiguous.
      for (std::size_t view = 0; rank == 0 && view < Count; ++view) {
        box.loops[0].strides[view] = views_[view]->element_size();
      }
    }
    box.rank = rank;
    visit_(box);
  }

  Visitor<Box&> visit_;
  int rank_;
  bool masked_ = false;
  LaneMask mask_ = {~std::uint64_t{0}, ~std::uint64_t{0}};
  std::array<const View*, Count> views_;
  std::array<Step, Box::kMaxLoops> steps_;  // Outermost first.
};

template <std::size_t Count>
void walk_blocks_of(Views views, Visitor<const Block&> visit) {
  const auto visit_box = [visit](const Box& box) {
    Block block;
    block.rows = box.loops[1].extent;
    block.length = box.loops[0].extent;
    for (std::size_t view = 0; view < Count; ++view) {
      block.planes[view] = {nullptr, box.loops[1].strides[view], box.loops[0].strides[view]};
    }
    for_each_base<Count>(box, 2, [&](std::byte* const* bases) {
      for (std::size_t view = 0; view < Count; ++view) block.planes[view].base = bases[view];
      visit(block);
    });
  };
  Lowering<Count>(views, visit_box).run();
}

}  // namespace

void walk_boxes(Views views, Visitor<Box&> visit) {
  if (views.size() <= 2) return Lowering<2>(views, visit).run();
  Lowering<kMaxWalked>(views, visit).run();
}

void walk_blocks(Views views, Visitor<const Block&> visit) {
  if (views.size() <= 2) return walk_blocks_of<2>(views, visit);
  if (views.size() == 3) return walk_blocks_of<3>(views, visit);
  walk_blocks_of<kMaxWalked>(views, visit);
}

}  // namespace tilehost::engine
