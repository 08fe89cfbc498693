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

  explicit Switchboard(int groups) : unfinished_groups_(groups) {}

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

  std::mutex mutex_;
  std::map<Channel, Gate> gates_;
  std::map<std::pair<int, int>, std::deque<Round>> inboxes_;  // By receiver and flag.
  std::atomic<std::uint32_t> epoch_ = 0;
  int unfinished_groups_;
  int stuck_groups_ = 0;
};

}  // namespace tilehost::device
