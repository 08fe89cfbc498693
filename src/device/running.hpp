// What the calling thread is running.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/device/scalar_passes.hpp"

namespace tilehost::device {

class Core;

struct Running {
  Core* core;  // Null on the host.
  std::uintptr_t stack_low;
  std::size_t stack_bytes;            // 0 until a host thread's stack has been looked up.
  const void* outer_frame = nullptr;  // Of the function that calls the kernel.
  ScalarPasses passes = {};

  bool on_stack(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - stack_low < stack_bytes;
  }
};

extern __thread Running running [[gnu::tls_model("initial-exec")]];

}  // namespace tilehost::device
