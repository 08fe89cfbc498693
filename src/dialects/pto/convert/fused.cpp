#include "tilehost/dialects/pto/convert/fused.hpp"

#include "tilehost/dialects/pto/convert/operands.hpp"
#include "tilehost/engine/rectified_sum.hpp"

namespace tilehost::pto {
namespace {

Overlap overlap_of(TileRef dst, TileRef a, TileRef b) {
  return conversion_overlap(dst, dst.address() == b.address() ? b : a);
}

// The sum is formed in the sources' type.
void relu_convert(const char* name, engine::MapOp op, TileRef dst, TileRef a, TileRef b) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite),
                              operand_of(core, a, Use::kRead, dst.rows(), dst.cols()),
                              operand_of(core, b, Use::kRead, dst.rows(), dst.cols())};
  core.issue({name, Pipe::kVector, Dataflow::kLanewise, overlap_of(dst, a, b)}, operands,
             [op](const Operand* all) { engine::convert_rectified_sum(op, all[0].view, all[1].view, all[2].view); });
}

}  // namespace

void add_relu_convert(TileRef dst, TileRef a, TileRef b) {
  issue_cached<relu_convert>("TADDRELUCONV", engine::MapOp::kAdd, dst, a, b);
}

void subtract_relu_convert(TileRef dst, TileRef a, TileRef b) {
  issue_cached<relu_convert>("TSUBRELUCONV", engine::MapOp::kSubtract, dst, a, b);
}

void add_dequantize_relu(TileRef dst, TileRef a, TileRef b, float scale, TileRef tmp) {
  Core& core = Core::current();
  const bool uses_tmp = !is_a5(core);
  const auto like_dst = [&](TileRef tile, Use use) { return operand_of(core, tile, use, dst.rows(), dst.cols()); };
  const Operand operands[] = {like_dst(dst, Use::kWrite), like_dst(a, Use::kRead), like_dst(b, Use::kRead),
                              like_dst(uses_tmp ? tmp : dst, Use::kScratch)};
  core.issue({"TADDDEQRELU", Pipe::kVector, Dataflow::kLanewise, overlap_of(dst, a, b)},
             std::span(operands, uses_tmp ? 4 : 3), [scale](const Operand* all) {
               engine::convert_rectified_sum(engine::MapOp::kAdd, all[0].view, all[1].view, all[2].view, scale);
             });
  if (uses_tmp) core.barrier(Pipe::kVector);
}

}  // namespace tilehost::pto
