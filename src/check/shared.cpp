#include "tilehost/check/shared.hpp"

namespace tilehost::check {

Memory& Shared::memory_of(const device::Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  const auto [entry, added] = memories_.try_emplace(allocation.serial, allocation);
  Memory& memory = entry->second;
  if (added && allocation.bytes != 0) {
    memory.shadow.fill(memory.bytes, kValid);
    memory.shadow.summarize();
  }
  return memory;
}

void Shared::add(const device::Allocation& allocation) {
  if (!allocation.borrowed) memories_.try_emplace(allocation.serial, allocation);
}

void Shared::begin_launch() {
  ++launch;
  cores.clear();
  signals.reset();
  const auto is_tainted = [](const auto& entry) { return entry.second.shadow.is_tainted(); };
  if (validity.origins().is_crowded() && std::none_of(memories_.begin(), memories_.end(), is_tainted)) {
    validity.origins().clear();
  }
}

}  // namespace tilehost::check
