#include "tilehost/check/order/pipes.hpp"

#include <limits>

namespace tilehost::check {

void Pipes::reset() {
  learned(Pipe::kScalar);
  scalar_stamp_open_ = false;
  scalar_stamp_ = 0;
  latest_ = {};
  known_ = {};
  for (Offers& offers : offers_) offers.count = 0;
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
  Clock issued_before = latest_;
  for (std::size_t other = 0; other < queues_.size(); ++other) {
    if (!queues_[other].empty()) issued_before.raise(other, std::numeric_limits<Stamp>::max());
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
  learned(Pipe::kScalar);
}

void Pipes::keep_offer(Pipe pipe, Stamp stamp) {
  auto& [count, ring] = offers_[index_of(pipe)];
  if (count == 0) ring.resize(Offers::kKept);
  Offer& offer = ring[count++ % Offers::kKept];
  offer.stamp = stamp;
  offer.known.assign(known_[index_of(pipe)]);
}

void Pipes::follow_interlock(Pipe pipe, std::size_t lane, Stamp stamp) {
  Knowledge& known = known_[index_of(pipe)];
  scalar_offer_stands_ &= pipe != Pipe::kScalar;
  if (lane == index_of(pipe)) return known.local.raise(lane, stamp);
  const auto& [count, ring] = offers_[lane == kLoadLane ? kStoreLane : lane];
  for (std::size_t age = 1; age <= std::min(count, Offers::kKept); ++age) {
    const Offer& offer = ring[(count - age) % Offers::kKept];
    if (offer.stamp > stamp) continue;
    known.join(offer.known);
    break;
  }
  known.local.raise(lane, stamp);
  if (lane == kStoreLane) known.local.raise(kLoadLane, stamp);
  learned(pipe);
}

}  // namespace tilehost::check
