#include "tilehost/check/order/pipes.hpp"

#include <limits>

namespace tilehost::check {
namespace {

// An interlock nearly always waits for recent work. For older work it orders that work's own lane alone.
constexpr std::size_t kOffersKept = 64;

}  // namespace

void Pipes::reset() {
  ++version_;
  scalar_stamp_open_ = false;
  latest_ = {};
  known_ = {};
  for (auto& offers : offers_) {
    if (!offers.empty()) offers.clear();
  }
}

void Pipes::catch_up(Pipe pipe) {
  Knowledge& known = known_[index_of(pipe)];
  if (auto& queue = queues_[index_of(pipe)]; !queue.empty()) {
    known.join(queue.front().known);
    issued_before_ = queue.front().issued_before;
    serial_ = queue.front().serial;
    queue.pop_front();
    return;
  }
  if (pipe != Pipe::kScalar) {
    close_scalar_stamp();
    known.join(scalar());
  }
  versions_[index_of(pipe)] = version_;
}

void Pipes::queue(Pipe pipe) {
  close_scalar_stamp();
  Stamps issued_before = latest_;
  issued_before[kLoadLane] = latest_[kStoreLane];
  for (std::size_t other = 0; other < queues_.size(); ++other) {
    if (!queues_[other].empty()) issued_before[other] = std::numeric_limits<Stamp>::max();
  }
  queues_[index_of(pipe)].push_back({scalar(), issued_before, ++issued_});
  versions_[index_of(pipe)] = 0;
}

void Pipes::full_barrier() {
  close_scalar_stamp();
  scalar().local.raise(kStoreLane, latest_[kStoreLane]);
  for (std::size_t pipe = kStoreLane + 1; pipe < known_.size(); ++pipe) {
    scalar().join(known_[pipe]);
    scalar().local.raise(pipe, latest_[pipe]);
  }
  ++version_;
}

void Pipes::offer_interlock(Pipe pipe, Stamp stamp) {
  if (pipe == Pipe::kScalar) close_scalar_stamp();
  auto& offers = offers_[index_of(pipe)];
  if (offers.size() == kOffersKept) offers.pop_front();
  offers.push_back({stamp, known_[index_of(pipe)]});
}

void Pipes::follow_interlock(Pipe pipe, std::size_t lane, Stamp stamp) {
  Knowledge& known = known_[index_of(pipe)];
  if (lane == index_of(pipe)) return known.local.raise(lane, stamp);
  const auto& offers = offers_[lane == kLoadLane ? kStoreLane : lane];
  const auto offer =
      std::find_if(offers.rbegin(), offers.rend(), [&](const Offer& each) { return each.stamp <= stamp; });
  if (offer != offers.rend()) known.join(offer->known);
  known.local.raise(lane, stamp);
  learned(pipe);
}

}  // namespace tilehost::check
