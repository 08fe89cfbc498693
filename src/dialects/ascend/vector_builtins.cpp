#include "tilehost/dialects/ascend/vector_builtins.hpp"

#include "tilehost/dialects/ascend/transfer.hpp"

namespace tilehost::ascend {
namespace {

constexpr std::int64_t kRepeatBytes = 256;

struct MaskRegister {
  bool counts = false;
  engine::LaneMask lanes = {~std::uint64_t{0}, ~std::uint64_t{0}};
};

MaskRegister& mask_register() { return device::Core::current().registers<MaskRegister>(); }

}  // namespace

void builtins::set_mask_norm() { mask_register().counts = false; }
void builtins::set_mask_count() { mask_register().counts = true; }
void builtins::set_vector_mask(std::uint64_t high, std::uint64_t low) { mask_register().lanes = {low, high}; }

void fill_repeats(const void* first, std::uint32_t bits, int element_size, int repeats, int block_stride,
                  int repeat_stride) {
  device::Core& core = device::Core::current();
  const MaskRegister& mask = mask_register();
  const std::int64_t lanes = kRepeatBytes / element_size;
  device::Operand to = {{core.address(device::Space::kUnified, reinterpret_cast<std::uintptr_t>(first)),
                         numeric::bits_of_size(element_size),
                         {{repeats, repeat_stride * kBlockBytes},
                          {lanes, element_size, kBlockBytes / element_size, block_stride * kBlockBytes}}},
                        device::Space::kUnified,
                        device::Use::kWrite};
  const Mover mover(core, "vector_dup", device::Pipe::kVector);
  if (!mask.counts) {
    to.view.masked = true;
    to.view.mask = mask.lanes;
    return mover.fill(to, bits);
  }
  const std::int64_t count = static_cast<std::uint32_t>(mask.lanes.low);
  mover.fill(slice(to, 0, 0, count / lanes), bits);
  mover.fill(slice(slice(to, 0, count / lanes, 1), 1, 0, count % lanes), bits);
}

}  // namespace tilehost::ascend
