// Waiting for another thread that is usually about to answer.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace tilehost::device {

// Returns once `word` differs from `old`. Waking a sleeper takes tens of microseconds, so this spins first.
template <typename T>
void await_change(const std::atomic<T>& word, T old) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kSpin = std::chrono::microseconds(200);
  for (const auto start = Clock::now(); Clock::now() - start < kSpin;) {
    if (word.load() != old) return;
    std::this_thread::yield();
  }
  word.wait(old);
}

// For work so short that a sleeper would wake long after it.
class alignas(64) SpinLock {
 public:
  void lock() {
    constexpr int kLooksBeforeYield = 1000;
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      for (int looks = 0; is_held_.load(std::memory_order_relaxed);) {
        looks < kLooksBeforeYield ? void(++looks) : std::this_thread::yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

}  // namespace tilehost::device
