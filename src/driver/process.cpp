#include "tilehost/driver/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <exception>
#include <mutex>
#include <thread>

#include "tilehost/driver/error.hpp"
#include "tilehost/driver/files.hpp"

namespace tilehost::driver {
namespace {

constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> deferred_signal = 0;

void defer(int signal) { deferred_signal = signal; }

void stop_if_signalled() {
  if (deferred_signal != 0) throw Error(kCompileFailed, "interrupted");
}

// One of the places for a running tool. A mixed kernel's three passes always fit.
class Turn {
 public:
  Turn() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [] { return taken_ < std::max(3U, std::thread::hardware_concurrency()); });
    ++taken_;
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(mutex_);
    --taken_;
    freed_.notify_one();
  }

 private:
  static inline std::mutex mutex_;
  static inline std::condition_variable freed_;
  static inline unsigned taken_ = 0;
};

pid_t spawn(const Words& command, const Descriptor& errors, bool with_output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, errors.number(), STDERR_FILENO);
  if (with_output) posix_spawn_file_actions_adddup2(&actions, errors.number(), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, argv_of(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(kCompileFailed, fmt::format("cannot run '{}': {}", command[0], std::strerror(error)));
  return child;
}

std::string run(const Words& command, bool with_output) {
  const Turn turn;
  stop_if_signalled();
  if (std::getenv("TILEHOST_VERBOSE") != nullptr) fmt::print(stderr, "{}\n", fmt::join(command, " "));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error(kCompileFailed, std::strerror(errno));
  const Descriptor errors(ends[0]);
  const pid_t child = spawn(command, Descriptor(ends[1]), with_output);
  std::string output = read_to_end(errors).value_or("");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  stop_if_signalled();
  if (WIFSIGNALED(status)) {
    throw Error(kCompileFailed, fmt::format("'{}' was stopped: {}", command[0], strsignal(WTERMSIG(status))));
  }
  if (WEXITSTATUS(status) == 0) return output;
  if (output.empty()) throw Error(kCompileFailed, fmt::format("'{}' failed and printed nothing", command[0]));
  const bool wrong_usage = output.find("error: unrecognized command-line option") != std::string::npos;
  throw ToolError(wrong_usage ? kWrongUsage : kCompileFailed, output);
}

}  // namespace

Words join(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

std::vector<char*> argv_of(const Words& words) {
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(), [](auto& word) { return const_cast<char*>(word.c_str()); });
  return argv;
}

std::string run_tool(const Words& command) { return run(command, false); }

std::string ask_tool(const Words& command) { return run(command, true); }

void run_together(const std::vector<std::function<void()>>& jobs) {
  std::vector<std::exception_ptr> failures(jobs.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      threads.emplace_back([&, i] {
        try {
          jobs[i]();
        } catch (...) {
          failures[i] = std::current_exception();
        }
      });
    }
  }
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

DeferredSignals::DeferredSignals() {
  for (const int number : kEndingSignals) {
    if (std::signal(number, defer) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

DeferredSignals::~DeferredSignals() {
  for (const int number : kEndingSignals) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  if (deferred_signal != 0) std::raise(deferred_signal);
}

int report_errors(std::string_view program, const std::function<int()>& body) {
  try {
    return body();
  } catch (const ToolError& error) {
    std::fputs(error.what(), stderr);
    return error.status();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: error: {}\n", program, error.what());
    const auto* ours = dynamic_cast<const Error*>(&error);
    return ours != nullptr ? ours->status() : kCompileFailed;
  }
}

}  // namespace tilehost::driver
