#include "tilehost/device/attempt.hpp"

#include <link.h>
#include <semaphore.h>
#include <ucontext.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>

#include "tilehost/device/faults.hpp"
#include "tilehost/device/running.hpp"
#include "tilehost/device/switchboard.hpp"

namespace tilehost::device {

std::atomic<bool> abandoning = false;

namespace {

bool attempting = false;
bool has_herald = false;
sem_t alarm;
std::mutex recall_mutex;
const Recall* current_recall = nullptr;

using Ranges = std::vector<std::pair<std::uintptr_t, std::uintptr_t>>;
// A list is never freed, as a signal handler may still be reading it.
std::atomic<const Ranges*> kernel_code = nullptr;

// Kernels are the objects that were loaded through /proc.
void find_kernel_code() {
  Ranges ranges;
  const auto add = [](dl_phdr_info* object, std::size_t /*size*/, void* context) {
    if (!std::string_view(object->dlpi_name).starts_with("/proc/")) return 0;
    for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t first = object->dlpi_addr + header.p_vaddr;
      if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) {
        static_cast<Ranges*>(context)->emplace_back(first, first + header.p_memsz);
      }
    }
    return 0;
  };
  dl_iterate_phdr(add, &ranges);
  if (kernel_code == nullptr || *kernel_code != ranges) kernel_code = new Ranges(std::move(ranges));
}

// A kernel's own code holds no lock, so it can be left at any instruction.
bool is_in_kernel_code(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  const std::uintptr_t counter = machine.gregs[REG_RIP];
#else
  const std::uintptr_t counter = machine.pc;
#endif
  const Ranges& ranges = *kernel_code;
  return std::any_of(ranges.begin(), ranges.end(),
                     [&](const auto& range) { return counter >= range.first && counter < range.second; });
}

void leave_if_safe(int /*number*/, siginfo_t* /*info*/, void* context) {
  if (abandoning && running.core != nullptr && is_in_kernel_code(context)) abandon();
}

bool sound_recall() {
  const std::lock_guard lock(recall_mutex);
  if (!abandoning || current_recall == nullptr) return false;
  current_recall->sound();
  return true;
}

// A thread may be in the library when its signal comes, so the recall is repeated until the launch is over.
[[noreturn]] void serve_as_herald() {
  for (;;) {
    sem_wait(&alarm);
    while (sound_recall()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void start_herald() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { has_herald = false; }); });
  sem_init(&alarm, 0, 0);
  std::thread(serve_as_herald).detach();
  has_herald = true;
}

}  // namespace

Attempt::Attempt() {
  if (!has_herald) start_herald();
  abandoning = false;
  attempting = true;
}

Attempt::~Attempt() {
  attempting = false;
  abandoning = false;
}

void interrupt() {
  abandoning = true;
  sem_post(&alarm);
}

void abandon() {
  interrupt();
  if (running.core == nullptr) throw Abandoned();
  // This may be a signal handler, which now never returns to unblock its signal.
  sigset_t handled;
  sigemptyset(&handled);
  sigaddset(&handled, SIGURG);
  for (const int number : kFaultSignals) sigaddset(&handled, number);
  pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);
  leave_core();
}

Recall::Recall(Switchboard& switchboard) : switchboard_(switchboard) {
  if (!attempting) return;
  const std::lock_guard lock(recall_mutex);
  current_recall = this;
}

Recall::~Recall() {
  if (!attempting) return;
  const std::lock_guard lock(recall_mutex);
  current_recall = nullptr;
}

void Recall::enlist_this_thread() {
  if (!attempting) return;
  const std::lock_guard lock(recall_mutex);
  threads_.push_back(pthread_self());
}

void Recall::sound() const {
  find_kernel_code();
  struct sigaction action = {};
  action.sa_sigaction = leave_if_safe;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGURG, &action, nullptr);
  switchboard_.wake_all();
  for (const pthread_t thread : threads_) pthread_kill(thread, SIGURG);
}

}  // namespace tilehost::device
