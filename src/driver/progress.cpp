#include "tilehost/driver/progress.hpp"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace tilehost::driver {

Progress::Progress(std::string activity) {
  if (!errors_go_to_terminal()) return;
  ticker_ = std::jthread([activity = std::move(activity)](const std::stop_token& stop) {
    using device::kEraseLine;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    int seconds = 0;
    while (!sleeper.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
      std::fputs(fmt::format("{}tilehost: {} ({} s)", kEraseLine, activity, ++seconds).c_str(), stderr);
    }
    if (seconds > 0) std::fputs(kEraseLine, stderr);
  });
}

}  // namespace tilehost::driver
