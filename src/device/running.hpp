// What the calling thread is running.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/device/scalar_journal.hpp"
#include "tilehost/device/scalar_passes.hpp"

namespace tilehost::device {

class Core;

struct Running {
  Core* core;  // Null on the host.
  std::uintptr_t stack_low;
  std::size_t stack_bytes;            // 0 until a host thread's stack has been looked up.
  const void* outer_frame = nullptr;  // Of the function that calls the kernel.
  ScalarJournal* journal = nullptr;   // The observer's, during a long row of scalar accesses.
  ScalarPasses passes = {};

  bool on_stack(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - stack_low < stack_bytes;
  }

  // For a hook that no pass let by: whether the journal took the access. If not, the hook must go on to give the core
  // its caller. `kind` tells apart the accesses that one call of it might be for.
  [[gnu::always_inline]] bool write_in_journal(const void* address, bool writes, std::uint64_t kind = 0) const {
    if (journal == nullptr) return false;
    const std::uint64_t key = ScalarJournal::key_of(kind, __builtin_frame_address(0), outer_frame);
    return journal->write(key, address, [&] { return writes || passes.spend_credit(address); });
  }
};

extern __thread Running running [[gnu::tls_model("initial-exec")]];

}  // namespace tilehost::device
