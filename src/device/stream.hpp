// Streams as an order between host calls. Work runs at once, on the calling thread; a stream only records what
// real hardware would have finished by then, which is what the checker needs.
#pragma once

#include <cstdint>
#include <vector>

namespace tilehost::device {

using StreamId = std::uint32_t;
inline constexpr StreamId kHost = 0;  // Blocking calls.
inline constexpr StreamId kDefaultStream = 1;

// The `serial`th piece of work on a stream, from 1.
struct Ticket {
  StreamId stream = kHost;
  std::uint64_t serial = 0;
};

// How much of each stream is known to be finished.
class StreamClock {
 public:
  bool covers(Ticket ticket) const {
    return ticket.serial <= (ticket.stream < finished_.size() ? finished_[ticket.stream] : 0);
  }
  Ticket advance(StreamId stream);
  void join(const StreamClock& other);

 private:
  std::vector<std::uint64_t> finished_;
};

// One launch or transfer: its ticket, and what is finished when it starts.
struct Turn {
  Ticket ticket;
  const StreamClock* after;
};

StreamId create_stream();
void destroy_stream(StreamId stream);
bool is_stream(StreamId stream);

// The state of a stream now, as an event records it.
StreamClock mark_stream(StreamId stream);
// Later work on `stream` (or on kHost) waits for the mark.
void await_mark(StreamId stream, const StreamClock& mark);
void synchronize(StreamId stream);
void synchronize_all();

// What the host has waited for. Work that it covers can race with nothing that comes later.
const StreamClock& host_clock();

// Appends work to a stream. The caller holds the device lock, and the turn is good while it does.
Turn take_turn(StreamId stream);

}  // namespace tilehost::device
