#include "tilehost/device/launch_progress.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

#include "tilehost/device/terminal.hpp"

namespace tilehost::device {
namespace {

using Clock = std::chrono::steady_clock;

std::mutex mutex;
const Launch* current = nullptr;
Clock::time_point began;
bool is_shown = false;
int pauses = 0;
std::atomic<std::int64_t> parts_done;

// One thread serves every launch: most are over sooner than a thread could start.
[[noreturn]] void keep_showing() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const std::lock_guard lock(mutex);
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - began).count();
    if (current == nullptr || seconds == 0 || pauses > 0) continue;
    const std::int64_t done = parts_done / std::max(1, current->shape.cube + current->shape.vector);
    const std::string line = fmt::format("{}tilehost: running {:.32} ({} of {} blocks, {} s)", kEraseLine,
                                         current->name, done, current->blocks, seconds);
    std::fputs(line.c_str(), stderr);
    is_shown = true;
  }
}

bool start_showing() {
  if (!errors_go_to_terminal()) return false;
  const auto unlock = [] { mutex.unlock(); };
  pthread_atfork([] { mutex.lock(); }, unlock, unlock);
  std::thread(keep_showing).detach();
  return true;
}

bool is_wanted() {
  static const bool wanted = start_showing();
  return wanted;
}

// With the mutex held.
void erase() {
  if (std::exchange(is_shown, false)) std::fputs(kEraseLine, stderr);
}

}  // namespace

LaunchProgress::LaunchProgress(const Launch& launch) {
  if (!is_wanted()) return;
  const std::lock_guard lock(mutex);
  current = &launch;
  began = Clock::now();
  parts_done = 0;
  pauses = 0;  // An abandoned core never ends its own.
}

LaunchProgress::~LaunchProgress() {
  if (!is_wanted()) return;
  const std::lock_guard lock(mutex);
  current = nullptr;
  erase();
}

void LaunchProgress::count_block() {
  if (is_wanted()) parts_done.fetch_add(1, std::memory_order_relaxed);
}

LaunchProgress::Pause::Pause() {
  if (!is_wanted()) return;
  const std::lock_guard lock(mutex);
  ++pauses;
  erase();
}

LaunchProgress::Pause::~Pause() {
  if (!is_wanted()) return;
  const std::lock_guard lock(mutex);
  if (pauses > 0) --pauses;
}

}  // namespace tilehost::device
