// The vendor's pipes and cross-core modes in the device's terms, for the dialects' library code.
#pragma once

#include <cstdint>

#include "tilehost/device/core.hpp"
#include "tilehost/dialects/ascend/cce_types.hpp"

namespace tilehost::ascend {

// Stops the run unless it is one pipe. `call` names the caller in that message.
device::Pipe pipe_of(const char* call, pipe_t pipe);

// Stops the run unless it is an event id.
std::uint8_t event_id(const char* call, std::int64_t id);

enum class CrossCoreMode : std::uint8_t {
  kSameKind,      // Every core of the sender's kind.
  kBlockVectors,  // The two vector cores that sit together.
  kOtherKind,     // A cube core and its vector cores.
};

void signal_across(device::Core& core, device::Pipe pipe, CrossCoreMode mode, int flag);

struct FftsRegister {
  std::uint64_t base_address;
};

}  // namespace tilehost::ascend
