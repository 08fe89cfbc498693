#include "tilehost/dialects/pto/index/gather.hpp"

#include <algorithm>
#include <vector>

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/index/lookup.hpp"
#include "tilehost/engine/compare.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/gather.hpp"

namespace tilehost::pto {
namespace {

using engine::Stray;
using engine::View;

// A pattern takes element `phase` of every `period`.
struct Comb {
  int period;
  int phase;
};

Comb comb_of(MaskPattern pattern) {
  const int period = period_of(pattern);
  const MaskPattern first = period == 4 ? MaskPattern::P0001 : period == 2 ? MaskPattern::P0101 : pattern;
  return {period, static_cast<int>(pattern) - static_cast<int>(first)};
}

void keep_teeth(Operand& operand, int axis, Comb comb, std::int64_t count) {
  operand = ascend::slice(operand, axis, comb.phase, count);
  operand.view.axes[axis].stride *= comb.period;
}

// All of a tile's storage as one row.
Operand storage_of(const Core& core, TileRef tile, Use use) {
  const std::int64_t size = tile.layout().element_size();
  return {{base_of(core, tile), tile.type(), {{1, 0}, {tile.layout().bytes() / size, size}}}, Space::kUnified, use};
}

// Both scatters zero the whole destination first. A2/A3 then hands over to the scalar pipe.
template <typename Work>
void after_clearing(Core& core, TileRef dst, const Work& work) {
  ascend::Mover(core, "TSCATTER", Pipe::kVector).fill(storage_of(core, dst, Use::kWrite), 0);
  if (is_a5(core)) return work(Pipe::kVector);
  core.order(Pipe::kVector, Pipe::kScalar);
  work(Pipe::kScalar);
  core.order(Pipe::kScalar, Pipe::kVector);
}

}  // namespace

void gather_by_index(TileRef dst, TileRef src, TileRef indices, TileRef tmp) {
  Core& core = Core::current();
  Operand operands[4] = {operand_of(core, dst, Use::kWrite, indices.rows(), indices.cols()),
                         sparse(storage_of(core, src, Use::kRead)), operand_of(core, indices, Use::kIndex)};
  const bool uses_tmp = !is_a5(core) && dst.layout().element_size() == 2;
  if (uses_tmp) operands[3] = operand_of(core, tmp, Use::kScratch, indices.rows(), indices.cols());
  core.issue({"TGATHER", Pipe::kVector, Dataflow::kGather, Overlap::kAny},
             std::span<const Operand>(operands, 3 + uses_tmp), [](const Operand* all) {
               require_in_table(engine::gather(all[0].view, all[1].view, all[2].view, Stray::kStop), "TGATHER",
                                all[1].view.count(), "elements");
             });
}

void gather_blocks(TileRef dst, TileRef src, TileRef offsets) {
  Core& core = Core::current();
  const std::int64_t size = dst.layout().element_size();
  const std::int64_t blocks = CeilDivision(dst.cols() * size, BLOCK_BYTE_SIZE);
  Operand operands[] = {operand_of(core, dst, Use::kWrite, dst.rows(), blocks * BLOCK_BYTE_SIZE / size),
                        sparse(storage_of(core, src, Use::kRead)),
                        operand_of(core, offsets, Use::kIndex, dst.rows(), blocks)};
  core.issue({"TGATHERB", Pipe::kVector, Dataflow::kGather, Overlap::kNone}, operands, [](const Operand* all) {
    // A block may start at any byte, so the table's rows overlap.
    const std::int64_t starts = all[1].view.bytes() - BLOCK_BYTE_SIZE + 1;
    const View table(all[1].view.base, DType::kU8, {{starts, 1}, {BLOCK_BYTE_SIZE, 1}});
    const View out(all[0].view.base, DType::kU8,
                   {all[0].view.axes[0], {all[2].view.axes[1].extent, BLOCK_BYTE_SIZE}, {BLOCK_BYTE_SIZE, 1}});
    require_in_table(engine::gather(out, table, all[2].view, Stray::kStop), "TGATHERB", starts, "byte offsets");
  });
}

void gather_matches(TileRef dst, TileRef src, TileRef thresholds, TileRef counts, TileRef tmp, CmpMode mode,
                    int first) {
  Core& core = Core::current();
  const std::int64_t rows = src.rows();
  const std::int64_t row_step =
      is_a5(core) ? CeilAlignment(src.cols(), src.layout().element_size() == 1 ? 128 : 64) : src.layout().cols;
  Operand operands[5] = {sparse(operand_of(core, dst, Use::kWrite, rows, dst.cols())),
                         operand_of(core, src, Use::kRead), flat_operand(core, thresholds, Use::kRead, rows),
                         flat_operand(core, counts, Use::kWrite, rows)};
  const bool a5 = is_a5(core);
  if (!a5) {
    // The scratch outgrows its tile: a bit mask, then a position for each source element, then the thresholds.
    const TileLayout& layout = src.layout();
    const std::int64_t bytes =
        tmp.layout().bytes() + layout.rows * (layout.cols * std::int64_t{4} + layout.element_size());
    operands[4] = {View::dense(base_of(core, tmp), DType::kU8, bytes), Space::kUnified, Use::kScratch};
    core.order(Pipe::kVector, Pipe::kScalar);
    core.order(Pipe::kScalar, Pipe::kVector);
  }
  const auto comparison = mode == CmpMode::GT ? engine::Comparison::kGreater : engine::Comparison::kEqual;
  core.issue({"TGATHER", Pipe::kVector, Dataflow::kGather, Overlap::kNone},
             std::span<const Operand>(operands, a5 ? 4 : 5), [=](const Operand* all) {
               const View& values = all[1].view;
               const std::int64_t cols = values.axes[1].extent;
               const std::int64_t mask_bytes = CeilDivision(cols, 8);
               const std::int64_t size = values.element_size();
               std::vector<std::byte> limits(rows * size);
               std::vector<std::byte> bits(rows * mask_bytes);
               const View mask(bits.data(), DType::kU8, {{rows, mask_bytes}, {mask_bytes, 1}});
               engine::convert(View::dense(limits.data(), values.type, rows), all[2].view,
                               {.overflow = engine::Overflow::kWrap});
               engine::compare(comparison, mask, values, {limits.data(), values.type, {{rows, size}, {cols, 0}}});
               engine::list_set_bits(all[0].view, all[3].view, mask, first, row_step);
             });
  if (!a5) core.order(Pipe::kVector, Pipe::kScalar);
}

void scatter_by_index(TileRef dst, TileRef src, TileRef indices) {
  Core& core = Core::current();
  const Operand operands[] = {storage_of(core, dst, Use::kUpdate),
                              operand_of(core, src, Use::kRead, indices.rows(), indices.cols()),
                              operand_of(core, indices, Use::kIndex)};
  after_clearing(core, dst, [&](Pipe pipe) {
    core.issue({"TSCATTER", pipe, Dataflow::kGather, Overlap::kNone}, operands, [](const Operand* all) {
      require_in_table(engine::scatter(all[0].view, all[1].view, all[2].view, Stray::kStop), "TSCATTER",
                       all[0].view.count(), "elements");
    });
  });
}

void gather_by_pattern(TileRef dst, TileRef src, MaskPattern pattern, bool whole_rows) {
  Core& core = Core::current();
  const Comb comb = comb_of(pattern);
  const int axis = whole_rows ? 0 : 1;
  Operand from = operand_of(core, src, Use::kRead);
  keep_teeth(from, axis, comb, CeilDivision(from.view.axes[axis].extent - comb.phase, comb.period));
  const std::int64_t cols = from.view.axes[1].extent;
  Operand operands[] = {operand_of(core, dst, Use::kWrite, from.view.axes[0].extent, cols), from};
  if (!whole_rows) {
    // The survivors are packed with no regard for the destination's width, except for 64-bit elements.
    const std::int64_t size = dst.layout().element_size();
    operands[0].view.axes[0].stride = (size == 8 ? dst.layout().cols / comb.period : cols) * size;
  }
  ascend::Mover(core, "TGATHER", Pipe::kVector).copy(operands, Overlap::kAny);
}

void scatter_by_pattern(TileRef dst, TileRef src, MaskPattern pattern, bool whole_rows) {
  Core& core = Core::current();
  const Comb comb = comb_of(pattern);
  Operand operands[] = {operand_of(core, dst, Use::kWrite, src.rows(), src.cols()), operand_of(core, src, Use::kRead)};
  const ascend::Mover mover(core, "TSCATTER", Pipe::kVector);
  if (comb.period == 1) return mover.copy(operands);
  after_clearing(core, dst, [&](Pipe pipe) {
    if (whole_rows) {
      keep_teeth(operands[0], 0, comb, src.rows());
      return mover.copy(operands);
    }
    operands[0].view.axes[1].extent *= comb.period;
    core.issue({"TSCATTER", pipe, Dataflow::kGather, Overlap::kNone}, operands,
               [comb](const Operand* all) { engine::spread(all[0].view, all[1].view, comb.period, comb.phase); });
  });
}

}  // namespace tilehost::pto
