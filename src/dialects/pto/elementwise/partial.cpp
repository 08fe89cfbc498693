// Instructions whose sources may be valid over only part of the destination.
#include <algorithm>

#include "tilehost/dialects/pto/elementwise/calls.hpp"
#include "tilehost/dialects/pto/elementwise/issue.hpp"
#include "tilehost/engine/compare.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/view_buffer.hpp"

namespace tilehost::pto {
namespace {

// A rectangle over which each source is valid either everywhere or nowhere.
struct Part {
  std::int64_t row, rows, col, cols;

  bool inside(TileRef tile) const { return row < tile.rows() && col < tile.cols(); }

  Operand of(const Core& core, TileRef tile, Use use) const {
    Operand operand = operand_of(core, tile, use, rows, cols);
    operand.view.base += operand.view.axes[0].offset(row) + operand.view.axes[1].offset(col);
    if (row != 0 || col != 0) operand.alignment = 1;
    return operand;
  }
};

template <typename Function>
void for_each_part(TileRef dst, TileRef a, TileRef b, const Function& visit) {
  const auto next_edge = [](std::int64_t at, std::int64_t end, std::int64_t a_end, std::int64_t b_end) {
    return std::min({end, a_end > at ? a_end : end, b_end > at ? b_end : end});
  };
  for (std::int64_t row = 0, bottom = 0; row < dst.rows(); row = bottom) {
    bottom = next_edge(row, dst.rows(), a.rows(), b.rows());
    for (std::int64_t col = 0, right = 0; col < dst.cols(); col = right) {
      right = next_edge(col, dst.cols(), a.cols(), b.cols());
      visit(Part{row, bottom - row, col, right - col});
    }
  }
}

void copy_part(Core& core, const VectorCall& call, const Part& part, TileRef dst, TileRef src) {
  const Operand operands[] = {part.of(core, dst, Use::kWrite), part.of(core, src, Use::kRead)};
  issue_vector(core, call, Dataflow::kMove, Overlap::kExact, operands,
               [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
}

void fill_part(Core& core, const VectorCall& call, const Part& part, TileRef dst, std::uint64_t bits) {
  const Operand operands[] = {part.of(core, dst, Use::kWrite)};
  issue_lanewise(core, call, operands, [bits](const Operand* all) { engine::fill(all[0].view, bits); });
}

// Where neither source is valid, a maximum is the least value, a minimum the greatest, and the others are 0.
std::uint64_t uncovered_bits(MapOp op, DType type) {
  return pad_bits(type, op == MapOp::kMax ? PadValue::Min : op == MapOp::kMin ? PadValue::Max : PadValue::Zero);
}

// The operands are the value and index of the destination, then those of each source. The first source wins a tie.
void choose(MapOp op, const Operand* all) {
  const engine::View& a = all[2].view;
  const engine::View& b = all[4].view;
  engine::ViewBuffer buffer;
  const engine::View a_wins = buffer.bits_for(a);
  engine::compare(op == MapOp::kMax ? engine::Comparison::kGreaterEqual : engine::Comparison::kLessEqual, a_wins, a, b);
  engine::select(all[0].view, a_wins, a, b);
  engine::select(all[1].view, a_wins, all[3].view, all[5].view);
}

}  // namespace

void map_valid_parts(VectorCall call, TileRef dst, TileRef a, TileRef b) {
  Core& core = Core::current();
  if (a.cols() != b.cols() && !is_a5(core)) core.barrier(Pipe::kVector);
  for_each_part(dst, a, b, [&](const Part& part) {
    if (part.inside(a) != part.inside(b)) return copy_part(core, call, part, dst, part.inside(a) ? a : b);
    if (!part.inside(a)) return fill_part(core, call, part, dst, uncovered_bits(call.op, dst.type()));
    const Operand operands[] = {part.of(core, dst, Use::kWrite), part.of(core, a, Use::kRead),
                                part.of(core, b, Use::kRead)};
    issue_lanewise(core, call, operands,
                   [op = call.op](const Operand* all) { engine::map(op, all[0].view, all[1].view, all[2].view); });
  });
}

void choose_valid_parts(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef dst_index, TileRef a_index,
                        TileRef b_index) {
  Core& core = Core::current();
  for_each_part(dst, a, b, [&](const Part& part) {
    if (part.inside(a) != part.inside(b)) {
      copy_part(core, call, part, dst, part.inside(a) ? a : b);
      copy_part(core, call, part, dst_index, part.inside(a) ? a_index : b_index);
    } else if (!part.inside(a)) {
      fill_part(core, call, part, dst, uncovered_bits(call.op, dst.type()));
      fill_part(core, call, part, dst_index, 0);
    } else {
      const Operand operands[] = {part.of(core, dst, Use::kWrite), part.of(core, dst_index, Use::kWrite),
                                  part.of(core, a, Use::kRead),    part.of(core, a_index, Use::kRead),
                                  part.of(core, b, Use::kRead),    part.of(core, b_index, Use::kRead)};
      issue_lanewise(core, call, operands, [op = call.op](const Operand* all) { choose(op, all); });
    }
  });
  if (!is_a5(core)) core.barrier(Pipe::kVector);
}

}  // namespace tilehost::pto
