// The device serves one host call at a time, so a launch sees fixed allocations and streams.
#pragma once

#include <mutex>

namespace tilehost::device {

[[nodiscard]] inline std::unique_lock<std::recursive_mutex> lock_device() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

}  // namespace tilehost::device
