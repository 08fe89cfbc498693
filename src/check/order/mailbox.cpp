#include "tilehost/check/order/mailbox.hpp"

namespace tilehost::check {

bool Mailbox::post(device::SignalId id, int flag, const Letter& letter, const Clock& seen, int limit) {
  const std::lock_guard lock(mutex_);
  Link& link = link_of(id.sender, flag);
  link.letters.emplace_back(id.serial, letter);
  const auto unknown = std::find_if(link.waits.begin(), link.waits.end(),
                                    [&](const Wait& wait) { return wait.stamp > seen[wait.lane]; });
  link.unanswered += 1 - (unknown - link.waits.begin());
  link.waits.erase(link.waits.begin(), unknown);
  return link.unanswered <= limit;
}

Mailbox::Letter Mailbox::take(device::SignalId id, int flag, std::size_t lane, Stamp stamp) {
  const std::lock_guard lock(mutex_);
  Link& link = link_of(id.sender, flag);
  link.waits.push_back({lane, stamp});
  const auto found =
      std::find_if(link.letters.begin(), link.letters.end(), [&](const auto& each) { return each.first == id.serial; });
  Letter letter = std::move(found->second);
  link.letters.erase(found);
  return letter;
}

void Mailbox::reset() {
  if (!links_.empty()) links_.clear();
}

}  // namespace tilehost::check
