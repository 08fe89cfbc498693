#include "tilehost/check/shared.hpp"

#include <algorithm>

namespace tilehost::check {

Memory& Shared::memory_of(const device::Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  const auto is_same = [&](const auto& node) {
    const ByteRange bytes = node.mapped().bytes;
    return bytes.begin == address_of(allocation.base) && bytes.end == address_of(allocation.base + allocation.padded);
  };
  const auto known = std::find_if(returned_.begin(), returned_.end(), is_same);
  if (known != returned_.end() && allocation.borrowed) {
    known->key() = allocation.serial;
    known->mapped().allocation = &allocation;
    known->mapped().unfinished = {};
    memories_.insert(std::move(*known));
    returned_.erase(known);
  }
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

void Shared::remove(const device::Allocation& allocation) {
  constexpr std::size_t kKept = 16;
  auto node = memories_.extract(allocation.serial);
  if (node.empty() || !allocation.borrowed) return;
  const Shadow& shadow = node.mapped().shadow;
  if (shadow.is_tainted() || shadow.valid_end() < node.mapped().bytes.end) return;
  if (returned_.size() == kKept) returned_.erase(returned_.begin());
  returned_.push_back(std::move(node));
}

void Shared::begin_launch(std::size_t core_count) {
  ++launch;
  cores.clear();
  signals.reset(core_count);
  const auto is_tainted = [](const auto& entry) { return entry.second.shadow.is_tainted(); };
  if (validity.origins().is_crowded() && std::none_of(memories_.begin(), memories_.end(), is_tainted)) {
    validity.origins().clear();
  }
}

}  // namespace tilehost::check
