// Lowers the views of an element-wise operation to rows, and runs its kernel on them.
#include "tilehost/engine/map.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/map.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/map/pattern-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kPatternRows = 32;

[[noreturn]] HWY_NOINLINE void refuse_inputs() {
  throw std::invalid_argument("an element-wise operation was given the wrong number of inputs");
}

// How many bytes of each view's row repeat along it; 0 if its elements are adjacent.
template <std::size_t kViews>
using Periods = std::int64_t[kViews];

// `job` points at the inputs; those that repeat become patterns here, a few rows at a time.
template <std::size_t kViews>
HWY_INLINE void run_repeating(RowKernel kernel, Rows& job, const Periods<kViews>& periods) {
  Pattern patterns[kViews - 1][kPatternRows];
  RowInput sources[kViews - 1];
  std::int64_t batch = job.rows;
#pragma GCC unroll 3
  for (std::size_t input = 0; input + 1 < kViews; ++input) {
    sources[input] = job.in[input];
    if (periods[input + 1] == 0) continue;
    const bool per_row = sources[input].row_stride != 0 && job.rows > 1;
    job.in[input] = {patterns[input][0].bytes, per_row ? kPatternBytes : 0, RowInput::kRepeating};
    if (per_row) batch = kPatternRows;
  }
  for (std::int64_t left = job.rows; left > 0; left -= batch) {
    job.rows = std::min(left, batch);
#pragma GCC unroll 3
    for (std::size_t input = 0; input + 1 < kViews; ++input) {
      RowInput& source = sources[input];
      if (periods[input + 1] == 0) {
        job.in[input].base = source.base;
      } else {
        const std::int64_t count = source.row_stride == 0 ? 1 : job.rows;
        spread(patterns[input], count, source.base, source.row_stride, periods[input + 1]);
      }
      source.base += job.rows * source.row_stride;
    }
    kernel(job);
    job.out += job.rows * job.out_row_stride;
  }
}

template <std::size_t kViews>
HWY_INLINE void run_rows(RowKernel kernel, const Block& block, const Periods<kViews>& periods, const LaneMask* mask) {
  Rows job;
  job.rows = block.rows;
  job.length = block.length;
  job.mask = mask;
  job.out = block.planes[0].base;
  job.out_row_stride = block.planes[0].row_stride;
  std::int64_t repeating = 0;
#pragma GCC unroll 3
  for (std::size_t view = 1; view < kViews; ++view) {
    job.in[view - 1] = {block.planes[view].base, block.planes[view].row_stride, RowInput::kAdjacent};
    repeating |= periods[view];
  }
  if (repeating == 0) return kernel(job);
  run_repeating(kernel, job, periods);
}

template <std::size_t kViews>
void run_strided(RowKernel kernel, DType type, const Block& block);

template <std::size_t kViews>
HWY_INLINE void run_block(RowKernel kernel, DType type, const Block& block) {
  const int size = numeric::size_of(type);
  Periods<kViews> periods = {};
  bool strided = block.planes[0].stride != size;
#pragma GCC unroll 3
  for (std::size_t view = 1; view < kViews; ++view) {
    if (block.planes[view].stride == 0) periods[view] = size;
    strided |= block.planes[view].stride != 0 && block.planes[view].stride != size;
  }
  if (HWY_UNLIKELY(strided)) return run_strided<kViews>(kernel, type, block);
  run_rows(kernel, block, periods, nullptr);
}

// Elements that are not adjacent go through buffers.
template <std::size_t kViews>
void run_buffered(RowKernel kernel, DType type, Block block) {
  View views[kViews];
  AdjacentRows rows[kViews];
  Periods<kViews> periods = {};
  for (std::size_t view = 0; view < kViews; ++view) {
    Plane& plane = block.planes[view];
    if (view > 0 && plane.stride == 0 && block.length > 1) {
      periods[view] = numeric::size_of(type);
      continue;
    }
    views[view] = View(plane.base, type, {{block.rows, plane.row_stride}, {block.length, plane.stride}});
    rows[view].attach(views[view]);
    if (view > 0) rows[view].read();
    plane = {rows[view].base(), rows[view].row_stride(), numeric::size_of(type)};
  }
  run_rows(kernel, block, periods, nullptr);
  rows[0].write();
}

// Where the output stays in one place, each step must see the one before.
template <std::size_t kViews>
HWY_NOINLINE void run_strided(RowKernel kernel, DType type, const Block& block) {
  const Plane& out = block.planes[0];
  if (out.stride != 0 && (out.row_stride != 0 || block.rows == 1)) return run_buffered<kViews>(kernel, type, block);
  const bool along_row = out.stride == 0;
  Block part = {along_row ? block.length : 1, along_row ? 1 : block.length, {}};
  for (std::int64_t row = 0; row < block.rows; ++row) {
    for (std::size_t view = 0; view < kViews; ++view) {
      const Plane& plane = block.planes[view];
      part.planes[view] = {plane.row(row), plane.stride, plane.stride};
    }
    run_buffered<kViews>(kernel, type, part);
  }
}

// Rows whose elements are adjacent or repeat one short run, under any mask. The walker would
// cut these into short pieces, which the kernels have no need of.
template <std::size_t kViews>
bool run_masked_rows(RowKernel kernel, const View* const (&views)[kViews]) {
  const View& out = *views[0];
  if (out.rank != 1 && out.rank != 2) return false;
  const int size = out.element_size();
  const Rows shape = rows_of(out);
  Block block;
  block.rows = shape.rows;
  block.length = shape.length;
  Periods<kViews> periods = {};
  for (std::size_t view = 0; view < kViews; ++view) {
    const Axis& outer = views[view]->axes[0];
    const Axis& inner = views[view]->axes[out.rank - 1];
    if (out.rank == 2 && !steps_by(outer, outer.stride)) return false;
    block.planes[view] = {views[view]->base, outer.stride, size};
    if (steps_by(inner, size)) continue;
    const auto run = static_cast<std::uint64_t>(inner.tile * size);
    const bool one_run = inner.stride == size && inner.tile_stride == 0 && std::has_single_bit(run);
    if (view == 0 || !(steps_by(inner, 0) || (one_run && run <= kPatternBytes))) return false;
    periods[view] = inner.stride == 0 ? size : static_cast<std::int64_t>(run);
  }
  // A mask of leading lanes is only a shorter row.
  const LaneMask* mask = shape.mask;
  if (mask != nullptr) {
    const int width = width_of(*mask);
    block.length = std::min<std::int64_t>(block.length, width);
    if (std::popcount(mask->low) + std::popcount(mask->high) == width) mask = nullptr;
  }
  if (block.length > 0) run_rows(kernel, block, periods, mask);
  return true;
}

template <std::size_t kViews>
HWY_INLINE bool run_spaced_blocks(BlockKernel kernel, const View* const (&views)[kViews]) {
  Pattern scalars[kViews];
  Blocks job;
  if (!suit_blocks(views) || kernel == nullptr || !as_blocks(views, scalars, job)) return false;
  kernel(job);
  return true;
}

template <std::size_t kViews>
HWY_NOINLINE void run_tiled(const MapKernels& kernels, const View* const (&views)[kViews]) {
  const RowKernel kernel = kernels.rows;
  if (run_spaced_blocks(kernels.blocks, views) || run_masked_rows(kernel, views)) return;
  walk_boxes(views, [&](Box& box) HWY_ATTR {
    // Each block costs a call, so the runs of fractals are taken along the longer of the next two loops.
    Loop* const loops = box.loops;
    if (box.rank > 2 && loops[2].extent > loops[1].extent && loops[2].strides[0] != 0) std::swap(loops[1], loops[2]);
    for_each_base<kViews>(box, 2, [&](std::byte* const* bases) HWY_ATTR {
      Block block;
      block.rows = loops[1].extent;
      block.length = loops[0].extent;
      for (std::size_t view = 0; view < kViews; ++view) {
        block.planes[view] = {bases[view], loops[1].strides[view], loops[0].strides[view]};
      }
      run_block<kViews>(kernel, views[0]->type, block);
    });
  });
}

template <std::size_t kViews>
HWY_NOINLINE void run_converted(const MapKernels& kernels, const View* const (&views)[kViews]) {
  ViewBuffer buffers[kViews];
  View converted[kViews];
  const View* alike[kViews];
  for (std::size_t view = 0; view < kViews; ++view) {
    alike[view] = views[view];
    if (views[view]->type == views[0]->type) continue;
    converted[view] = buffers[view].masked_like(*views[0], views[0]->type);
    convert(converted[view], *views[view]);
    alike[view] = &converted[view];
  }
  run_tiled(kernels, alike);
}

template <typename... Inputs>
HWY_NOINLINE void run_any(const MapKernels& kernels, const View& out, const Inputs&... inputs) {
  const View* const views[] = {&out, &inputs...};
  if (HWY_UNLIKELY(((inputs.type != out.type) || ...))) return run_converted(kernels, views);
  if (out.rank == 2 && out.axes[0].extent > 1 && has_awkward_rows(out) && run_spaced_blocks(kernels.blocks, views))
    return;
  if (Block block; as_one_block(views, block)) return run_block<std::size(views)>(kernels.rows, out.type, block);
  run_tiled(kernels, views);
}

template <typename... Inputs>
HWY_INLINE void map_views(MapOp op, const View& out, const Inputs&... inputs) {
  const MapKernels& kernels = find_kernels(op, out.type);
  if (HWY_UNLIKELY(kernels.rows == nullptr)) refuse_type("this element-wise operation", out.type);
  if (HWY_UNLIKELY(input_count(op) != sizeof...(inputs))) refuse_inputs();
  if (out.rank != 2 || out.masked) return run_any(kernels, out, inputs...);

  // Most calls are on whole tiles and scalars, and so short that lowering would cost as much as the work.
  const std::int64_t size = out.element_size();
  const std::int64_t row_bytes = out.axes[1].extent * size;
  const auto differs = [](const View& view, std::int64_t row_stride, std::int64_t stride) {
    return ((view.axes[0].stride ^ row_stride) | (view.axes[1].stride ^ stride) | view.axes[0].tile |
            view.axes[1].tile) != 0;
  };
  Rows job;
  Pattern scalars[sizeof...(inputs)];
  std::size_t next = 0;
  const auto take = [&](const View& view) HWY_ATTR {
    const std::size_t input = next++;
    if (view.type != out.type) return false;
    job.in[input] = {view.base, 0, RowInput::kAdjacent};
    if (HWY_LIKELY(!differs(view, row_bytes, size))) return true;
    if (differs(view, 0, 0)) return false;
    spread(&scalars[input], 1, view.base, 0, size);
    job.in[input] = {scalars[input].bytes, 0, RowInput::kRepeating};
    return true;
  };
  job.length = out.axes[0].extent * out.axes[1].extent;
  if (job.length <= 0 || differs(out, row_bytes, size) || !(take(inputs) && ...))
    return run_any(kernels, out, inputs...);
  job.rows = 1;
  job.mask = nullptr;
  job.out = out.base;
  job.out_row_stride = 0;
  kernels.rows(job);
}

}  // namespace

bool has_kernel(MapOp op, DType type) { return find_kernels(op, type).rows != nullptr; }

HWY_FLATTEN void map_unary(MapOp op, const View& out, const View& a) { map_views(op, out, a); }

HWY_FLATTEN void map_binary(MapOp op, const View& out, const View& a, const View& b) { map_views(op, out, a, b); }

HWY_FLATTEN void map_ternary(MapOp op, const View& out, const View& a, const View& b, const View& c) {
  map_views(op, out, a, b, c);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(has_kernel);
HWY_EXPORT(map_unary);
HWY_EXPORT(map_binary);
HWY_EXPORT(map_ternary);

std::optional<MapOp> composed(MapOp first, MapOp second) {
  using enum MapOp;
  constexpr MapOp kPairs[][3] = {{kMultiply, kAdd, kMultiplyAdd},          {kAdd, kAdd, kAddAdd},
                                 {kSubtract, kAdd, kSubtractAdd},          {kAdd, kRelu, kAddRelu},
                                 {kSubtract, kRelu, kSubtractRelu},        {kAdd, kExp, kExpOfSum},
                                 {kSubtract, kExp, kExpOfDifference},      {kAdd, kMultiply, kAddMultiply},
                                 {kMultiply, kMultiply, kMultiplyMultiply}};
  for (const auto& [one, other, both] : kPairs) {
    if (one == first && other == second) return both;
  }
  return std::nullopt;
}

bool can_map(MapOp op, DType type) { return HWY_DYNAMIC_DISPATCH(has_kernel)(op, type); }

void map(MapOp op, const View& out, const View& a) { HWY_DYNAMIC_DISPATCH(map_unary)(op, out, a); }

void map(MapOp op, const View& out, const View& a, const View& b) { HWY_DYNAMIC_DISPATCH(map_binary)(op, out, a, b); }

void map(MapOp op, const View& out, const View& a, const View& b, const View& c) {
  HWY_DYNAMIC_DISPATCH(map_ternary)(op, out, a, b, c);
}

}  // namespace tilehost::engine
#endif
