#include "tilehost/dialects/xetla/runtime/work_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tilehost/device/running.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::xetla {
namespace {

using device::FindingKind;

__thread WorkGroup* running_group [[gnu::tls_model("initial-exec")]] = nullptr;

void unflatten(std::size_t index, const std::size_t (&sizes)[3], std::size_t (&place)[3]) {
  place[2] = index % sizes[2];
  place[1] = index / sizes[2] % sizes[1];
  place[0] = index / sizes[2] / sizes[1];
}

void join(Clock& into, const Clock& other) {
  Clock both = other;  // A copy cannot overlap, so the loop vectorizes.
  for (std::size_t member = 0; member < both.size(); ++member) both[member] = std::max(+both[member], +into[member]);
  into = both;
}

std::string barrier_name(int id) {
  return id == WorkGroup::kWholeGroupBarrier ? "the work-group barrier" : fmt::format("named barrier {}", id);
}

const char* verb(bool writes) { return writes ? "writes" : "reads"; }

}  // namespace

WorkGroup& WorkGroup::of_this_thread() {
  // Never destroyed: a run that stops leaves from one of its stacks.
  thread_local WorkGroup& group = *new WorkGroup;
  return group;
}

WorkGroup& WorkGroup::current() {
  if (running_group == nullptr) device::fail_constraint("host code calls a XeTLA function that only a kernel may");
  return *running_group;
}

void WorkGroup::run(const Grid& grid, std::uint64_t launch, std::size_t index, Kernel kernel, const void* closure) {
  position_.grid = &grid;
  // Work-groups go down each column of the grid, since those usually share their B.
  unflatten(index, {grid.groups[0], grid.groups[2], grid.groups[1]}, position_.group);
  std::swap(position_.group[1], position_.group[2]);
  ++serial_;
  kernel_ = kernel;
  closure_ = closure;
  size_ = static_cast<int>(grid.sub_groups[0] * grid.sub_groups[1] * grid.sub_groups[2]);
  if (std::exchange(launch_, launch) != launch) {
    for (int member = 0; member < size_; ++member) unflatten(member, grid.sub_groups, places_[member]);
  }
  checked_ = device::settings().check;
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
    if (!checked_) continue;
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
  if (first(State::kAtBarrier) < size_) fail_deadlock();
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

void WorkGroup::suspend(State state) {
  members_[running_].state = state;
  members_[running_].fiber->suspend();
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

void WorkGroup::check_barrier_id(int id) const {
  if (id >= kMaxNamedBarriers) {
    fail({.kind = FindingKind::kConstraint,
          .text = fmt::format("there is no named barrier {}; the last is {}", id, kMaxNamedBarriers - 1)});
  }
  if (id < barrier_count_ || !checked_) return;
  report({.kind = FindingKind::kConstraint,
          .text = fmt::format("the kernel uses named barrier {}, and has declared {}", id, barrier_count_),
          .fix = "xetla_nbarrier_init<COUNT>() declares them"});
}

void WorkGroup::signal(int id, BarrierRole role, int producers, int consumers) {
  used_barriers_ |= std::uint64_t{1} << id;
  Barrier& barrier = barriers_[id];
  const std::uint32_t self = 1U << running_;
  const bool produces = role != BarrierRole::kConsumer;
  const bool consumes = role != BarrierRole::kProducer;
  // An arrival that this phase has no room for belongs to the next.
  while (barrier.arrived != 0 &&
         ((barrier.arrived & self) != 0 || (produces && barrier.producers >= barrier.wanted_producers) ||
          (consumes && barrier.consumers >= barrier.wanted_consumers))) {
    block_at(id);
  }
  if (checked_ && barrier.arrived != 0 &&
      (producers != barrier.wanted_producers || consumers != barrier.wanted_consumers)) {
    report({.kind = FindingKind::kFlag,
            .text = fmt::format("{} is given {} producers and {} consumers here, and {} and {} by another sub-group",
                                barrier_name(id), producers, consumers, barrier.wanted_producers,
                                barrier.wanted_consumers)});
  }
  barrier.wanted_producers = producers;
  barrier.wanted_consumers = consumers;
  barrier.producers += produces ? 1 : 0;
  barrier.consumers += consumes ? 1 : 0;
  barrier.arrived |= self;
  barrier.released &= ~self;
  if (consumes) barrier.listening |= self;
  if (checked_) join(barrier.joined, clocks_[running_]);
  ++clocks_[running_][running_];
  if (barrier.producers >= producers && barrier.consumers >= consumers) complete(id);
}

void WorkGroup::complete(int id) {
  Barrier& barrier = barriers_[id];
  for (int index = 0; index < size_; ++index) {
    if (checked_ && (barrier.listening >> index & 1) != 0) barrier.handed_out[index] = barrier.joined;
    SubGroup& member = members_[index];
    if (member.state == State::kAtBarrier && member.barrier == id) {
      member.state = State::kReady;
      next_ = std::min(next_, index);
    }
  }
  barrier.released |= barrier.listening;
  barrier.producers = barrier.consumers = 0;
  barrier.arrived = barrier.listening = 0;
  if (checked_) barrier.joined = {};
}

void WorkGroup::await(int id) {
  Barrier& barrier = barriers_[id];
  const std::uint32_t self = 1U << running_;
  while ((barrier.released & self) == 0) block_at(id);
  barrier.released &= ~self;
  if (checked_) join(clocks_[running_], barrier.handed_out[running_]);
}

bool WorkGroup::gather(int id, int count, int place, void* own, void** all) {
  Barrier& barrier = barriers_[id];
  signal(id, BarrierRole::kBoth, count, count);
  barrier.gathered[place] = own;
  barrier.places |= 1U << place;
  const bool is_last = barrier.arrived == 0 && std::popcount(barrier.places) == count;
  if (is_last) {
    std::copy_n(barrier.gathered.begin(), count, all);
    barrier.served |= barrier.released;
    barrier.places = 0;
  }
  await(id);
  if ((barrier.served >> running_ & 1) == 0) {
    fail({.kind = FindingKind::kFlag,
          .text = fmt::format(
              "{} completes, but not each of {} sub-groups has come to it in softmax_t with an id of its own",
              barrier_name(id), count)});
  }
  barrier.served &= ~(1U << running_);
  return is_last;
}

void WorkGroup::block_at(int id) {
  members_[running_].barrier = id;
  suspend(State::kAtBarrier);
  if (members_[running_].state != State::kAtBarrier) return;
  members_[running_].waits_at = device::current_site();
  suspend(State::kAtBarrier);
}

void WorkGroup::meet(ProductRequest& request) {
  members_[running_].request = &request;
  suspend(State::kMeeting);
}

void WorkGroup::release(int sub_group) {
  members_[sub_group].request = nullptr;
  members_[sub_group].state = State::kReady;
}

void WorkGroup::fail_deadlock() {
  // One that is resumed while it must still wait says where it is.
  for (int index = size_ - 1; index >= 0; --index) {
    if (members_[index].state == State::kAtBarrier) resume(index);
  }
  const SubGroup& first = members_[running_];
  const Barrier& barrier = barriers_[first.barrier];
  const std::string why = (barrier.arrived >> running_ & 1) == 0
                              ? "the sub-group waits there without having arrived as a consumer"
                              : fmt::format("{} of {} producers and {} of {} consumers have arrived", barrier.producers,
                                            barrier.wanted_producers, barrier.consumers, barrier.wanted_consumers);
  device::Finding finding = {.kind = FindingKind::kDeadlock,
                             .text = fmt::format("{} cannot complete: {}", barrier_name(first.barrier), why),
                             .site = first.waits_at};
  std::vector<int> finished;
  for (int index = 0; index < size_; ++index) {
    const SubGroup& member = members_[index];
    if (member.state == State::kFinished) {
      finished.push_back(index);
    } else if (member.barrier != first.barrier || member.waits_at != first.waits_at) {
      finding.notes.push_back(
          {fmt::format("sub-group {} waits at {}", index, barrier_name(member.barrier)), member.waits_at});
    }
  }
  if (!finished.empty()) finding.notes.push_back({fmt::format("sub-groups that ended: {}", fmt::join(finished, ", "))});
  fail(std::move(finding));
}

void declare_local_memory(std::uint32_t bytes) { WorkGroup::current().declare_local_memory(bytes); }

// Arithmetic that needs no barrier may be host code's too.
void fetch_meanwhile() {
  if (running_group != nullptr) running_group->forecast().take_turn();
}

void declare_barriers(int count) { WorkGroup::current().declare_barriers(count); }

void signal_barrier(int id, BarrierRole role, int producers, int consumers) {
  WorkGroup& group = WorkGroup::current();
  group.check_barrier_id(id);
  group.signal(id, role, producers, consumers);
}

// After a change of stacks each return is mispredicted, so those that wait have few frames.
[[gnu::flatten]] void await_barrier(int id) {
  WorkGroup& group = WorkGroup::current();
  group.check_barrier_id(id);
  group.await(id);
}

[[gnu::flatten]] bool gather_at_barrier(int id, int count, int place, void* own, void** all) {
  WorkGroup& group = WorkGroup::current();
  group.check_barrier_id(id);
  return group.gather(id, count, place, own, all);
}

[[gnu::flatten]] void synchronize_work_group() {
  WorkGroup& group = WorkGroup::current();
  group.signal(WorkGroup::kWholeGroupBarrier, BarrierRole::kBoth, group.size(), group.size());
  group.await(WorkGroup::kWholeGroupBarrier);
}

}  // namespace tilehost::xetla
