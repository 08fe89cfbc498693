// The cross-core signals of a launch: what each round carries, and whether a counter can overflow. Any thread may
// call it.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "tilehost/check/order/clock.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

class Signals {
 public:
  // Returns a receiver whose counter can pass `limit`: one whose wait that makes room the sender does not know of.
  // Whether that wait happens to be over already makes no difference.
  std::optional<int> send(const device::Channel& channel, device::SignalId id, const Knowledge& known, int limit);

  // What the senders knew. `first` is the first sender's signal; the wait has this stamp on this lane.
  Remote receive(device::SignalId first, int receiver, std::size_t lane, Stamp stamp);

  // Between launches.
  void reset(std::size_t cores);

 private:
  struct Wait {
    std::size_t lane = 0;
    Stamp stamp = std::numeric_limits<Stamp>::max();
  };
  // One signal of each sender.
  struct Round {
    std::shared_ptr<CoreClocks> known;
    Remote absorbed;  // After a barrier every sender brings the same.
    int first_receiver;
    std::vector<Wait> waits;
    int waits_left;
    int checks_left;
  };
  struct Traffic {
    std::vector<std::int64_t> sent;
    std::int64_t first_round = 0;
    std::deque<Round> rounds;
  };

  // The channels whose first sender is one core. Blocks on different threads then do not meet at a lock.
  struct alignas(64) Sender {
    std::mutex mutex;
    std::map<device::Channel, Traffic> channels;
    std::map<std::uint64_t, Round*> open_rounds;  // By the serial of its signal.
  };

  std::deque<Sender> senders_;
  std::atomic<bool> used_ = false;
};

}  // namespace tilehost::check
