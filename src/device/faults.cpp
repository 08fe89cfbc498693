#include "tilehost/device/faults.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>

#include "tilehost/device/address_space.hpp"
#include "tilehost/device/fiber.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/running.hpp"

namespace tilehost::device {
namespace {

std::array<struct sigaction, NSIG> previous_actions;

Finding explain(int number, const void* address) {
  if (number == SIGFPE)
    return {.kind = FindingKind::kConstraint, .text = "integer division by zero, or one that overflows"};
  if (number == SIGILL) return {.kind = FindingKind::kConstraint, .text = "the kernel reached a trap"};
  if (number == SIGABRT) {
    return {.kind = FindingKind::kConstraint,
            .text = "the kernel aborted: it called abort(), failed an assertion or threw an exception"};
  }
  Finding finding = {.kind = FindingKind::kOutOfBounds};
  if (running.stack_low - reinterpret_cast<std::uintptr_t>(address) <= Fiber::kGuardBytes) {
    finding.text = fmt::format("the kernel overflowed its {} MiB stack", Fiber::kStackBytes >> 20);
  } else {
    finding.text = fmt::format("the kernel used address {}, which is in no buffer or device allocation", address);
  }
  return finding;
}

void on_fault(int number, siginfo_t* info, void* context) {
  const bool sent = info->si_code <= 0;
  if (running.core == nullptr || (sent && info->si_pid != getpid())) {
    // A real fault comes again on return; one that was sent has to be sent again.
    sigaction(number, &previous_actions[number], nullptr);
    if (sent) std::raise(number);
    return;
  }
  Finding finding = explain(number, info->si_addr);
  finding.site = number == SIGABRT ? unwound_site() : interrupted_site(context);
  fail(std::move(finding));
}

// The handler needs a stack of its own when the fault is that the kernel's is full. Reading debug data takes room.
class HandlerStack {
 public:
  HandlerStack() {
    const stack_t stack = {.ss_sp = pages_, .ss_flags = 0, .ss_size = kBytes};
    if (pages_ != nullptr) sigaltstack(&stack, &previous_);
  }
  ~HandlerStack() {
    if (pages_ == nullptr) return;
    sigaltstack(&previous_, nullptr);
    munmap(pages_, kBytes);
  }

 private:
  static constexpr std::size_t kBytes = 1 << 20;
  std::byte* pages_ = map_pages(kBytes);
  stack_t previous_ = {};
};

}  // namespace

void catch_kernel_faults() {
  thread_local const HandlerStack stack;
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int number : kFaultSignals) sigaction(number, &action, &previous_actions[number]);
  });
}

}  // namespace tilehost::device
