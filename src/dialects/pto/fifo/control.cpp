#include "tilehost/dialects/pto/fifo/control.hpp"

#include <map>
#include <utility>

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {
namespace {

// By block, then address: the sender may be a block ahead of its reader.
struct ControlSlots {
  std::map<std::pair<std::int64_t, std::int64_t>, bool> signals;
};

}  // namespace

void write_control(std::int64_t slot, TileRef tile) {
  Core& core = Core::current();
  if (core.sub_block() != 0) return;
  const bool signal = read_element(tile.address(), 0, kControlSlotBytes) == 1;
  core.registers<ControlSlots>().signals[{core.block(), slot}] = signal;
}

bool read_control(std::int64_t slot) {
  Core& core = Core::current();
  auto& signals = ascend::owner_of(core, Space::kUnified).registers<ControlSlots>().signals;
  signals.erase(signals.begin(), signals.lower_bound({core.block(), INT64_MIN}));
  const auto found = signals.find({core.block(), slot});
  if (found == signals.end()) device::fail_constraint("TPOP reads a control slot that vector core 0 has not written");
  return found->second;
}

}  // namespace tilehost::pto
