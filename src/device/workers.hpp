// The pool of host threads.
#pragma once

namespace tilehost::device {

// Joining a job that is nearly over only moves its cache lines to and fro, so where the length is not known, pool
// threads wait a few microseconds first.
enum class Join : bool { kIfItLasts, kAtOnce };

void share_work(int threads, Join join, void (*task)(const void*), const void* context);

// Runs `task()` on the caller, and on each of up to `threads - 1` pool threads that wakes before the caller's
// returns. So a task takes its work from a shared counter, and a short job never waits for a thread to wake.
// Returns when every started task has. Jobs take turns, so a task must not start one.
template <typename Task>
void share_work(int threads, const Task& task, Join join = Join::kIfItLasts) {
  share_work(
      threads, join, [](const void* context) { (*static_cast<const Task*>(context))(); }, &task);
}

}  // namespace tilehost::device
