// Gives a launch its cores, and shares their groups among the host's threads.
#include "tilehost/device/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <optional>
#include <system_error>
#include <unordered_map>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/faults.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/launch_progress.hpp"
#include "tilehost/device/recorder.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/device/switchboard.hpp"
#include "tilehost/device/watchdog.hpp"
#include "tilehost/device/workers.hpp"

namespace tilehost::device {
namespace {

// Cores are made at first use and kept, with whatever their buffers hold.
Core& core_of(const Chip& chip, CoreKind kind, int number) {
  static auto& made = *new std::map<std::pair<const Chip*, CoreKind>, std::deque<Core>>;
  auto& cores = made[{&chip, kind}];
  while (std::ssize(cores) <= number) cores.emplace_back(chip, kind, static_cast<int>(cores.size()));
  return cores[number];
}

int count_groups(const Launch& launch) {
  const auto [cubes, vectors] = launch.shape;
  int groups = std::max(launch.chip->cube_cores, launch.chip->vector_cores);
  if (cubes > 0) groups = std::min(groups, launch.chip->cube_cores / cubes);
  if (vectors > 0) groups = std::min(groups, launch.chip->vector_cores / vectors);
  return static_cast<int>(std::min<std::int64_t>(groups, launch.blocks));
}

// A group is the cores of one block. It stays on the thread that claimed it, so they share buffers without locks.
class Grid {
 public:
  explicit Grid(const Launch& launch)
      : launch_(launch),
        groups_(count_groups(launch)),
        threads_(std::min(settings().threads, groups_)),
        switchboard_(groups_),
        claimed_(groups_) {
    add_cores(CoreKind::kCube, launch.shape.cube);
    add_cores(CoreKind::kVector, launch.shape.vector);
    if (cores_.empty()) add_cores(CoreKind::kEither, 1);
  }

  std::span<Core* const> cores() const { return cores_; }

  void run() {
    const LaunchProgress progress(launch_);
    Recall recall(switchboard_);
    std::optional<Watchdog> watchdog;
    if (settings().timeout_seconds > 0) watchdog.emplace(settings().timeout_seconds, cores_);
    const auto take_part = [&] {
      if (watchdog) watchdog->watch_this_thread();
      recall.enlist_this_thread();
      catch_kernel_faults();
      try {
        serve();
      } catch (const Abandoned&) {  // Thrown again once every thread has left.
      }
    };
    // A kernel's last launch tells whether this one will last long enough for other threads to help.
    static auto& joins = *new std::unordered_map<const char*, Join>;
    Join& join = joins[launch_.name];
    const auto start = std::chrono::steady_clock::now();
    share_work(threads_, take_part, join);
    join = std::chrono::steady_clock::now() - start > std::chrono::microseconds(50) ? Join::kAtOnce : Join::kIfItLasts;
  }

 private:
  void add_cores(CoreKind kind, int each) {
    for (int number = 0; number < groups_ * each; ++number) {
      Core& core = core_of(*launch_.chip, kind, number);
      core.assign({&launch_, serial_, &cores_, &switchboard_, launch_.program->entry(kind, number),
                   static_cast<int>(cores_.size()), number / each, groups_, number % each});
      cores_.push_back(&core);
    }
  }

  // Runs a group until it has finished, is stuck, or polls.
  Pause run_group(int group) {
    const int cubes = launch_.shape.cube;
    const int size = static_cast<int>(cores_.size()) / groups_;
    for (;;) {
      std::array<int, 4> pauses = {};
      for (int member = 0; member < size; ++member) {
        const int index =
            member < cubes ? group * cubes + member : groups_ * cubes + group * (size - cubes) + member - cubes;
        if (abandoning) throw Abandoned();
        ++pauses[index_of(cores_[index]->resume())];
      }
      if (abandoning) throw Abandoned();
      if (pauses[index_of(Pause::kFinished)] == size) return Pause::kFinished;
      if (pauses[index_of(Pause::kPolling)] > 0) return Pause::kPolling;
      if (pauses[index_of(Pause::kAdvanced)] == 0) return Pause::kBlocked;
    }
  }

  // Groups run one after another while they can. Those that wait for each other are spread evenly over the threads.
  // Threads start far apart: neighbouring blocks touch neighbouring lines, which two caches would pass to and fro.
  void serve() {
    const std::size_t fair_share = (groups_ + threads_ - 1) / threads_;
    int next = arrivals_++ * groups_ / threads_;
    const int end = next + groups_;
    std::vector<int> live;
    const auto can_claim = [&] { return live.size() < fair_share && next < end; };
    for (;;) {
      while (can_claim()) {
        const int group = next++ % groups_;
        if (claimed_[group] || claimed_[group].exchange(true)) continue;
        live.push_back(group);
        break;
      }
      if (live.empty()) return;
      const std::uint32_t epoch = switchboard_.epoch();
      bool polling = false;
      std::erase_if(live, [&](int group) {
        const Pause pause = run_group(group);
        polling |= pause == Pause::kPolling;
        if (pause == Pause::kFinished && !switchboard_.finish_group()) fail_deadlock();
        return pause == Pause::kFinished;
      });
      if (polling || can_claim() || live.empty()) continue;
      if (!switchboard_.await_delivery(static_cast<int>(live.size()), epoch)) fail_deadlock();
    }
  }

  [[noreturn]] void fail_deadlock() const {
    Finding finding = {.kind = FindingKind::kDeadlock,
                       .text = fmt::format("every core of {} that is still running waits for another", launch_.name)};
    for (const Core* core : cores_) core->explain_waits(finding);
    fail(std::move(finding));
  }

  static inline std::uint64_t launches = 0;

  const Launch& launch_;
  std::uint64_t serial_ = ++launches;
  int groups_;
  int threads_;
  std::vector<Core*> cores_;
  Switchboard switchboard_;
  std::vector<std::atomic<bool>> claimed_;  // By group.
  std::atomic<int> arrivals_ = 0;
};

void validate(const Launch& launch) {
  if (launch.blocks < 1 || launch.blocks > kMaxBlocks) {
    fail_constraint(
        fmt::format("{} is launched on {} blocks; the range is 1 to {}", launch.name, launch.blocks, kMaxBlocks));
  }
  if (!is_stream(launch.stream)) {
    fail_constraint(fmt::format("{} is launched on a stream that was destroyed or never created", launch.name));
  }
}

}  // namespace

void run(const Launch& launch) {
  if (running.core != nullptr) fail_constraint(fmt::format("a kernel launches {}; only the host may", launch.name));
  const auto lock = lock_device();
  validate(launch);
  Grid grid(launch);
  const Turn turn = take_turn(launch.stream);
  Observer* observer = active_observer();
  Recorder* recorder = active_recorder();
  if (recorder != nullptr) {
    forget_attachments(grid.cores().size());
    recorder->on_launch_begin(launch, turn, grid.cores(), current_site());
  }
  if (observer != nullptr) observer->on_launch_begin(launch, turn, grid.cores(), current_site());
  try {
    grid.run();
  } catch (const std::system_error& error) {
    fail_constraint(fmt::format("cannot start a thread for {}: {}; lower TILEHOST_THREADS", launch.name, error.what()));
  }
  if (observer != nullptr && !abandoning) observer->on_launch_end();
  if (recorder != nullptr) recorder->on_launch_end();
  if (abandoning) throw Abandoned();
}

}  // namespace tilehost::device
