// Where something happened: a call stack, kept as a number until a report needs its lines.
#pragma once

#include <cstdint>
#include <vector>

namespace tilehost::device {

// Equal stacks have equal sites, for the life of the process.
enum class Site : std::uint32_t { kUnknown = 0 };

// The caller's stack, by frame pointers: a few nanoseconds.
Site current_site();

// The stack of code that a signal interrupted, from the handler's `ucontext_t`.
Site interrupted_site(const void* context);

// The caller's stack by the unwinder, which is slow but gets through signal handlers and the C library.
Site unwound_site();

// A stack of one frame, for code that could only afford to keep its return address.
Site site_at(std::uintptr_t return_address);

// Return addresses, innermost first, library frames included.
std::vector<std::uintptr_t> frames_of(Site site);

}  // namespace tilehost::device
