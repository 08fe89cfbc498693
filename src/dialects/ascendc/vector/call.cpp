#include "tilehost/dialects/ascendc/vector/call.hpp"

#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {

void place_row(Operand& operand, const Core& core, const char* call, LocalRef tensor, Use use, std::int64_t count) {
  if (!is_unified(tensor)) require_space(call, "its operands", tensor, Space::kUnified);
  const std::int64_t size = tensor.element_size();
  lay_out_matrix(operand.view, core.address(Space::kUnified, tensor.address()), tensor.type(), 1, count * size, count,
                 size);
  operand.space = Space::kUnified;
  operand.use = use;
  if (count * size > tensor.bytes()) check_extent(call, tensor, operand);
}

DestinationCall::DestinationCall(const char* name, LocalRef dst, const Repeats& repeats)
    : rules_{name}, track_(track_of("dst", dst, Use::kWrite, repeats.strides, 0)) {
  if (!runs_on(core, name, CoreKind::kVector)) return;
  sweep_.emplace(core, rules_, std::span(&track_, 1), repeats, lanes_of(dst)).inspect(core, repeats);
}

void run_stepwise(std::span<const Operand> operands, engine::Visitor<const Operand*> body) {
  constexpr std::size_t kMost = 4;
  Operand step[kMost];
  engine::ViewBuffer buffers[kMost];
  for (std::int64_t repeat = 0; repeat < operands[0].view.axes[0].extent; ++repeat) {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      step[index] = ascend::slice(operands[index], 0, repeat, 1);
      if (index == 0) continue;
      View& view = step[index].view;
      const View copy = buffers[index].masked_like(view, view.type);
      engine::copy(copy, view);
      view = copy;
    }
    body(step);
  }
}

}  // namespace tilehost::ascendc
