#include "tilehost/device/switchboard.hpp"

#include "tilehost/device/spin.hpp"

namespace tilehost::device {

Switchboard::Desk& Switchboard::desk_of(int core) {
  std::call_once(has_desks_, [&] { desks_ = std::vector<Desk>(groups_ * (kMixedBlock.cube + kMixedBlock.vector)); });
  return desks_.at(core);
}

void Switchboard::send(const Channel& channel, SignalId signal) {
  Desk& desk = desk_of(channel.senders.first);
  const std::lock_guard lock(desk.gates_mutex);
  Gate& gate = desk.gates[channel];
  gate.waiting.resize(channel.senders.count);
  auto& own = gate.waiting.at(signal.sender - channel.senders.first);
  gate.senders_present += static_cast<int>(own.empty());
  own.push_back(signal);
  if (gate.senders_present < channel.senders.count) return;

  const auto round = std::make_shared<std::vector<SignalId>>();
  for (auto& signals : gate.waiting) {
    round->push_back(signals.front());
    signals.pop_front();
    gate.senders_present -= static_cast<int>(signals.empty());
  }
  for (int receiver = 0; receiver < channel.receivers.count; ++receiver) {
    Desk& theirs = desk_of(channel.receivers.first + receiver);
    const std::lock_guard delivering(theirs.mutex);
    theirs.inbox[channel.flag].push_back(round);
  }
  const std::lock_guard waking(mutex_);
  stuck_groups_ = 0;
  ++epoch_;
  epoch_.notify_all();
}

bool Switchboard::has(int receiver, int flag) {
  Desk& desk = desk_of(receiver);
  const std::lock_guard lock(desk.mutex);
  return !desk.inbox[flag].empty();
}

Switchboard::Round Switchboard::take(int receiver, int flag) {
  Desk& desk = desk_of(receiver);
  const std::lock_guard lock(desk.mutex);
  auto& inbox = desk.inbox[flag];
  Round round = std::move(inbox.front());
  inbox.pop_front();
  return round;
}

bool Switchboard::await_delivery(int groups, std::uint32_t epoch) {
  {
    const std::lock_guard lock(mutex_);
    if (epoch != epoch_) return true;
    stuck_groups_ += groups;
    if (stuck_groups_ == unfinished_groups_) return false;
  }
  await_change(epoch_, epoch);
  return true;
}

void Switchboard::wake_all() {
  ++epoch_;
  epoch_.notify_all();
}

bool Switchboard::finish_group() {
  const std::lock_guard lock(mutex_);
  --unfinished_groups_;
  return stuck_groups_ == 0 || stuck_groups_ < unfinished_groups_;
}

}  // namespace tilehost::device
