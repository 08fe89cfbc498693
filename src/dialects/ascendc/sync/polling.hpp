// Flags in global memory, reached past the scalar cache. For the library's own sources.
#pragma once

#include <atomic>

#include "tilehost/device/core.hpp"

namespace tilehost::ascendc {

template <typename T>
T peek(device::Core& core, T* flag) {
  core.access_scalar(device::Space::kGlobal, flag, sizeof *flag, device::Use::kRead, false);
  return std::atomic_ref(*flag).load();
}

// The core lets others run while it waits.
template <typename T, typename Condition>
void poll(device::Core& core, T* flag, Condition is_met) {
  while (!is_met(peek(core, flag))) {
  }
}

template <typename T>
void publish(device::Core& core, T* flag, T value) {
  core.access_scalar(device::Space::kGlobal, flag, sizeof *flag, device::Use::kAtomic, false);
  std::atomic_ref(*flag).store(value);
}

}  // namespace tilehost::ascendc
