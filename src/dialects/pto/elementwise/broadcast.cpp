// Instructions that spread one value over each row or column.
#include "tilehost/dialects/ascend/map_body.hpp"
#include "tilehost/dialects/pto/elementwise/calls.hpp"
#include "tilehost/dialects/pto/elementwise/issue.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

bool same_shape(TileRef a, TileRef b) { return a.rows() == b.rows() && a.cols() == b.cols(); }

// A row-major tile gives each row a block, which repeats along it.
Operand row_values(const Core& core, TileRef values, TileRef dst) {
  Operand operand = source_over(core, values, dst);
  const std::int64_t size = values.layout().element_size();
  operand.view.axes[1] = {dst.cols(), 0};
  if (values.layout().row_major) operand.view.axes[1] = {dst.cols(), size, kBlockBytes / size, 0};
  return operand;
}

Operand column_values(const Core& core, TileRef values, TileRef dst) {
  Operand operand = source_over(core, values, dst);
  operand.view.axes[0] = {dst.rows(), 0};
  return operand;
}

// A2/A3 first spreads each row's value over a block, eight rows at a time, and in batches from 256 rows up.
Operand block_scratch(const Core& core, TileRef values, TileRef tmp, std::int64_t rows) {
  if (is_a5(core) || values.layout().row_major) return scratch_bytes(core, tmp, 0);
  constexpr std::int64_t kBatchRepeats = 30;
  const std::int64_t bytes = (rows < 256 ? (rows + 7) / 8 : kBatchRepeats) * kRepeatBytes;
  if (tmp) return scratch_bytes(core, tmp, bytes);
  return {engine::View::dense(core.address(Space::kUnified, TMP_UB_OFFSET), DType::kU8, bytes), Space::kUnified,
          Use::kHidden};
}

void issue_binary(Core& core, const VectorCall& call, std::span<const Operand> operands) {
  issue_lanewise(core, call, operands, ascend::MapBody<2>(call.op));
}

void issue_copy(Core& core, const VectorCall& call, TileRef dst, const Operand& source) {
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), source};
  issue_vector(core, call, Dataflow::kMove, Overlap::kAny, operands,
               [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
}

void issue_with_row_values(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef tmp) {
  Core& core = Core::current();
  const bool a_spreads = b.layout().row_major && (!a.layout().row_major || (!same_shape(a, dst) && same_shape(b, dst)));
  const TileRef values = a_spreads ? a : b;
  const Operand operands[] = {
      operand_of(core, dst, Use::kWrite), a_spreads ? row_values(core, a, dst) : source_over(core, a, dst),
      a_spreads ? source_over(core, b, dst) : row_values(core, b, dst), block_scratch(core, values, tmp, dst.rows())};
  if (!values.layout().row_major || call.op == MapOp::kExpOfDifference) call.sync = InnerSync::kBarrierInside;
  issue_binary(core, call, operands);
}

void issue_with_column_values(VectorCall call, TileRef dst, TileRef a, TileRef b) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), source_over(core, a, dst),
                              column_values(core, b, dst)};
  if (call.op == MapOp::kExpOfDifference) call.sync = InnerSync::kBarrierInside;
  issue_binary(core, call, operands);
}

}  // namespace

void map_with_row_values(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef tmp) {
  issue_cached<issue_with_row_values>(call, dst, a, b, tmp);
}

void map_with_column_values(VectorCall call, TileRef dst, TileRef a, TileRef b) {
  issue_cached<issue_with_column_values>(call, dst, a, b);
}

void expand_row_values(TileRef dst, TileRef src) {
  if (src.rows() == 0 || src.cols() == 0) return;
  Core& core = Core::current();
  const TileLayout& layout = src.layout();
  Operand source = source_over(core, src, dst);
  source.view.axes[1] = {dst.cols(), 0};
  // A tile of one row holds the values side by side.
  if (layout.rows == 1) source.view.axes[0] = {dst.rows(), layout.element_size()};
  // Only one block for each value is a single operation; otherwise scalar code reads each value.
  const bool one_block = dst.layout().cols * layout.element_size() == kBlockBytes && layout.element_size() > 1 &&
                         (layout.rows == 1 || layout.cols == 1);
  if (!one_block && !is_a5(core)) pass_through_scalar_pipe(core);
  issue_copy(core, {"TROWEXPAND"}, dst, source);
}

void expand_column_values(TileRef dst, TileRef src) {
  Core& core = Core::current();
  issue_copy(core, {"TCOLEXPAND"}, dst, column_values(core, src, dst));
}

}  // namespace tilehost::pto
