// Visits views of equal extents together, as plain 2-D blocks, so that no operation needs a loop nest of its own.
//
// Tiled axes and lane masks end here: a block is dense in its indices, and holds only elements that take part. Every
// such element is visited once. Axes are nested so that the first view runs through memory in order, and joined where
// every view is contiguous across them. Each axis is walked upwards, and the order depends on the layouts alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

inline constexpr std::size_t kMaxWalked = 6;

// One view's part of a block. Strides are in bytes.
struct Plane {
  std::byte* base;
  std::int64_t row_stride;
  std::int64_t stride;

  std::byte* row(std::int64_t index) const { return base + index * row_stride; }
};

// Never empty. `planes[i]` belongs to the ith view.
struct Block {
  std::int64_t rows;
  std::int64_t length;
  Plane planes[kMaxWalked];
};

struct Loop {
  std::int64_t extent;
  std::int64_t strides[kMaxWalked];
};

// A whole nest of plain loops, for an operation that wants to choose its own inner ones.
struct Box {
  // Every loop beyond the first two at least doubles the element count.
  static constexpr int kMaxLoops = 48;

  std::byte* bases[kMaxWalked];
  int rank;               // At least 2: loops of extent 1 and stride 0 make up the number.
  Loop loops[kMaxLoops];  // Innermost first.
};

using Views = std::span<const View* const>;

// A reference to a callable that takes an Argument.
template <typename Argument>
class Visitor {
 public:
  template <typename Function>
  Visitor(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function),
        call_([](const void* self, Argument argument) { (*static_cast<const Function*>(self))(argument); }) {}

  void operator()(Argument argument) const { call_(function_, argument); }

 private:
  const void* function_;
  void (*call_)(const void*, Argument);
};

// The visitor may rearrange its box. A lane takes part if every masked view has it.
void walk_boxes(Views views, Visitor<Box&> visit);
void walk_blocks(Views views, Visitor<const Block&> visit);

// Runs the loops of `box` from `first` outwards, and calls `visit(bases)` at each step.
template <std::size_t Count, typename Function>
void for_each_base(const Box& box, int first, const Function& visit) {
  std::byte* bases[Count];
  for (std::size_t view = 0; view < Count; ++view) bases[view] = box.bases[view];
  std::int64_t left[Box::kMaxLoops];
  for (int level = first; level < box.rank; ++level) left[level] = box.loops[level].extent;
  for (;;) {
    visit(bases);
    int level = first;
    for (; level < box.rank && --left[level] == 0; ++level) {
      const Loop& loop = box.loops[level];
      left[level] = loop.extent;
      for (std::size_t view = 0; view < Count; ++view) bases[view] -= (loop.extent - 1) * loop.strides[view];
    }
    if (level >= box.rank) return;
    for (std::size_t view = 0; view < Count; ++view) bases[view] += box.loops[level].strides[view];
  }
}

// Makes the one block of views that are plain, unmasked, not empty and of rank 1 or 2. False for any others.
[[gnu::always_inline]] inline bool as_one_block(Views views, Block& block) {
  const View& lead = *views[0];
  const int last = lead.rank - 1;
  if (last != 0 && last != 1) return false;
  block.rows = last == 0 ? 1 : lead.axes[0].extent;
  block.length = lead.axes[last].extent;
  if (block.rows <= 0 || block.length <= 0) return false;
  const bool turned = last == 1 && block.rows > 1 &&
                      (block.length == 1 ||
                       (lead.axes[0].stride != 0 && std::abs(lead.axes[0].stride) < std::abs(lead.axes[1].stride)));
  if (turned) std::swap(block.rows, block.length);
  bool joined = true;
#pragma GCC unroll 6
  for (std::size_t index = 0; index < views.size(); ++index) {
    const View& view = *views[index];
    const Axis& outer = view.axes[turned ? last : 0];
    const Axis& inner = view.axes[turned ? 0 : last];
    if (view.masked || (outer.tile | inner.tile) != 0) return false;
    block.planes[index] = {view.base, outer.stride, inner.stride};
    joined &= outer.stride == inner.stride * block.length;
  }
  if (joined) block.length *= std::exchange(block.rows, 1);
  return true;
}

// Calls `visit(const Block&)`. There are 1 to kMaxWalked views.
template <typename Function>
[[gnu::always_inline]] inline void walk(Views views, const Function& visit) {
  if (Block block; as_one_block(views, block)) {
    visit(block);
  } else {
    walk_blocks(views, visit);
  }
}

// walk({&to, &from}, [&](const Block& block) { ... });
template <std::size_t Count, typename Function>
[[gnu::always_inline]] inline void walk(const View* const (&views)[Count], const Function& visit) {
  static_assert(Count <= kMaxWalked);
  walk(Views(views), visit);
}

}  // namespace tilehost::engine
