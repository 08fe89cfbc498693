// A core's identity, buffers and life through a launch.
#include "tilehost/device/core.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstring>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/backlog.hpp"
#include "tilehost/device/fiber.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/launch_progress.hpp"
#include "tilehost/device/prefetcher.hpp"

namespace tilehost::device {

__thread Running running = {};
__thread Shortcuts shortcuts = {};

// Kernel headers declare these under their own names, as built-in variables.
__thread std::int64_t running_block __asm__("tilehost_running_block") __attribute__((tls_model("initial-exec"))) = 0;
__thread std::int64_t running_blocks __asm__("tilehost_running_blocks") __attribute__((tls_model("initial-exec"))) = 0;

namespace {

constexpr std::size_t kWindow = std::size_t{1} << 32;
constexpr std::size_t kBufferPitch = 16 << 20;

__thread Fiber* running_fiber [[gnu::tls_model("initial-exec")]] = nullptr;

}  // namespace

void leave_core() {
  running_fiber->suspend();
  __builtin_unreachable();
}

// The unified buffer opens a 4 GiB window of its own; the other buffers follow the window.
Core::Core(const Chip& chip, CoreKind kind, int number)
    : kind_(kind),
      number_(number),
      chip_(&chip),
      backlog_(std::make_unique<Backlog>()),
      fiber_(std::make_unique<Fiber>(number)) {
  std::byte* window = reserve_addresses(kWindow + kSpaceCount * kBufferPitch, kWindow);
  for (std::size_t space = index_of(Space::kUnified); space < kSpaceCount; ++space) {
    const Buffer& buffer = chip.buffers[space];
    const bool present = kind == CoreKind::kEither || buffer.owner == CoreKind::kEither || buffer.owner == kind;
    std::byte* first = space == index_of(Space::kUnified) ? window : window + kWindow + space * kBufferPitch;
    buffers_[space] = {first, present ? buffer.bytes : 0};
    if (!buffers_[space].empty()) open_pages(first, buffer.bytes);
  }
}

Core::~Core() = default;

void Core::fail_on_host() { fail_constraint("host code called a device function; only a launched kernel may"); }

std::size_t Core::new_register_slot() {
  static std::atomic<std::size_t> used = 0;
  const std::size_t slot = ++used;
  if (slot >= std::tuple_size_v<decltype(registers_)>) fail_constraint("a core has no room for more register types");
  return slot;
}

std::string Core::describe() const { return fmt::format("{} {} (block {})", name_of(kind_), number_, block_); }

CoreRange Core::launch_cores(CoreKind kind) const {
  const int cubes = launch().shape.cube * assignment_.group_count;
  const int all = static_cast<int>(assignment_.cores->size());
  if (kind == CoreKind::kEither || kind_ == CoreKind::kEither) return {0, all};
  return kind == CoreKind::kCube ? CoreRange{0, cubes} : CoreRange{cubes, all - cubes};
}

CoreRange Core::block_cores(CoreKind kind) const {
  const CoreRange all = launch_cores(kind);
  const int each = all.count / assignment_.group_count;
  return {all.first + assignment_.group * each, each};
}

void Core::assign(const Assignment& assignment) {
  if (pause_ != Pause::kFinished) {  // Its last launch was abandoned.
    fiber_->discard();
    *backlog_ = {};
    stalled_ = 0;
    paused_at_ = Site::kUnknown;
  }
  loan_count_ = 0;
  scalar_row_ = poll_credit_ = 0;
  assignment_ = assignment;
  observer_ = nullptr;
  pause_ = Pause::kAdvanced;
  block_ = assignment.group;
}

Pause Core::resume() {
  if (pause_ == Pause::kFinished) return pause_;
  const Running host = std::exchange(
      running, {this, reinterpret_cast<std::uintptr_t>(fiber_->stack()), Fiber::kStackBytes, outer_frame_});
  running.passes.begin_turn();
  if (scalar_row_ != 0) open_journal();
  shortcuts.unified = buffers_[index_of(Space::kUnified)].data();
  running_block = block_;
  running_blocks = launch().blocks;
  if (!fiber_->is_started()) fiber_->start([this] { run_blocks(); });
  running_fiber = fiber_.get();
  fiber_->resume();
  running = host;
  shortcuts = {};
  return pause_;
}

// On the thread that will use it, and only what the last launch changed: a grid has many cores, and may do little.
void Core::forget_last_launch() {
  signals_sent_ = 0;
  recording_ = nullptr;
  cache_.begin();
  late_copies_.begin(assignment_.serial, launch().late_copies);
  recent_program_memory_ = {};
  if (recent_allocations_.front() != nullptr) {
    recent_allocations_ = {};
    prefetcher_.reset();
  }
  if (std::exchange(has_registers_, false)) registers_ = {};
  if (std::exchange(has_flags_, false)) std::memset(flags_, 0, sizeof flags_);
}

void Core::run_blocks() {
  forget_last_launch();
  running.outer_frame = outer_frame_ = __builtin_frame_address(0);
  for (std::int64_t block = assignment_.group; block < launch().blocks; block += assignment_.group_count) {
    running_block = block_ = block;
    advanced_ = true;
    if (observer_ != nullptr) observer_->on_block_begin();
    assignment_.entry(launch().arguments);
    drain_all();
    if (observer_ != nullptr) observer_->on_block_end();
    LaunchProgress::count_block();
  }
  late_copies_.make_all();
  fence();
  paused_at_ = Site::kUnknown;
  pause_ = Pause::kFinished;
}

void Core::pause(Pause why) {
  late_copies_.make_all();
  if (observer_ != nullptr) observer_->on_pause();
  pause_ = why;
  if (why != Pause::kBlocked) paused_at_ = current_site();
  fiber_->suspend();
  advanced_ = false;
}

}  // namespace tilehost::device
