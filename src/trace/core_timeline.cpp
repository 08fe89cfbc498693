#include "tilehost/trace/core_timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tilehost/device/core.hpp"

namespace tilehost::trace {
namespace {

using device::Pipe;
using device::Site;

constexpr std::size_t kInterlockedAccesses = 128;
constexpr std::string_view kScalarCode = "scalar code";

int row_of(Pipe pipe) { return static_cast<int>(pipe); }

Site known(Site site) { return site == Site::kUnknown ? device::current_site() : site; }

}  // namespace

CoreTimeline::CoreTimeline(const device::Core& core, Signals& signals, Time start, std::size_t room)
    : core_(core),
      kind_(core.kind()),
      number_(core.index() - core.launch_cores(core.kind()).first),
      signals_(signals),
      block_start_(start),
      room_(room),
      end_(start) {
  clocks_.fill(start);
}

std::size_t CoreTimeline::write(TraceFile& file) {
  const std::lock_guard lock(mutex_);
  const std::size_t count = slices_.size() - written_ + arrows_.size();
  for (; written_ < slices_.size(); ++written_) file.add(slices_[written_]);
  for (const Arrow& arrow : std::exchange(arrows_, {})) file.add(arrow);
  return count;
}

std::optional<Point> CoreTimeline::latest_at(Site site) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(slices_.rbegin(), slices_.rend(), [&](auto& slice) { return slice.site == site; });
  return found == slices_.rend() ? std::nullopt : std::optional(found->start);
}

Time CoreTimeline::end() {
  const std::lock_guard lock(mutex_);
  return end_;
}

bool CoreTimeline::has_room() {
  is_cut_short_ |= room_ == 0;
  if (!is_cut_short_) --room_;
  return !is_cut_short_;
}

bool CoreTimeline::add(Slice slice) {
  const std::lock_guard lock(mutex_);
  end_ = std::max(end_, slice.start.time + slice.duration);
  Slice* last = slices_.size() > written_ ? &slices_.back() : nullptr;
  if (slice.name == kScalarCode && last != nullptr && last->name == kScalarCode &&
      last->start.time + last->duration == slice.start.time) {
    last->duration += slice.duration;
    return true;
  }
  if (!has_room()) return false;
  slices_.push_back(std::move(slice));
  return true;
}

Time CoreTimeline::issue() { return clock_of(Pipe::kScalar) += kIssueTime; }

// When the pipe can start its next piece of work.
Time CoreTimeline::take_turn(Pipe pipe) {
  auto& queue = queued_[device::index_of(pipe)];
  const Time issued = queue.empty() ? issue() : queue.front();
  if (!queue.empty()) queue.pop_front();
  return std::max(issued, clock_of(pipe));
}

Time CoreTimeline::drain() {
  const Time last = *std::max_element(clocks_.begin(), clocks_.end());
  clocks_.fill(last);
  return last;
}

Time CoreTimeline::after_conflicts(const Access& access, device::Interlock interlock) const {
  Time time = 0;
  if (interlock.follows == 0) return time;
  for (const Access& earlier : interlocked_) {
    const bool conflicts =
        (earlier.writes || access.writes) && earlier.first < access.end && access.first < earlier.end;
    if (conflicts && (earlier.interlock & interlock.follows) != 0) time = std::max(time, earlier.done);
  }
  return time;
}

void CoreTimeline::on_block_begin() { block_start_ = drain(); }

void CoreTimeline::on_block_end() {
  issue();
  add({point(Point::kBlocks, block_start_), drain() - block_start_, fmt::format("block {}", core_.block())});
}

void CoreTimeline::on_queued(Pipe pipe) { queued_[device::index_of(pipe)].push_back(issue()); }

void CoreTimeline::on_instruction(const device::Instruction& instruction,
                                  const device::Allocation* const* /*allocations*/, Site site) {
  const device::Traits& traits = instruction.traits;
  const auto access_of = [&](const device::Operand& operand) {
    const auto [begin, end] = operand.view.span();
    return Access{operand.view.base + begin, operand.view.base + end, device::writes(operand.use), traits.interlock.is,
                  clock_of(traits.pipe)};
  };
  const Time ready = take_turn(traits.pipe);
  Time start = ready;
  for (const device::Operand& operand : instruction.operands) {
    start = std::max(start, after_conflicts(access_of(operand), traits.interlock));
  }
  const Time duration = duration_of(instruction);
  clock_of(traits.pipe) = start + duration;
  if (traits.interlock.is != 0) {
    for (const device::Operand& operand : instruction.operands) interlocked_.push_back(access_of(operand));
    while (interlocked_.size() > kInterlockedAccesses) interlocked_.pop_front();
  }
  // A name may go on to explain a rule, for the checker's messages.
  const std::string_view name = traits.name;
  add({point(row_of(traits.pipe), start), duration, std::string(name.substr(0, name.find(" ("))), site, start - ready});
  execute(instruction);
}

void CoreTimeline::on_scalar(const device::ScalarAccess& access, Site site) {
  const Access bytes = {access.address, access.address + access.bytes, device::writes(access.use)};
  Time& clock = clock_of(Pipe::kScalar);
  const Time start = std::max(clock, after_conflicts(bytes, access.interlock));
  add({point(row_of(Pipe::kScalar), start), kIssueTime, std::string(kScalarCode), site, start - clock});
  clock = start + kIssueTime;
}

// A wait is drawn where it ends, so that a stall shows as a gap.
Release CoreTimeline::synchronize(Pipe pipe, std::string name, Site site, std::span<const Release> awaited) {
  const Time ready = take_turn(pipe);
  Time start = ready;
  for (const Release& release : awaited) start = std::max(start, release.done);
  const Time done = clock_of(pipe) = start + kSyncTime;
  if (!add({point(row_of(pipe), start), kSyncTime, std::move(name), known(site), start - ready})) return {done, {}};
  const Point middle = point(row_of(pipe), start + kSyncTime / 2);
  const std::lock_guard lock(mutex_);
  for (const Release& release : awaited) {
    if (release.drawn && has_room()) arrows_.push_back({*release.drawn, middle});
  }
  return {done, middle};
}

void CoreTimeline::on_set_flag(device::Flag flag, Site site) {
  auto& sets = flags_[{flag.from, flag.to, flag.id}];
  if (flag.id == device::kImpliedFlag) return sets.push_back({take_turn(flag.from), {}});
  sets.push_back(synchronize(flag.from, fmt::format("set {} for {}", flag.id, name_of(flag.to)), site));
}

void CoreTimeline::on_wait_flag(device::Flag flag, Site site) {
  auto& sets = flags_[{flag.from, flag.to, flag.id}];
  const Release set = sets.front();
  sets.pop_front();
  if (flag.id == device::kImpliedFlag) {
    clock_of(flag.to) = std::max(take_turn(flag.to), set.done);
  } else {
    synchronize(flag.to, fmt::format("wait {} from {}", flag.id, name_of(flag.from)), site, {&set, 1});
  }
}

void CoreTimeline::on_barrier(Pipe pipe, Site site) { synchronize(pipe, "barrier", site); }

void CoreTimeline::on_full_barrier(Site site) {
  const Release drained = {*std::max_element(clocks_.begin(), clocks_.end()), {}};
  synchronize(Pipe::kScalar, "barrier on every pipe", site, {&drained, 1});
}

void CoreTimeline::on_signal(Pipe pipe, const device::Channel& channel, device::SignalId id, Site site) {
  const Release release = synchronize(pipe, fmt::format("set cross-core {}", channel.flag), site);
  const std::lock_guard lock(signals_.mutex);
  signals_.sent[{id.sender, id.serial}] = release;
}

void CoreTimeline::on_wait_signal(Pipe pipe, int flag, std::span<const device::SignalId> signals, Site site) {
  std::vector<Release> awaited;
  {
    const std::lock_guard lock(signals_.mutex);
    for (const device::SignalId& id : signals) awaited.push_back(signals_.sent.at({id.sender, id.serial}));
  }
  synchronize(pipe, fmt::format("wait cross-core {}", flag), site, awaited);
}

}  // namespace tilehost::trace
