#include "tilehost/dialects/ascend/vector_builtins.hpp"

#include "tilehost/dialects/ascend/repeats.hpp"

namespace tilehost::ascend {
namespace {

MaskRegister& mask_register() { return device::Core::current().registers<MaskRegister>(); }

}  // namespace

void builtins::set_mask_norm() { mask_register().counts = false; }
void builtins::set_mask_count() { mask_register().counts = true; }
void builtins::set_vector_mask(std::uint64_t high, std::uint64_t low) { mask_register().lanes = {low, high}; }

void fill_repeats(const void* first, std::uint32_t bits, int element_size, int repeats, int block_stride,
                  int repeat_stride) {
  device::Core& core = device::Core::current();
  const numeric::DType type = numeric::bits_of_size(element_size);
  const std::byte* base = core.address(device::Space::kUnified, reinterpret_cast<std::uintptr_t>(first));
  const RepeatRuns runs = runs_of(mask_register(), repeats, kRepeatBytes / element_size);
  for (const RepeatRun& run : {runs.body, runs.tail}) {
    if (run.empty()) continue;
    device::Operand to = {{base, type, {}}, device::Space::kUnified, device::Use::kWrite};
    lay_out(to.view, RepeatLayout::of(type, block_stride, repeat_stride), run);
    Mover(core, "vector_dup", device::Pipe::kVector).fill(to, bits);
  }
}

}  // namespace tilehost::ascend
