#include "tilehost/dialects/ascendc/vector/call.hpp"

#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {

bool Sweep::blocks_meet() const {
  const RepeatLayout& layout = tracks[0].layout;
  const std::int64_t blocks = (layout.bytes_of(runs.body.lanes) + layout.block_bytes - 1) / layout.block_bytes;
  for (std::int64_t block = 1; block < blocks; ++block) {
    const std::int64_t offset = block * layout.block_step;
    if (offset != 0 && offset % layout.repeat_step == 0 && offset / layout.repeat_step < count()) return true;
  }
  return false;
}

void place_row(Operand& operand, const Core& core, const char* call, LocalRef tensor, Use use, std::int64_t count) {
  if (!is_unified(tensor)) require_space(call, "its operands", tensor, Space::kUnified);
  const std::int64_t size = tensor.element_size();
  lay_out_matrix(operand.view, core.address(Space::kUnified, tensor.address()), tensor.type(), 1, count * size, count,
                 size);
  operand.space = Space::kUnified;
  operand.use = use;
  if (count * size > tensor.bytes()) check_extent(call, tensor, operand);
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
      const View copy = temporary_like(buffers[index], view, view.type);
      engine::copy(copy, view);
      view = copy;
    }
    body(step);
  }
}

}  // namespace tilehost::ascendc
