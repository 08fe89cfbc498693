// Ends a launch that outlasts its time limit, saying where each core was.
#pragma once

#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "tilehost/device/core.hpp"

namespace tilehost::device {

class Watchdog {
 public:
  Watchdog(double seconds, std::span<Core* const> cores);

  // The calling thread will run cores.
  void watch_this_thread();

 private:
  [[noreturn]] void expire(double seconds);

  std::span<Core* const> cores_;
  std::mutex mutex_;
  std::vector<pthread_t> threads_;
  std::jthread timer_;
};

}  // namespace tilehost::device
