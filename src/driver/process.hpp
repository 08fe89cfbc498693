// Running the compiler and other tools.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace tilehost::driver {

using Words = std::vector<std::string>;

Words join(std::initializer_list<Words> parts);

// Null-terminated, for `exec`. It points into `words`.
std::vector<char*> argv_of(const Words& words);

// Returns what the tool printed on standard error, or throws that as a ToolError. Any thread may call this; it
// limits how many tools run at once.
std::string run_tool(const Words& command);
// The same, with standard output in the result too.
std::string ask_tool(const Words& command);

// Runs the jobs at the same time, waits for them all, and throws what the earliest failing one threw.
void run_together(const std::vector<std::function<void()>>& jobs);

// While one lives, a signal that would end the process makes `run_tool` throw instead, so that scratch files are
// removed on the way out. The signal then takes effect in the destructor.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  ~DeferredSignals();
};

// Calls `body`, and turns what it throws into a message from `program` and an exit status.
int report_errors(std::string_view program, const std::function<int()>& body);

}  // namespace tilehost::driver
