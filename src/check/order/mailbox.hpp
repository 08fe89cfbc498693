// The cross-core signals on their way to one core. Any thread may call it.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "tilehost/check/order/clock.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

class Mailbox {
 public:
  using Letter = std::shared_ptr<const Release>;

  // `seen` is what the sender knows of this core. Returns false if the flag's counter can pass `limit`: that is, unless
  // the sender knows of the wait that makes room. Whether that wait happens to be over already makes no difference.
  bool post(device::SignalId id, int flag, const Letter& letter, const Clock& seen, int limit);

  // For a wait that has this stamp on this lane.
  Letter take(device::SignalId id, int flag, std::size_t lane, Stamp stamp);

  void reset();

 private:
  struct Wait {
    std::size_t lane;
    Stamp stamp;
  };
  struct Link {
    std::list<std::pair<std::uint64_t, Letter>> letters;
    std::vector<Wait> waits;      // Those that the sender does not know of yet.
    std::int64_t unanswered = 0;  // As far as the sender can know.
  };

  Link& link_of(int sender, int flag) { return links_[sender * device::kSignalFlags + flag]; }

  std::mutex mutex_;
  std::unordered_map<int, Link> links_;
};

}  // namespace tilehost::check
