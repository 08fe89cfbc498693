// Running kernels on Python's memory in a way that the interpreter survives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace tilehost::python {

// An address and a size.
using Memory = std::pair<std::uintptr_t, std::size_t>;

struct Outcome {
  bool interrupted = false;
  std::string report;              // JSON; empty if nothing was found.
  std::vector<std::string> texts;  // One for each finding.
};

// `arrays` are the device's memory while `action` runs. A finding that stops the run, or SIGINT, ends it early.
// Call it without the GIL.
Outcome guarded_call(std::vector<Memory> arrays, const std::function<void()>& action);

}  // namespace tilehost::python
