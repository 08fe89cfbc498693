// Where something happened: a call stack, kept as a number until a report needs its lines.
#pragma once

#include <cstdint>
#include <vector>

namespace tilehost::device {

// Equal stacks have equal sites, for the life of the process.
enum class Site : std::uint32_t { kUnknown = 0 };

// The caller's stack. It costs a few nanoseconds on a core and a full unwind on the host.
Site current_site();

// Return addresses, innermost first, library frames included.
std::vector<std::uintptr_t> frames_of(Site site);

}  // namespace tilehost::device
