// Ranges of a core's unified buffer that a kernel has asked the device to trap accesses to.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/instruction.hpp"

namespace tilehost::device {

inline constexpr std::size_t kWatchpoints = 4;

struct Watchpoint {
  const char* name;  // The call that set it; a string literal.
  engine::ByteSpan range;
  PipeSet readers;
  PipeSet writers;
};

// It lasts until its slot is set again, or the launch ends.
void set_watchpoint(Core& core, std::size_t slot, const Watchpoint& watchpoint);

// Whether any kernel of this process has set one. The others pay only for this test.
extern std::atomic<bool> watchpoints_in_use;

// Stops the run if the access touches a range that is watched for it.
void check_watchpoints(Core& core, const char* name, Pipe pipe, const Operand& operand);

}  // namespace tilehost::device
