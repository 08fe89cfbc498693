#include "tilehost/check/order/signals.hpp"

#include <utility>

namespace tilehost::check {

std::optional<int> Signals::send(const device::Channel& channel, device::SignalId id, const Knowledge& known,
                                 int limit) {
  if (!used_) used_ = true;
  Sender& sender = senders_[channel.senders.first];
  const std::lock_guard lock(sender.mutex);
  Traffic& traffic = sender.channels[channel];
  std::deque<Round>& rounds = traffic.rounds;
  for (; !rounds.empty() && rounds.front().waits_left == 0 && rounds.front().checks_left == 0; rounds.pop_front()) {
    ++traffic.first_round;
  }
  traffic.sent.resize(channel.senders.count);
  const std::int64_t number = traffic.sent[id.sender - channel.senders.first]++ - traffic.first_round;
  const auto [first_receiver, receivers] = channel.receivers;
  if (number == std::ssize(rounds)) {
    rounds.push_back({std::make_shared<CoreClocks>(), nullptr, first_receiver, std::vector<Wait>(receivers), receivers,
                      channel.senders.count});
  }
  Round& round = rounds[number];
  if (id.sender == channel.senders.first) sender.open_rounds[id.serial] = &round;
  if (known.remote != nullptr && known.remote != round.absorbed) absorb(*round.known, *(round.absorbed = known.remote));
  const CoreClock own[] = {{id.sender, known.local}};
  absorb(*round.known, own);

  if (number < limit) return std::nullopt;
  Round& making_room = rounds[number - limit];
  --making_room.checks_left;
  for (int receiver = first_receiver; receiver < first_receiver + receivers; ++receiver) {
    const Wait& wait = making_room.waits[receiver - first_receiver];
    const Clock& seen = receiver == id.sender ? known.local : clock_of(known.remote.get(), receiver);
    if (seen[wait.lane] < wait.stamp) return receiver;
  }
  return std::nullopt;
}

Remote Signals::receive(device::SignalId first, int receiver, std::size_t lane, Stamp stamp) {
  Sender& sender = senders_[first.sender];
  const std::lock_guard lock(sender.mutex);
  const auto entry = sender.open_rounds.find(first.serial);
  Round& round = *entry->second;
  round.waits[receiver - round.first_receiver] = {lane, stamp};
  if (--round.waits_left == 0) sender.open_rounds.erase(entry);
  return round.known;
}

void Signals::reset(std::size_t cores) {
  if (used_) senders_.clear();
  used_ = false;
  if (senders_.size() < cores) senders_.resize(cores);
}

}  // namespace tilehost::check
