#include "tilehost/dialects/ascend/copy_builtins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/atomic_mode.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"

namespace tilehost::ascend {
namespace {

using device::Core;
using device::Operand;
using device::Pipe;
using device::Space;
using device::Use;

Operand bursts_of(Core& core, Core& owner, BurstSide side, Use use, std::int64_t count, std::int64_t bytes) {
  Operand operand{{side.first, engine::DType::kU8, {{count, side.pitch}, {bytes, 1}}}, side.space, use};
  if (side.space == Space::kGlobal) return operand;
  operand.view.base = owner.address(side.space, reinterpret_cast<std::uintptr_t>(side.first));
  if (&owner != &core) operand.owner = &owner;
  return operand;
}

// Fills around the `bytes` of data in each burst. With no pad value set, the margins are undefined.
void pad_bursts(Core& core, const Mover& mover, const Operand& bursts, std::int64_t bytes, BurstPadding padding) {
  const std::int64_t size = padding.element_size;
  const std::int64_t used = bytes + padding.bytes();
  const engine::Axis rows = bursts.view.axes[0];
  // Bursts that lie end to end have no room for more.
  const std::int64_t end =
      std::min(round_up(used, kBlockBytes), rows.extent > 1 ? std::max(rows.stride, used) : INT64_MAX);
  const std::optional<std::uint64_t> bits = core.registers<PadRegister>().bits;
  const auto fill = [&](std::int64_t first, std::int64_t last) {
    if (last - first < size) return;
    Operand margin = retyped(slice(bursts, 1, first, last - first), numeric::bits_of_size(padding.element_size));
    if (!bits) margin.use = Use::kScratch;
    mover.fill(margin, bits.value_or(0));
  };
  fill(0, padding.left * size);
  fill(padding.left * size + bytes, end);
}

}  // namespace

void builtins::set_atomic_none() { Core::current().registers<DmaAtomic>().type.reset(); }

void set_burst_pad_bits(std::uint64_t bits) { Core::current().registers<PadRegister>().bits = bits; }

void copy_bursts(const char* name, BurstSide to, BurstSide from, std::int64_t count, std::int64_t bytes,
                 BurstPadding padding, int sub_block) {
  if (padding.bytes() != 0 && to.space == Space::kGlobal)
    device::fail_constraint(fmt::format("{}: left and right padding have no defined meaning in a store", name));
  const std::int64_t left = std::int64_t{padding.left} * padding.element_size;
  if (std::max(left, padding.bytes() - left) > kBlockBytes)
    device::report_constraint(fmt::format("{}: the padding on each side is at most {} bytes", name, kBlockBytes));
  Core& core = Core::current();
  const bool crosses = to.space != Space::kGlobal && from.space != Space::kGlobal && to.space != from.space;
  Core& receiver = crosses ? owner_of(core, to.space, sub_block) : core;
  const Mover mover(core, name, pipe_between(to.space, from.space));
  const Operand written = bursts_of(core, receiver, to, Use::kWrite, count, bytes);
  mover.copy({slice(written, 1, left, bytes), bursts_of(core, core, from, Use::kRead, count, bytes)});
  if (padding.bytes() != 0 || padding.to_block) pad_bursts(core, mover, written, bytes, padding);
}

void fill_bursts(const char* name, const void* first, std::uint64_t config, std::uint32_t bits, int element_size) {
  const auto field = [config](int first) { return numeric::bit_field(config, first, 15); };
  const std::int64_t bytes = field(16) * kBlockBytes;
  Core& core = Core::current();
  const Operand to =
      bursts_of(core, core, {Space::kL1, first, bytes + field(32) * kBlockBytes}, Use::kWrite, field(0), bytes);
  Mover(core, name, Pipe::kMte2).fill(retyped(to, numeric::bits_of_size(element_size)), bits);
}

}  // namespace tilehost::ascend
