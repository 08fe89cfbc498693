// Turns a crash in a kernel into a finding.
#pragma once

#include <array>
#include <csignal>

namespace tilehost::device {

inline constexpr std::array kFaultSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

// For the calling thread, before it runs cores. A crash in host code goes to the handler that was there before.
void catch_kernel_faults();

}  // namespace tilehost::device
