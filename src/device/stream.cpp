#include "tilehost/device/stream.hpp"

#include <algorithm>
#include <map>

#include "tilehost/device/host_lock.hpp"

namespace tilehost::device {
namespace {

std::map<StreamId, StreamClock>& streams() {
  static auto& clocks = *new std::map<StreamId, StreamClock>{{kHost, {}}, {kDefaultStream, {}}};
  return clocks;
}

}  // namespace

Ticket StreamClock::advance(StreamId stream) {
  if (stream >= finished_.size()) finished_.resize(stream + 1);
  return {stream, ++finished_[stream]};
}

void StreamClock::join(const StreamClock& other) {
  if (finished_.size() < other.finished_.size()) finished_.resize(other.finished_.size());
  for (std::size_t stream = 0; stream < other.finished_.size(); ++stream) {
    finished_[stream] = std::max(finished_[stream], other.finished_[stream]);
  }
}

// Numbers are reused, which keeps clocks short. The serials carry on, as the host has waited for the old stream.
StreamId create_stream() {
  const auto lock = lock_device();
  StreamId stream = kDefaultStream;
  while (streams().contains(stream)) ++stream;
  streams()[stream] = host_clock();
  return stream;
}

void destroy_stream(StreamId stream) {
  const auto lock = lock_device();
  synchronize(stream);
  streams().erase(stream);
}

bool is_stream(StreamId stream) {
  const auto lock = lock_device();
  return streams().contains(stream);
}

StreamClock mark_stream(StreamId stream) {
  const auto lock = lock_device();
  return streams().at(stream);
}

void await_mark(StreamId stream, const StreamClock& mark) {
  const auto lock = lock_device();
  streams().at(stream).join(mark);
}

void synchronize(StreamId stream) {
  const auto lock = lock_device();
  await_mark(kHost, streams().at(stream));
}

void synchronize_all() {
  const auto lock = lock_device();
  for (const auto& [stream, clock] : streams()) await_mark(kHost, clock);
}

const StreamClock& host_clock() { return streams().begin()->second; }

Turn take_turn(StreamId stream) {
  StreamClock& clock = streams().at(stream);
  clock.join(host_clock());
  return {clock.advance(stream), &clock};
}

}  // namespace tilehost::device
