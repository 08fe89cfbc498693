// Giving up a launch, for a process that must outlive a faulty kernel.
//
// A core is left where it stands, with its stack not unwound, and starts afresh in its next launch. Memory keeps what
// was written. The observer misses the end of the launch, so it must be replaced.
#pragma once

#include <pthread.h>

#include <atomic>
#include <vector>

namespace tilehost::device {

class Switchboard;

// Leaves the host call that was given up. It is no std::exception, so that host code does not take it for its own.
struct Abandoned {};

// While one lives, launches can be abandoned; after the first, each later one is too. Its owner holds the device lock.
class Attempt {
 public:
  Attempt();
  Attempt(const Attempt&) = delete;
  ~Attempt();
};

// For `Reporter::stop`, on any thread, during an attempt.
[[noreturn]] void abandon();
// Abandons the attempt from outside. A signal handler may call it.
void interrupt();

// The rest is the device's own.

[[gnu::visibility("hidden")]] extern std::atomic<bool> abandoning;

// Switches from the running core to its thread, for good.
[[noreturn]] void leave_core();

// Lets an attempt reach the threads of a launch, even those that sleep or spin in a kernel's own code.
class Recall {
 public:
  explicit Recall(Switchboard& switchboard);
  Recall(const Recall&) = delete;
  ~Recall();

  void enlist_this_thread();
  void sound() const;

 private:
  Switchboard& switchboard_;
  std::vector<pthread_t> threads_;
};

}  // namespace tilehost::device
