// A work-group's barriers, and the order that they give its sub-groups.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tilehost/dialects/xetla/runtime/work_group.hpp"

namespace tilehost::xetla {
namespace {

using device::FindingKind;

void join(Clock& into, const Clock& other) {
  Clock both = other;  // A copy cannot overlap, so the loop vectorizes.
  for (std::size_t member = 0; member < both.size(); ++member) both[member] = std::max(+both[member], +into[member]);
  into = both;
}

std::string barrier_name(int id) {
  return id == WorkGroup::kWholeGroupBarrier ? "the work-group barrier" : fmt::format("named barrier {}", id);
}

}  // namespace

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

void WorkGroup::fail_deadlock() {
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
