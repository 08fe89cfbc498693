// Reductions of each row or column.
#include <algorithm>

#include "tilehost/dialects/pto/elementwise/issue.hpp"
#include "tilehost/dialects/pto/reduce/calls.hpp"
#include "tilehost/engine/column_plan.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/neighbours.hpp"
#include "tilehost/engine/reduce.hpp"
#include "tilehost/engine/view_buffer.hpp"

namespace tilehost::pto {
namespace {

constexpr int kDownColumns = 0;
constexpr int kAlongRows = 1;

bool is_empty(TileRef tile) { return tile.rows() == 0 || tile.cols() == 0; }

bool exceeds_repeat(TileRef tile) { return tile.cols() * tile.layout().element_size() > kRepeatBytes; }

PTO_INLINE Operand result_of(const Core& core, TileRef dst, TileRef src, int axis) {
  return operand_of(core, dst, Use::kWrite, axis == kAlongRows ? src.rows() : 1, axis == kAlongRows ? 1 : src.cols());
}

// How much of tmp A2/A3 overwrites depends on the shape in ways that are not published; the first block is certain.
PTO_INLINE Operand first_block(const Core& core, TileRef tmp, bool used) {
  return scratch_bytes(core, tmp, used && !is_a5(core) ? kBlockBytes : 0);
}

template <typename Body>
void issue_reduction(Core& core, const char* name, InnerSync sync, std::span<const Operand> operands,
                     const Body& body) {
  issue_vector(core, {name, {}, sync}, Dataflow::kReduce, Overlap::kAny, operands, body);
}

void find_extremes(const char* name, Reduction reduction, int axis, TileRef index, TileRef value, TileRef src,
                   TileRef tmp) {
  if (is_empty(src)) return;
  Core& core = Core::current();
  const bool uses_tmp = axis == kDownColumns || value || exceeds_repeat(src);
  const InnerSync sync = axis == kAlongRows ? InnerSync::kScalarPipe : InnerSync::kBarrierAfter;
  const auto body = [reduction, axis, with_value = static_cast<bool>(value)](const Operand* all) {
    engine::arg_reduce(reduction, all[0].view, with_value ? &all[2].view : nullptr, all[1].view, axis);
  };
  if (value) {
    const Operand operands[] = {result_of(core, index, src, axis), operand_of(core, src, Use::kRead),
                                result_of(core, value, src, axis), first_block(core, tmp, uses_tmp)};
    return issue_reduction(core, name, sync, operands, body);
  }
  const Operand operands[] = {result_of(core, index, src, axis), operand_of(core, src, Use::kRead),
                              first_block(core, tmp, uses_tmp)};
  issue_reduction(core, name, sync, operands, body);
}

// The engine joins neighbours in one dense run.
void sum_neighbours(const engine::View& out, const engine::View& in) {
  if (out.count() <= 0) return;
  engine::ViewBuffer buffer;
  const engine::View work = buffer.shaped_like(in, in.type);
  const bool dense = engine::steps_by(in.axes[0], work.axes[0].stride);
  if (!dense) engine::copy(work, in);
  engine::join_neighbours(Reduction::kSum, in.type, work.base, work.base, dense ? in.base : work.base, out.count(), 2);
  engine::copy(out, {work.base, in.type, {{out.axes[0].extent, work.axes[0].stride / 2}, out.axes[1]}});
}

void issue_along_rows(const char* name, Reduction reduction, TileRef dst, TileRef src, TileRef tmp) {
  if (is_empty(src)) return;
  Core& core = Core::current();
  const bool by_scalar_code = numeric::is_integer(src.type()) || reduction == Reduction::kProduct;
  const InnerSync sync = by_scalar_code ? InnerSync::kScalarPipe : InnerSync::kBarrierAfter;
  const Operand operands[] = {result_of(core, dst, src, kAlongRows), operand_of(core, src, Use::kRead),
                              first_block(core, tmp, by_scalar_code || exceeds_repeat(src))};
  issue_reduction(core, name, sync, operands,
                  [reduction](const Operand* all) { engine::reduce(reduction, all[0].view, all[1].view, kAlongRows); });
}

void issue_planned(Core& core, const char* name, std::span<const Operand> operands, const engine::ColumnPlan& plan) {
  issue_reduction(core, name, InnerSync::kBarrierAfter, operands,
                  [plan](const Operand* all) { plan.run(all[0].view.base, all[1].view.base); });
}

void issue_down_columns(const char* name, Reduction reduction, TileRef dst, TileRef src) {
  if (is_empty(src)) return;
  Core& core = Core::current();
  const Operand operands[] = {result_of(core, dst, src, kDownColumns), operand_of(core, src, Use::kRead)};
  if (const auto plan = engine::ColumnPlan::in_order(reduction, operands[0].view, operands[1].view)) {
    return issue_planned(core, name, operands, *plan);
  }
  issue_reduction(core, name, InnerSync::kBarrierAfter, operands, [reduction](const Operand* all) {
    engine::reduce(reduction, all[0].view, all[1].view, kDownColumns);
  });
}

void issue_pairwise(TileRef dst, TileRef src, TileRef tmp) {
  if (src.rows() < 2 || src.cols() == 0) return issue_down_columns("TCOLSUM", Reduction::kSum, dst, src);
  Core& core = Core::current();
  const std::int64_t pitch = std::int64_t{tmp.layout().cols} * tmp.layout().element_size();
  const std::int64_t size = src.layout().element_size();
  // A5 takes the columns a vector at a time, so it needs only so much of each row.
  const std::int64_t cols = is_a5(core) ? std::min(src.cols(), kRepeatBytes / size) : src.cols();
  if (cols * size > pitch) device::report_constraint("TCOLSUM: a row of tmp is too short for the source's valid row");
  const engine::View partial_sums(base_of(core, tmp), src.type(), {{src.rows() / 2, pitch}, {cols, size}});
  const Operand operands[] = {result_of(core, dst, src, kDownColumns),
                              operand_of(core, src, Use::kRead),
                              {partial_sums, Space::kUnified, Use::kScratch}};
  if (const auto plan = engine::ColumnPlan::pairwise(operands[0].view, operands[1].view)) {
    return issue_planned(core, "TCOLSUM", operands, *plan);
  }
  const engine::OddRow odd_row = is_a5(core) ? engine::OddRow::kJoinsLast : engine::OddRow::kJoinsFirst;
  issue_reduction(core, "TCOLSUM", InnerSync::kBarrierAfter, operands, [odd_row](const Operand* all) {
    engine::reduce_pairwise(Reduction::kSum, all[0].view, all[1].view, odd_row);
  });
}

void issue_pair_sums(TileRef dst, TileRef src) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), source_over(core, src, dst)};
  issue_vector(core, {"TPAIRREDUCESUM", {}, InnerSync::kBarrierAfter}, Dataflow::kGather, Overlap::kExact, operands,
               [](const Operand* all) {
                 const engine::View& out = all[0].view;
                 const engine::View& in = all[1].view;
                 const std::int64_t cols = out.axes[1].extent;
                 const std::int64_t pairs = cols / 2;
                 sum_neighbours(slice(out, 1, 0, pairs), slice(in, 1, 0, 2 * pairs));
                 engine::fill(slice(out, 1, pairs, cols - pairs), 0);
               });
}

}  // namespace

void reduce_each_row(ReduceCall call, TileRef dst, TileRef src, TileRef tmp) {
  issue_cached<issue_along_rows>(call.name, call.reduction, dst, src, tmp);
}

void reduce_each_column(ReduceCall call, TileRef dst, TileRef src) {
  issue_cached<issue_down_columns>(call.name, call.reduction, dst, src);
}

void sum_columns_pairwise(TileRef dst, TileRef src, TileRef tmp) { issue_cached<issue_pairwise>(dst, src, tmp); }

void find_in_each_row(ReduceCall call, TileRef index, TileRef value, TileRef src, TileRef tmp) {
  issue_cached<find_extremes>(call.name, call.reduction, kAlongRows, index, value, src, tmp);
}

void find_in_each_column(ReduceCall call, TileRef index, TileRef value, TileRef src, TileRef tmp) {
  issue_cached<find_extremes>(call.name, call.reduction, kDownColumns, index, value, src, tmp);
}

void sum_adjacent_pairs(TileRef dst, TileRef src) { issue_cached<issue_pair_sums>(dst, src); }

}  // namespace tilehost::pto
