// What the cores of one launch share: signals on their way, and whether anyone can still send one.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tilehost/device/observer.hpp"

namespace tilehost::device {

class Switchboard {
 public:
  // One signal of each sender of a channel.
  using Round = std::shared_ptr<const std::vector<SignalId>>;

  explicit Switchboard(int groups) : groups_(groups), unfinished_groups_(groups) {}

  void send(const Channel& channel, SignalId signal);
  bool has(int receiver, int flag);
  Round take(int receiver, int flag);

  // Changes whenever a round is delivered.
  std::uint32_t epoch() const { return epoch_; }
  // The caller's `groups` could not move at `epoch`. Sleeps until they might; false if no group ever can.
  bool await_delivery(int groups, std::uint32_t epoch);
  // False if the groups that remain can never move.
  bool finish_group();
  // For a launch that is being abandoned.
  void wake_all();

 private:
  struct Gate {
    std::vector<std::deque<SignalId>> waiting;  // By sender.
    int senders_present = 0;
  };

  // One for each core, so that blocks on different threads do not meet at a lock.
  struct alignas(64) Desk {
    std::mutex gates_mutex;         // Held while a round is delivered, so that rounds keep their order.
    std::map<Channel, Gate> gates;  // Of the channels whose first sender it is.
    std::mutex mutex;
    std::map<int, std::deque<Round>> inbox;  // By flag.
  };

  Desk& desk_of(int core);

  int groups_;
  std::once_flag has_desks_;  // Most launches send nothing.
  std::vector<Desk> desks_;
  alignas(64) std::mutex mutex_;
  std::atomic<std::uint32_t> epoch_ = 0;
  int unfinished_groups_;
  int stuck_groups_ = 0;
};

}  // namespace tilehost::device
