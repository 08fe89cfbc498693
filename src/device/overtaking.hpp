#pragma once

#include <cstdint>

namespace tilehost::device {

// A bit of `Interlock::follows`: the instruction is not promised to follow the earlier work of its own pipe, though the
// chip orders that pipe otherwise.
inline constexpr std::uint8_t kOvertakes = 0x80;

}  // namespace tilehost::device
