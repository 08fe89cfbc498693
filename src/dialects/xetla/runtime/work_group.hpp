// The work-group that a host thread is running. Its sub-groups take turns: each runs until it ends or must wait, and
// keeps a stack only for that long.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tilehost/device/fiber.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/xetla/runtime/forecast.hpp"
#include "tilehost/dialects/xetla/runtime/local_races.hpp"
#include "tilehost/dialects/xetla/runtime/services.hpp"

namespace tilehost::xetla {

struct ProductRequest;
class WorkGroup;

extern __thread WorkGroup* running_group [[gnu::tls_model("initial-exec")]];

class WorkGroup {
 public:
  static constexpr int kWholeGroupBarrier = kMaxNamedBarriers;

  static WorkGroup& of_this_thread();
  // Stops the run if the caller is host code.
  static WorkGroup& current() {
    if (running_group == nullptr) device::fail_constraint("host code calls a XeTLA function that only a kernel may");
    return *running_group;
  }

  // `index` counts down each column of the grid.
  void run(const Grid& grid, std::uint64_t launch, std::size_t index, Kernel kernel, const void* closure);

  // These count from 1: the process's launches, and this thread's work-groups.
  std::uint64_t launch() const { return launch_; }
  std::uint64_t serial() const { return serial_; }
  const Grid& grid() const { return *position_.grid; }
  int size() const { return size_; }
  bool is_checked() const { return checked_; }
  bool has_multiplied() const { return has_multiplied_; }

  // Each names the running sub-group as the place.
  void report(device::Finding finding) const;
  [[noreturn]] void fail(device::Finding finding) const;

  int running() const { return running_; }
  Forecast& forecast() { return forecast_; }

  void declare_local_memory(std::uint32_t bytes) { local_bytes_ = std::max(local_bytes_, bytes); }
  // Stops the run unless bytes [begin, end) were declared.
  std::byte* local_memory(std::int64_t begin, std::int64_t end, bool writes);
  // Null if they were not, or if races are checked.
  std::byte* unwatched_local_memory(std::uintptr_t begin, std::uintptr_t end) {
    return checked_ || end > local_bytes_ ? nullptr : local_memory_.data() + begin;
  }
  void check_local_access(std::uint32_t offset, std::uint32_t bytes, bool writes, device::Site site);

  void declare_barriers(int count) { barrier_count_ = std::max(barrier_count_, count); }
  // In barriers.cpp.
  void check_barrier_id(int id) const;
  void signal(int id, BarrierRole role, int producers, int consumers);
  void await(int id);
  bool gather(int id, int count, int place, void* own, void** all);

  // Waits until a peer calls `release`, or no other sub-group can run: then the caller must serve the request.
  void meet(ProductRequest& request);
  // Null unless that sub-group is meeting.
  ProductRequest* request_of(int sub_group) const { return members_[sub_group].request; }
  void release(int sub_group);

 private:
  enum class State : std::uint8_t { kReady, kAtBarrier, kMeeting, kFinished };

  struct SubGroup {
    State state;
    device::Fiber* fiber;
    ProductRequest* request;
    int barrier;
    device::Site waits_at;
  };

  struct Barrier {
    int producers = 0;  // Those that have arrived in this phase.
    int consumers = 0;
    int wanted_producers = 0;
    int wanted_consumers = 0;
    std::uint32_t arrived = 0;  // Sets of sub-groups.
    std::uint32_t listening = 0;
    std::uint32_t released = 0;
    Clock joined = {};
    std::array<Clock, kMaxSubGroups> handed_out;  // To the released.
    std::array<void*, kMaxSubGroups> gathered;
    std::uint32_t places = 0;  // Those of `gathered` that are set.
    std::uint32_t served = 0;  // The sub-groups whose gathering is complete.
  };

  void resume(int sub_group);
  void suspend(State state) {
    members_[running_].state = state;
    members_[running_].fiber->suspend();
  }
  void run_sub_groups();
  void block_at(int id);
  void complete(int id);
  std::string place() const;
  [[noreturn]] void fail_deadlock();

  Position position_ = {};
  Kernel kernel_ = nullptr;
  const void* closure_ = nullptr;
  std::uint64_t launch_ = 0;
  std::uint64_t serial_ = 0;
  int size_ = 0;
  int running_ = -1;
  int next_ = 0;  // The one after the running one, unless a barrier has released a lower one.
  bool checked_ = false;
  bool has_multiplied_ = false;
  std::uint64_t used_barriers_ = 0;  // A set.
  int barrier_count_ = 0;
  std::uint32_t local_bytes_ = 0;
  std::array<SubGroup, kMaxSubGroups> members_ = {};
  std::size_t places_[kMaxSubGroups][3] = {};  // Of each sub-group in its work-group.
  Forecast forecast_;
  std::array<Clock, kMaxSubGroups> clocks_ = {};
  std::array<Barrier, kMaxNamedBarriers + 1> barriers_ = {};
  std::deque<device::Fiber> fibers_;
  std::vector<device::Fiber*> idle_fibers_;
  LocalRaces races_;
  alignas(64) std::array<std::byte, kMaxLocalBytes> local_memory_ = {};
};

}  // namespace tilehost::xetla
