// Barriers over the cores of a launch. For the library's own sources.
#pragma once

#include "tilehost/device/core.hpp"

namespace tilehost::ascend {

// The launch's cores of this core's kind, or of both kinds. Stops the run unless all its blocks are running at once.
device::CoreRange concurrent_cores(const device::Core& core, const char* call, bool both_kinds);

// Returns once each of `cores` has called it.
inline void meet(device::Core& core, device::CoreRange cores, int flag) {
  core.signal(device::Pipe::kScalar, {cores, cores, flag});
  core.wait_signal(device::Pipe::kScalar, flag);
}

}  // namespace tilehost::ascend
