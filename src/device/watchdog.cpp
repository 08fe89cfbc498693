#include "tilehost/device/watchdog.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <map>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/finding.hpp"

namespace tilehost::device {
namespace {

// One interrupted thread's answer.
std::atomic<const Core*> answering_core;
std::atomic<Site> answer;
std::atomic<bool> answered;

void say_where(int /*number*/, siginfo_t* /*info*/, void* context) {
  answering_core = running.core;
  if (running.core != nullptr) answer = interrupted_site(context);
  answered = true;
}

bool ask(pthread_t thread) {
  answered = false;
  pthread_kill(thread, SIGURG);
  for (int tries = 0; tries < 1000 && !answered; ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return answered && answering_core != nullptr;
}

}  // namespace

Watchdog::Watchdog(double seconds, std::span<Core* const> cores)
    : cores_(cores), timer_([this, seconds](const std::stop_token& finished) {
        std::unique_lock lock(mutex_);
        std::condition_variable_any().wait_for(lock, finished, std::chrono::duration<double>(seconds),
                                               [] { return false; });
        try {
          if (!finished.stop_requested()) expire(seconds);
        } catch (const Abandoned&) {  // The launching thread throws its own.
        }
      }) {}

void Watchdog::watch_this_thread() {
  const std::lock_guard lock(mutex_);
  threads_.push_back(pthread_self());
}

void Watchdog::expire(double seconds) {
  struct sigaction action = {};
  action.sa_sigaction = say_where;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGURG, &action, nullptr);

  std::map<const Core*, Site> running_at;
  for (const pthread_t thread : threads_) {
    if (ask(thread)) running_at[answering_core] = answer;
  }
  Finding finding = {.kind = FindingKind::kDeadlock,
                     .text = fmt::format("{} has not finished after {} s", cores_.front()->launch().name, seconds)};
  for (const Core* core : cores_) {
    const Site site = running_at.contains(core) ? running_at[core] : core->paused_at();
    if (site == Site::kUnknown) continue;
    if (finding.site == Site::kUnknown) finding.site = site;
    finding.notes.push_back({fmt::format("{} is here", core->describe()), site});
  }
  fail(std::move(finding));
}

}  // namespace tilehost::device
