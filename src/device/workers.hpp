// The pool of host threads.
#pragma once

namespace tilehost::device {

void share_work(int threads, void (*task)(const void*), const void* context);

// Runs `task()` on the caller, and on each of up to `threads - 1` pool threads that wakes before the caller's
// returns. So a task takes its work from a shared counter, and a short job never waits for a thread to wake.
// Returns when every started task has. Jobs take turns, so a task must not start one.
template <typename Task>
void share_work(int threads, const Task& task) {
  share_work(
      threads, [](const void* context) { (*static_cast<const Task*>(context))(); }, &task);
}

}  // namespace tilehost::device
