#include "guarded_call.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <set>

#include "tilehost/check/checker.hpp"
#include "tilehost/check/report/console.hpp"
#include "tilehost/check/report/format.hpp"
#include "tilehost/device/attempt.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::python {
namespace {

// The library has refused a bad file by now.
check::Suppressions read_suppressions() {
  const char* path = std::getenv("TILEHOST_SUPPRESSIONS");
  if (path == nullptr || *path == '\0') return {};
  std::ifstream file(path);
  return {file, path};
}

const check::Suppressions suppressions = read_suppressions();
const bool halt_on_error = device::environment_switch("TILEHOST_HALT_ON_ERROR", false);

// Takes the findings made while it lives.
class Collector final : device::Reporter {
 public:
  Collector() : previous_(device::set_reporter(this)) {}
  Collector(const Collector&) = delete;
  ~Collector() override { device::set_reporter(previous_); }

  const std::vector<device::Finding>& findings() const { return findings_; }

 private:
  void report(const device::Finding& finding) override {
    latest = finding;
    if (suppressions.covers(finding)) return;
    keep(finding);
    // The reporting code may hold locks, so it is left to reach a safe place.
    if (halt_on_error && finding.severity == device::Severity::kError) device::interrupt();
  }

  [[noreturn]] void stop() override {
    keep(latest);
    device::abandon();
  }

  void keep(const device::Finding& finding) {
    const std::lock_guard lock(mutex_);
    if (seen_.insert(check::fold_key(finding)).second) findings_.push_back(finding);
  }

  // What stops the run is shown even if it is suppressed.
  static inline thread_local device::Finding latest = {};

  device::Reporter* previous_;
  std::mutex mutex_;
  std::set<std::string> seen_;
  std::vector<device::Finding> findings_;
};

// Python's handler only notes SIGINT for later, so this one goes in front of it.
class Interruption {
 public:
  Interruption() {
    happened = false;
    sigaction(SIGINT, nullptr, &previous);
    installed_ = previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN;
    struct sigaction action = previous;
    action.sa_sigaction = handle;
    action.sa_flags |= SA_SIGINFO;
    if (installed_) sigaction(SIGINT, &action, nullptr);
  }
  Interruption(const Interruption&) = delete;
  ~Interruption() {
    if (installed_) sigaction(SIGINT, &previous, nullptr);
  }

  static inline std::atomic<bool> happened = false;

 private:
  static void handle(int number, siginfo_t* info, void* context) {
    happened = true;
    if ((previous.sa_flags & SA_SIGINFO) != 0) {
      previous.sa_sigaction(number, info, context);
    } else {
      previous.sa_handler(number);
    }
    device::interrupt();
  }

  static inline struct sigaction previous = {};
  bool installed_;
};

// Arrays that overlap are one allocation.
class Loan {
 public:
  explicit Loan(std::vector<Memory> arrays) {
    std::erase_if(arrays, [](const Memory& array) { return array.second == 0; });
    std::sort(arrays.begin(), arrays.end());
    for (auto array = arrays.begin(); array != arrays.end();) {
      const std::uintptr_t first = array->first;
      std::uintptr_t end = first + 1;
      for (; array != arrays.end() && array->first < end; ++array) end = std::max(end, array->first + array->second);
      device::borrow(bases_.emplace_back(reinterpret_cast<void*>(first)), end - first);
    }
  }
  Loan(const Loan&) = delete;
  ~Loan() {
    device::synchronize_all();
    for (void* base : bases_) device::release(base);
  }

 private:
  std::vector<void*> bases_;
};

}  // namespace

Outcome guarded_call(std::vector<Memory> arrays, const std::function<void()>& action) {
  const auto lock = device::lock_device();
  const Collector collector;
  Outcome outcome;
  {
    const Loan loan(std::move(arrays));
    const device::Attempt attempt;
    const Interruption interruption;
    try {
      action();
    } catch (const device::Abandoned&) {  // The findings or the signal say why.
    }
  }
  outcome.interrupted = Interruption::happened;
  const std::vector<device::Finding>& findings = collector.findings();
  // A checker reports each fault only once, and cannot go on from a launch that was abandoned.
  if (outcome.interrupted || !findings.empty()) delete device::set_observer(check::make_checker().release());
  if (!findings.empty()) outcome.report = check::format_json(findings);
  for (const device::Finding& finding : findings) outcome.texts.push_back(check::format_text(finding, false));
  return outcome;
}

}  // namespace tilehost::python
