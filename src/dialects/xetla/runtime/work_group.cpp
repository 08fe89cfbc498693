#include "tilehost/dialects/xetla/runtime/work_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tilehost/device/running.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::xetla {
namespace {

using device::FindingKind;

void unflatten(std::size_t index, const std::size_t (&sizes)[3], std::size_t (&place)[3]) {
  place[2] = index % sizes[2];
  place[1] = index / sizes[2] % sizes[1];
  place[0] = index / sizes[2] / sizes[1];
}

const char* verb(bool writes) { return writes ? "writes" : "reads"; }

}  // namespace

__thread WorkGroup* running_group [[gnu::tls_model("initial-exec")]] = nullptr;

WorkGroup& WorkGroup::of_this_thread() {
  // Never destroyed: a run that stops leaves from one of its stacks.
  thread_local WorkGroup& group = *new WorkGroup;
  return group;
}

void WorkGroup::run(const Grid& grid, std::uint64_t launch, std::size_t index, Kernel kernel, const void* closure) {
  position_.grid = &grid;
  unflatten(index, {grid.groups[0], grid.groups[2], grid.groups[1]}, position_.group);
  std::swap(position_.group[1], position_.group[2]);
  ++serial_;
  kernel_ = kernel;
  closure_ = closure;
  size_ = static_cast<int>(grid.sub_groups[0] * grid.sub_groups[1] * grid.sub_groups[2]);
  const bool is_new_launch = std::exchange(launch_, launch) != launch;
  const bool clocks_may_differ = is_new_launch || used_barriers_ != 0;
  if (is_new_launch) {
    for (int member = 0; member < size_; ++member) unflatten(member, grid.sub_groups, places_[member]);
  }
  checked_ = device::settings().check;
  has_multiplied_ = false;
  barrier_count_ = 0;
  local_bytes_ = 0;
  races_.forget();
  forecast_.begin_work_group();
  for (; used_barriers_ != 0; used_barriers_ &= used_barriers_ - 1) {
    Barrier& barrier = barriers_[std::countr_zero(used_barriers_)];
    barrier.producers = barrier.consumers = 0;
    barrier.arrived = barrier.listening = barrier.released = barrier.places = barrier.served = 0;
    barrier.joined = {};
  }
  for (int member = 0; member < size_; ++member) {
    members_[member] = {};
    if (!checked_ || !clocks_may_differ) continue;
    clocks_[member] = {};
    clocks_[member][member] = 1;
  }

  running_group = this;
  const auto first = [&](State state) {
    const auto is_in_state = [&](const SubGroup& member) { return member.state == state; };
    return static_cast<int>(std::find_if(members_.begin(), members_.begin() + size_, is_in_state) - members_.begin());
  };
  for (;;) {
    // The lowest first, so that those which share a barrier finish while their registers are in the cache.
    for (next_ = 0; next_ < size_;) {
      if (const int member = next_++; members_[member].state == State::kReady) resume(member);
    }
    if (first(State::kReady) < size_) continue;
    if (first(State::kMeeting) == size_) break;
    members_[first(State::kMeeting)].state = State::kReady;
  }
  if (first(State::kAtBarrier) < size_) {
    // One that is resumed while it must still wait says where it is.
    for (int member = size_ - 1; member >= 0; --member) {
      if (members_[member].state == State::kAtBarrier) resume(member);
    }
    fail_deadlock();
  }
  running_group = nullptr;
}

[[gnu::always_inline]] inline void WorkGroup::resume(int sub_group) {
  SubGroup& member = members_[sub_group];
  if (member.fiber == nullptr) {
    if (idle_fibers_.empty()) idle_fibers_.push_back(&fibers_.emplace_back(static_cast<int>(fibers_.size())));
    member.fiber = idle_fibers_.back();
    idle_fibers_.pop_back();
    if (!member.fiber->is_started()) member.fiber->start([this] { run_sub_groups(); });
  }
  running_ = sub_group;
  const std::uintptr_t outside =
      std::exchange(device::running.stack_low, reinterpret_cast<std::uintptr_t>(member.fiber->stack()));
  member.fiber->resume();
  device::running.stack_low = outside;
  if (members_[running_].state == State::kFinished) idle_fibers_.push_back(member.fiber);
}

// One that ends hands its stack straight to the next, if that has not started.
[[gnu::always_inline]] inline void WorkGroup::run_sub_groups() {
  Position position = position_;
  for (;; running_ = next_++) {
    std::ranges::copy(places_[running_], position.sub_group);
    kernel_(closure_, position);
    members_[running_].state = State::kFinished;
    if (next_ <= running_ || next_ == size_ || members_[next_].fiber != nullptr) return;
    members_[next_].fiber = members_[running_].fiber;
  }
}

std::string WorkGroup::place() const {
  return fmt::format("sub-group {} of work-group ({})", running_, fmt::join(position_.group, ", "));
}

void WorkGroup::report(device::Finding finding) const {
  finding.place = place();
  device::report(std::move(finding));
}

void WorkGroup::fail(device::Finding finding) const {
  finding.place = place();
  device::fail(std::move(finding));
}

std::byte* WorkGroup::local_memory(std::int64_t begin, std::int64_t end, bool writes) {
  if (begin < 0 || end > local_bytes_) {
    fail({.kind = FindingKind::kOutOfBounds,
          .text = fmt::format("the kernel {} bytes {} to {} of shared local memory, and has declared {} bytes",
                              verb(writes), begin, end - 1, local_bytes_),
          .fix = "xetla_local_init<BYTES>() declares it"});
  }
  return local_memory_.data() + begin;
}

void WorkGroup::check_local_access(std::uint32_t offset, std::uint32_t bytes, bool writes, device::Site site) {
  const Clock& clock = clocks_[running_];
  const auto race = races_.record({running_, clock[running_], writes, site}, clock, offset, bytes);
  if (!race) return;
  const LocalAccess& earlier = race->earlier;
  report({.kind = FindingKind::kRace,
          .text = fmt::format("sub-group {} {} byte {} of shared local memory, which sub-group {} {} with no barrier "
                              "between them",
                              running_, verb(writes), race->offset, earlier.sub_group, verb(earlier.writes)),
          .site = site,
          .notes = {{fmt::format("sub-group {} {} it here", earlier.sub_group, verb(earlier.writes)), earlier.site}},
          .fix = "let one arrive at a barrier after its access, and the other wait there before its own"});
}

void WorkGroup::meet(ProductRequest& request) {
  has_multiplied_ = true;
  members_[running_].request = &request;
  suspend(State::kMeeting);
}

void WorkGroup::release(int sub_group) {
  members_[sub_group].request = nullptr;
  members_[sub_group].state = State::kReady;
}

void declare_local_memory(std::uint32_t bytes) { WorkGroup::current().declare_local_memory(bytes); }

// Arithmetic that needs no barrier may be host code's too.
void fetch_meanwhile() {
  if (running_group != nullptr) running_group->forecast().take_turn();
}

}  // namespace tilehost::xetla
