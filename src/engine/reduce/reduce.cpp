// Lowers a reduction along any axis to the kernels for rows or for columns.
#include "tilehost/engine/reduce.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/reduce/kernels.hpp"

namespace tilehost::engine {
namespace {

MapOp step_of(Reduction reduction) {
  constexpr MapOp kSteps[] = {MapOp::kAdd, MapOp::kMultiply, MapOp::kMin, MapOp::kMax};
  return kSteps[static_cast<int>(reduction)];
}

// False if there is nothing to compute.
bool has_results(const View& out, const View& in, int axis) {
  if (axis < 0 || axis >= in.rank || out.rank != in.rank) throw std::invalid_argument("a reduction has no such axis");
  if (out.count() <= 0) return false;
  if (in.axes[axis].extent <= 0) throw std::invalid_argument("a reduction's axis is empty");
  return true;
}

// Indices first, first + step, ... of a plain first axis.
View rows(const View& whole, std::int64_t first, std::int64_t count, std::int64_t step = 1) {
  View view = whole;
  view.base += first * whole.axes[0].stride;
  view.axes[0] = {count, whole.axes[0].stride * step};
  return view;
}

View with_axis_first(View view, int axis) {
  std::rotate(view.axes, view.axes + axis, view.axes + axis + 1);
  return view;
}

// What a search looks for: the results of another kernel, which runs first.
struct Extremes {
  AxisKernels kernels;
  std::byte* dense;
};

// `out` has one element for each row of `in`.
void run_on_rows(RowKernel kernel, const View& out, const View& in, const Extremes* extremes) {
  if (kernel == nullptr) refuse_type("this reduction", in.type);
  Rows job = rows_of(in);
  AdjacentRows source(in);
  const AdjacentRows results(out);
  job.in[0] = source.read(job.mask);
  if (extremes != nullptr) {
    job.out = extremes->dense;
    job.out_row_stride = in.element_size();
    extremes->kernels.along_rows(job);
    job.in[1] = {job.out, job.out_row_stride, RowInput::kAdjacent};
  }
  job.out = results.base();
  job.out_row_stride = results.row_stride();
  kernel(job);
  results.write();
}

// `in` has the axis first, and every later axis counts as columns.
void run_on_columns(RowKernel kernel, const View& out, const View& in, const Extremes* extremes) {
  if (kernel == nullptr) refuse_type("this reduction", in.type);
  AdjacentRows source(in);
  const AdjacentRows results(out);
  Rows job = {in.axes[0].extent, out.count(), nullptr, nullptr, 0, {source.read()}};
  if (in.rank > 2) job.in[0].row_stride = job.length * in.element_size();
  if (extremes != nullptr) {
    job.out = extremes->dense;
    extremes->kernels.down_columns(job);
    job.in[1] = {job.out, 0, RowInput::kAdjacent};
  }
  job.out = results.base();
  kernel(job);
  results.write();
}

void run(const AxisKernels& kernels, const View& out, const View& in, int axis, const Extremes* extremes = nullptr) {
  if (axis == in.rank - 1) return run_on_rows(kernels.along_rows, out, in, extremes);
  if (axis == 0) return run_on_columns(kernels.down_columns, out, in, extremes);
  run_on_columns(kernels.down_columns, with_axis_first(out, axis), with_axis_first(in, axis), extremes);
}

}  // namespace

void reduce(Reduction reduction, const View& out, const View& in, int axis) {
  if (has_results(out, in, axis)) run(find_folds(reduction, in.type), out, in, axis);
}

void reduce_pairwise(Reduction reduction, const View& out, const View& in, OddRow odd_row) {
  if (!has_results(out, in, 0)) return;
  if (in.axes[0].tile != 0) throw std::invalid_argument("pairwise rows cannot be tiled");
  // Integers give the same result in any order.
  if (numeric::is_integer(in.type) && in.rank > 1 && !in.masked) return reduce(reduction, out, in, 0);
  const MapOp step = step_of(reduction);
  const View* level = &in;
  std::int64_t count = in.axes[0].extent;
  const bool plain_rows = in.rank == 2 && !in.masked && steps_by(in.axes[1], in.element_size());
  const bool has_tree = reduction == Reduction::kSum && plain_rows && count % kTreeRows == 0;
  const TreeKernel tree = has_tree ? find_sum_tree(in.type) : nullptr;
  const int levels = tree != nullptr ? std::countr_zero(static_cast<std::uint64_t>(count)) : 1;
  ViewBuffer buffer;
  const View results = buffer.shaped_like(rows(in, 0, count >> levels), in.type);
  if (tree != nullptr) {
    count >>= levels;
    const RowInput source = {in.base, in.axes[0].stride, RowInput::kAdjacent};
    tree({count, in.axes[1].extent, nullptr, results.base, results.axes[0].stride, {source}},
         std::int64_t{1} << levels);
    level = &results;
  }
  for (; count > 1; count /= 2, level = &results) {
    const std::int64_t pairs = count / 2;
    map(step, rows(results, 0, pairs), rows(*level, 0, pairs, 2), rows(*level, 1, pairs, 2));
    if (count % 2 == 0) continue;
    const View host = rows(results, odd_row == OddRow::kJoinsFirst ? 0 : pairs - 1, 1);
    map(step, host, host, rows(*level, count - 1, 1));
  }
  copy(out, rows(*level, 0, 1));
}

void arg_reduce(Reduction extreme, const View& index, const View* value, const View& in, int axis) {
  if (extreme != Reduction::kMin && extreme != Reduction::kMax)
    throw std::invalid_argument("only extremes have an index");
  if (!numeric::is_integer(index.type) || index.element_size() < 2) refuse_type("an index", index.type);
  if (!has_results(index, in, axis)) return;
  ViewBuffer buffers[2];
  const View extremes = buffers[0].shaped_like(index, in.type);
  const Extremes first = {find_folds(extreme, in.type), extremes.base};
  const bool converts = index.element_size() != 4;
  View words;
  if (converts) words = buffers[1].shaped_like(index, DType::kU32);
  run(find_searches(in.type), converts ? words : index, in, axis, &first);
  if (value != nullptr) copy(*value, extremes);
  if (converts) convert(index, words, {.overflow = Overflow::kWrap});
}

}  // namespace tilehost::engine
