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

}  // namespace tilehost::device
