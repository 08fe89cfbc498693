#include "tilehost/dialects/ascend/copy_builtins.hpp"

#include <fmt/core.h>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"

namespace tilehost::ascend {
namespace {

using device::Core;
using device::Operand;
using device::Pipe;
using device::Space;
using device::Use;

Pipe pipe_between(Space to, Space from) {
  if (from == Space::kGlobal) return Pipe::kMte2;
  if (to == from) return Pipe::kVector;
  return to == Space::kUnified ? Pipe::kMte1 : Pipe::kMte3;
}

Operand bursts_of(Core& core, Core& owner, BurstSide side, Use use, std::int64_t count, std::int64_t bytes) {
  Operand operand{{side.first, engine::DType::kU8, {{count, side.pitch}, {bytes, 1}}}, side.space, use};
  if (side.space == Space::kGlobal) return operand;
  operand.view.base = owner.address(side.space, reinterpret_cast<std::uintptr_t>(side.first));
  if (&owner != &core) operand.owner = &owner;
  return operand;
}

}  // namespace

void copy_bursts(const char* name, BurstSide to, BurstSide from, std::int64_t count, std::int64_t bytes, int padding,
                 int sub_block) {
  if (padding != 0) device::fail_constraint(fmt::format("{}: left and right padding are not implemented", name));
  Core& core = Core::current();
  const bool crosses = to.space != Space::kGlobal && from.space != Space::kGlobal && to.space != from.space;
  Core& receiver = crosses ? owner_of(core, to.space, sub_block) : core;
  Mover(core, name, pipe_between(to.space, from.space))
      .copy({bursts_of(core, receiver, to, Use::kWrite, count, bytes),
             bursts_of(core, core, from, Use::kRead, count, bytes)});
}

void fill_bursts(const char* name, const void* first, std::uint64_t config, std::uint32_t bits, int element_size) {
  const auto field = [config](int shift) { return static_cast<std::int64_t>(config >> shift & 0x7FFF); };
  const std::int64_t bytes = field(16) * kBlockBytes;
  Core& core = Core::current();
  Operand to =
      bursts_of(core, core, {Space::kL1, first, bytes + field(32) * kBlockBytes}, Use::kWrite, field(0), bytes);
  to.view.type = numeric::bits_of_size(element_size);
  to.view.axes[1] = {bytes / element_size, element_size};
  Mover(core, name, Pipe::kMte2).fill(to, bits);
}

}  // namespace tilehost::ascend
