#include "tilehost/dialects/pto/index/generate.hpp"

#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/engine/gather.hpp"
#include "tilehost/engine/generate.hpp"

namespace tilehost::pto {

void write_sequence(TileRef dst, std::uint32_t first, bool descending, TileRef tmp) {
  Core& core = Core::current();
  Operand operands[2] = {flat_operand(core, dst, Use::kWrite, dst.cols())};
  const bool uses_tmp = tmp && !is_a5(core);
  if (uses_tmp) {
    const std::int64_t bytes = dst.layout().element_size() == 4 ? 768 : 1792;
    operands[1] = flat_operand(core, tmp, Use::kScratch, bytes / tmp.layout().element_size());
  }
  core.issue({"TCI", tmp ? Pipe::kVector : Pipe::kScalar, Dataflow::kLanewise},
             std::span<const Operand>(operands, 1 + uses_tmp),
             [=](const Operand* all) { engine::fill_sequence(all[0].view, first, descending ? -1 : 1); });
  if (uses_tmp && !descending) core.barrier(Pipe::kVector);
}

void write_triangle(TileRef dst, int diagonal, bool upper, std::uint64_t one) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite)};
  core.issue({"TTRI", Pipe::kVector, Dataflow::kLanewise}, operands, [=](const Operand* all) {
    upper ? engine::fill_triangle(all[0].view, diagonal, 0, one)
          : engine::fill_triangle(all[0].view, diagonal + 1LL, one, 0);
  });
  if (!is_a5(core)) core.barrier(Pipe::kVector);
}

void write_random(TileRef dst, const TRandomKey& key, const TRandomCounter& counter, int rounds) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite)};
  const engine::Philox state{std::to_array(key), std::to_array(counter), rounds};
  core.issue({"TRANDOM", Pipe::kVector, Dataflow::kLanewise}, operands,
             [=](const Operand* all) { engine::fill_random(all[0].view, state); });
}

void write_histogram(TileRef dst, TileRef src, TileRef prefixes, int byte) {
  Core& core = Core::current();
  const std::int64_t digits = src.layout().element_size() - 1 - byte;
  Operand operands[] = {
      operand_of(core, dst, Use::kWrite, src.rows(), 256),
      operand_of(core, src, Use::kRead),
      {{nullptr, DType::kU8, {{src.rows(), 0}, {digits, prefixes.layout().cols}}}, Space::kUnified, Use::kRead}};
  // 16-bit values have a filter byte for each row; 32-bit ones share a column of them.
  if (src.type() == DType::kU16) operands[2].view.axes[0].stride = 1;
  operands[2].view.base = digits == 0 ? operands[1].view.base : base_of(core, prefixes);
  core.issue({"THISTOGRAM", Pipe::kVector, Dataflow::kGather, Overlap::kNone}, operands,
             [=](const Operand* all) { engine::count_digits(all[0].view, all[1].view, byte, all[2].view); });
}

}  // namespace tilehost::pto
