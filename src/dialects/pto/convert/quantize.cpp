#include "tilehost/dialects/pto/convert/quantize.hpp"

#include "tilehost/dialects/pto/convert/operands.hpp"

namespace tilehost::pto {
namespace {

// Each row's first value, seen across the columns of `shape`.
Operand per_row(const Core& core, TileRef parameters, TileRef shape) {
  Operand operand = operand_of(core, parameters, Use::kRead, shape.rows(), 1);
  operand.view.axes[1] = {shape.cols(), 0};
  return operand;
}

}  // namespace

void quantize_rows(TileRef dst, TileRef src, TileRef scale, TileRef offset, TileRef tmp) {
  Core& core = Core::current();
  const bool asymmetric = dst.type() == DType::kU8;
  if (asymmetric && !offset) device::fail_constraint("TQUANT: INT8_ASYM needs an offset tile");
  Operand operands[5] = {operand_of(core, dst, Use::kWrite, src.rows(), src.cols()), operand_of(core, src, Use::kRead),
                         per_row(core, scale, src)};
  std::size_t count = 3;
  if (asymmetric) operands[count++] = per_row(core, offset, src);
  if (tmp && !is_a5(core)) operands[count++] = operand_of(core, src.at(tmp.address()), Use::kScratch);
  core.issue({"TQUANT", Pipe::kVector, Dataflow::kLanewise, conversion_overlap(dst, src)}, std::span(operands, count),
             [asymmetric](const Operand* all) {
               engine::Conversion conversion = {.scale = all[2].view};
               if (asymmetric) conversion.offset = all[3].view;
               engine::convert(all[0].view, all[1].view, conversion);
             });
  if (is_a5(core)) return;
  core.barrier(Pipe::kVector);
  if (dst.address() == src.address()) return;
  // A2/A3 keeps its intermediate results in the source.
  core.issue({"TQUANT", Pipe::kVector, Dataflow::kLanewise}, {operand_of(core, src, Use::kScratch)},
             [](const Operand*) {});
  core.barrier(Pipe::kVector);
}

void dequantize_rows(TileRef dst, TileRef src, TileRef scale, TileRef offset) {
  Core& core = Core::current();
  const bool through_scalars = !is_a5(core);
  const Operand operands[] = {operand_of(core, dst, Use::kWrite),
                              operand_of(core, src, Use::kRead, dst.rows(), dst.cols()), per_row(core, scale, dst),
                              per_row(core, offset, dst)};
  if (through_scalars) {
    core.order(Pipe::kVector, Pipe::kScalar);
    core.order(Pipe::kScalar, Pipe::kVector);
  }
  core.issue({"TDEQUANT", Pipe::kVector, Dataflow::kLanewise}, operands, [](const Operand* all) {
    engine::convert(all[0].view, all[1].view, {.bias = all[3].view, .scale = all[2].view});
  });
  if (through_scalars) core.barrier(Pipe::kVector);
}

}  // namespace tilehost::pto
