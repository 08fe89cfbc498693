#include "tilehost/check/laps.hpp"

#include <algorithm>

namespace tilehost::check {

void Laps::reset() {
  next_ = &kNoLap;
  patience_ = kLeastPatience;
  note({});
}

std::uint64_t Laps::Course::sum_before(std::int64_t lap, std::int64_t end) const {
  std::uint64_t earlier = sum;
  for (; lap < end; ++lap) earlier -= digests[lap % kDigests];
  return earlier;
}

void Laps::try_lap(Memo& first) {
  first.recurrence.laps = 0;
  if (take_lap(first.recurrence.period)) {
    next_ = lap_.data();
  } else {
    back_off();
  }
}

// False unless the last `length` events make a lap that can be counted.
bool Laps::take_lap(std::size_t length) {
  if (length > kLongestLap) return false;
  const auto earlier = [this](std::size_t back) { return recent_[(events_ - back) % recent_.size()]; };
  const Memo* moving[std::tuple_size_v<decltype(courses_)>];
  std::size_t count = 0;
  for (std::size_t at = 0; at < length; ++at) {
    const Event event = lap_[at] = earlier(length - at);
    if (event.kind() == Event::Kind::kOther || event != earlier(2 * length - at)) return false;
    if (event.kind() != Event::Kind::kInstruction || event.memo().global == nullptr) continue;
    const Memo& memo = event.memo();
    if (count == std::size(moving) || memo.recurrence.period != length) return false;
    course_of_[at] = static_cast<std::uint8_t>(count);
    courses_[count].first = memo.global->base + memo.recurrence.step;
    courses_[count].sum = 0;
    moving[count++] = &memo;
  }
  lap_end_ = lap_.data() + length;
  laps_ = 0;
  most_laps_ = INT32_MAX;
  for (const Memo* memo : std::span(moving, count))
    most_laps_ = std::min(most_laps_, quiet_laps(*memo, {moving, count}));
  return most_laps_ > kKeptLaps;
}

// How many more times the operand can step on, and meet neither unfinished work nor another lap's operands.
std::int64_t Laps::quiet_laps(const Memo& memo, std::span<const Memo* const> all) const {
  const Access& last = *memo.global;
  const std::int64_t step = memo.recurrence.step;
  for (const Memo* other : all) {
    if (&other->global->memory() != &last.memory() || !(last.slot->writes() || other->global->slot->writes())) continue;
    if (other->recurrence.step != step || last.span().joined(other->global->span()).size() > step) return 0;
  }
  const Access next = {last.slot, last.base + step, nullptr};
  const ByteRange quiet = tracker_.quiet_range(next, pipes_.known(memo.pipe));
  if (step < 0 || next.span().begin < quiet.begin || next.span().end > quiet.end) return 0;
  return step == 0 ? INT32_MAX : (quiet.end - next.span().end) / step + 1;
}

}  // namespace tilehost::check
