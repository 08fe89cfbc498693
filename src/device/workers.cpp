#include "tilehost/device/workers.hpp"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>

#include "tilehost/device/spin.hpp"

namespace tilehost::device {
namespace {

// Linux may start or wake a thread on the processor of the one that asked, and leave it there for longer than a short
// program runs.
void move_off(int processor) {
  cpu_set_t allowed;
  if (sched_getcpu() != processor || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(processor, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

class Pool {
 public:
  void run(int threads, Join join, void (*task)(const void*), const void* context) {
    const std::lock_guard lock(mutex_);
    for (; started_ < threads - 1; ++started_) std::thread([this] { serve(); }).detach();
    caller_processor_.store(sched_getcpu(), std::memory_order_relaxed);
    join_ = join;
    task_ = task;
    context_ = context;
    departed_ = 0;
    seats_ = threads - 1;
    ++job_;
    job_.notify_all();
    task(context);
    const int arrived = threads - 1 - seats_.exchange(0);
    for (int departed = departed_; departed != arrived; departed = departed_) await_change(departed_, departed);
  }

 private:
  bool outlasts_a_moment(std::uint32_t job) const {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
    while (std::chrono::steady_clock::now() < end) {
    }
    return job_ == job;
  }

  bool take_seat() {
    int free = seats_;
    while (free > 0 && !seats_.compare_exchange_weak(free, free - 1)) {
    }
    return free > 0;
  }

  [[noreturn]] void serve() {
    for (;;) {
      const std::uint32_t job = job_;
      move_off(caller_processor_.load(std::memory_order_relaxed));
      if ((join_ == Join::kAtOnce || outlasts_a_moment(job)) && take_seat()) {
        task_(context_);
        ++departed_;
        departed_.notify_one();
      }
      await_change(job_, job);
    }
  }

  std::mutex mutex_;
  int started_ = 0;
  void (*task_)(const void*) = nullptr;
  const void* context_ = nullptr;
  std::atomic<std::uint32_t> job_ = 0;
  std::atomic<Join> join_ = Join::kIfItLasts;
  std::atomic<int> caller_processor_ = -1;
  std::atomic<int> seats_ = 0;
  std::atomic<int> departed_ = 0;
};

// Never destroyed, as its threads outlive main. A forked child has none of them, and starts afresh.
Pool& pool() {
  static Pool* instance = nullptr;
  static std::once_flag once;
  std::call_once(once, [] {
    instance = new Pool;
    pthread_atfork(nullptr, nullptr, [] { instance = new Pool; });
  });
  return *instance;
}

}  // namespace

void share_work(int threads, Join join, void (*task)(const void*), const void* context) {
  if (threads <= 1) return task(context);
  pool().run(threads, join, task, context);
}

}  // namespace tilehost::device
