// Lowers an element-wise operation once, to a loop that takes nothing but addresses.
#include <algorithm>

#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/plan.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

void run_planned_blocks(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* /*c*/,
                        std::byte* /*stream*/, const MapPlan& plan) {
  Blocks job = plan.blocks;
  Pattern scalar;
  if (plan.bytes != 0) spread(&scalar, 1, b, 0, plan.bytes);
  job.planes[0].base = out;
  job.planes[1].base = const_cast<std::byte*>(a);
  job.planes[2].base = plan.bytes != 0 ? scalar.bytes : const_cast<std::byte*>(b);
  plan.block_kernel(job);
}

bool is_scalar(const View& view) {
  return std::all_of(view.axes, view.axes + view.rank, [](const Axis& axis) { return (axis.stride | axis.tile) == 0; });
}

void run_planned_rows(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c, std::byte* stream,
                      const MapPlan& plan) {
  const BlockPlane* planes = plan.blocks.planes;
  for (std::int64_t row = 0; row < plan.blocks.rows; ++row) {
    const std::int64_t at = row * plan.bytes;
    plan.run_row(out + at, a + at, b + row * planes[2].row_stride, c + row * planes[3].row_stride,
                 stream == nullptr ? nullptr : stream + at, plan);
  }
}

MapPlan::Run find_run(MapOp op, DType type, unsigned scalars) {
  const MapPlan::Run run = kBasicRuns.find(op, type, scalars);
  return run != nullptr ? run : kMathRuns.find(op, type, scalars);
}

// For an output and a first input that are runs. The others are runs, scalars, or a value for each of some long rows.
bool plan_runs(MapOp op, std::span<const View* const> views, MapPlan& plan) {
  constexpr std::int64_t kShortestRow = 512;
  const View& out = *views[0];
  if (!is_run(out) || !is_run(*views[1])) return false;
  const std::int64_t row_bytes = out.rank == 2 ? out.axes[1].extent * out.element_size() : 0;
  unsigned scalars = 0;
  bool by_rows = false;
  plan.blocks.planes[2].row_stride = plan.blocks.planes[3].row_stride = 0;
  for (std::size_t view = 2; view < views.size(); ++view) {
    const View& input = *views[view];
    const bool spreads =
        row_bytes >= kShortestRow && (input.axes[0].tile | input.axes[1].tile | input.axes[1].stride) == 0;
    if (is_scalar(input) || spreads) {
      scalars |= 1U << (view - 1);
      by_rows |= !is_scalar(input);
      plan.blocks.planes[view].row_stride = input.axes[0].stride;
    } else if (is_run(input)) {
      plan.blocks.planes[view].row_stride = row_bytes;
    } else {
      return false;
    }
  }
  plan.run_row = find_run(op, out.type, scalars);
  plan.run = by_rows && plan.run_row != nullptr ? run_planned_rows : plan.run_row;
  plan.input_count = views.size() - 1;
  for (std::size_t view = 0; view < views.size() && !by_rows && plan.run != nullptr; ++view)
    plan.sizes[view] = (2 * scalars >> view & 1) != 0 ? 0 : out.element_size();
  plan.blocks.rows = out.axes[0].extent;
  plan.bytes = by_rows ? row_bytes : out.bytes();
  plan.can_stream = out.element_size() == 4 ? can_stream<float>(plan.bytes) : can_stream<hwy::float16_t>(plan.bytes);
  return true;
}

template <typename... Inputs>
void plan_views(MapOp op, MapPlan& plan, const View& out, const Inputs&... inputs) {
  const View* const views[] = {&out, &inputs...};
  const View& last = *views[sizeof...(inputs)];
  if (input_count(op) != sizeof...(inputs) || ((inputs.type != out.type) || ...) || is_scalar(*views[1])) return;
  if (plan_runs(op, views, plan) || sizeof...(inputs) > 2) return;
  Pattern scalars[std::size(views)];
  plan.block_kernel = find_kernels(op, out.type).blocks;
  plan.bytes = is_scalar(last) ? out.element_size() : 0;
  if (plan.block_kernel != nullptr && suit_blocks(views, has_few_rows(out)) && as_blocks(views, scalars, plan.blocks)) {
    plan.run = run_planned_blocks;
  }
}

}  // namespace

void make_map_plan(MapOp op, std::span<const View* const> views, MapPlan& plan) {
  plan.run = nullptr;
  plan.block_kernel = nullptr;
  plan.can_stream = false;
  plan.sizes = {};
  if (views.size() == 2) plan_views(op, plan, *views[0], *views[1]);
  if (views.size() == 3) plan_views(op, plan, *views[0], *views[1], *views[2]);
  if (views.size() == 4) plan_views(op, plan, *views[0], *views[1], *views[2], *views[3]);
}

void run_arrays(MapOp op, DType type, std::byte* out, const std::byte* a, const std::byte* b, std::int64_t count) {
  if (const MapPlan::Run run = find_run(op, type, 0)) {
    MapPlan plan;
    plan.bytes = count * numeric::size_of(type);
    return run(out, a, b, nullptr, nullptr, plan);
  }
  const auto row = [=](const std::byte* first) { return matrix_at(first, type, 1, count, count); };
  b == nullptr ? map(op, row(out), row(a)) : map(op, row(out), row(a), row(b));
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(make_map_plan);
HWY_EXPORT(run_arrays);

void map_arrays(MapOp op, DType type, void* out, const void* a, const void* b, std::int64_t count) {
  HWY_DYNAMIC_DISPATCH(run_arrays)
  (op, type, static_cast<std::byte*>(out), static_cast<const std::byte*>(a), static_cast<const std::byte*>(b), count);
}

void plan_map(MapOp op, std::span<const View* const> views, MapPlan& plan) {
  HWY_DYNAMIC_DISPATCH(make_map_plan)(op, views, plan);
}

}  // namespace tilehost::engine
#endif
