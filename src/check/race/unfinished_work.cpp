#include "tilehost/check/race/unfinished_work.hpp"

#include "tilehost/check/geometry/neighbours.hpp"
#include "tilehost/check/race/race.hpp"

namespace tilehost::check {
namespace {

// A loop of up to this many launches on one allocation is kept only once.
constexpr std::ptrdiff_t kLongestLoop = 16;

Party party_of(const Work& work, const Touch& touch) {
  return {.name = touch.name, .site = touch.site, .use = touch.use, .kernel = work.kernel, .launch = work.launch};
}

// `works` ends with the new one.
void compare(const std::vector<const Work*>& works, const Memory& memory, Findings& findings) {
  std::vector<std::pair<const Work*, const Touch*>> touches;
  std::vector<Claim> claims;
  for (const Work* work : works) {
    for (const Touch& touch : work->touches) {
      claims.push_back({touch.pattern, work == works.back() ? 1 : 0, device::writes(touch.use), touches.size()});
      touches.emplace_back(work, &touch);
    }
  }
  for_each_neighbour(claims, [&](const Claim& one, const Claim& other) {
    const auto [old_work, old] = touches[std::min(one.id, other.id)];
    const auto [work, touch] = touches[std::max(one.id, other.id)];
    if ((old->use == device::Use::kAtomic && touch->use == old->use) || (old->sparse && touch->sparse)) return;
    if (const auto bytes = find_overlap(touch->pattern, old->pattern)) {
      const bool is_doubtful = (old->sparse || touch->sparse) && work->kernel != nullptr;
      Race{Hazard::kStreams, &memory, *bytes, party_of(*work, *touch), party_of(*old_work, *old)}.report(
          findings, is_doubtful ? Doubt::kSparse : Doubt::kNone);
    }
  });
}

}  // namespace

bool UnfinishedWork::Stream::may_race_with(const Work& work) const {
  return std::any_of(work.touches.begin(), work.touches.end(), [&](const Touch& touch) {
    return written.meets(touch.pattern.span()) || (device::writes(touch.use) && read.meets(touch.pattern.span()));
  });
}

void UnfinishedWork::Stream::append(Work work) {
  if (works.empty()) read = written = {};
  for (const Touch& touch : work.touches) {
    ByteRange& bounds = device::writes(touch.use) ? written : read;
    bounds = bounds.joined(touch.pattern.span());
  }
  const auto repeated = std::find_if(works.end() - std::min(std::ssize(works), kLongestLoop), works.end(),
                                     [&](const Work& old) { return old.touches == work.touches; });
  if (repeated != works.end()) works.erase(repeated);
  works.push_back(std::move(work));
}

void UnfinishedWork::add(Work work, const device::StreamClock& after, const Memory& memory, Findings& findings) {
  const device::StreamClock& finished = device::host_clock();
  std::vector<const Work*> rivals;
  for (auto& [id, stream] : streams_) {
    std::deque<Work>& works = stream.works;
    while (!works.empty() && finished.covers(works.front().ticket)) works.pop_front();
    if (works.empty() || after.covers(works.back().ticket) || !stream.may_race_with(work)) continue;
    for (auto old = works.rbegin(); old != works.rend() && !after.covers(old->ticket); ++old) rivals.push_back(&*old);
  }
  if (!rivals.empty()) {
    rivals.push_back(&work);
    compare(rivals, memory, findings);
  }
  const device::Ticket ticket = work.ticket;
  if (!finished.covers(ticket)) streams_[ticket.stream].append(std::move(work));
}

}  // namespace tilehost::check
