#include "tilehost/check/order/clock.hpp"

namespace tilehost::check {
namespace {

bool covers(const CoreClocks& all, const CoreClocks& some) {
  auto next = all.begin();
  return std::all_of(some.begin(), some.end(), [&](const CoreClock& entry) {
    while (next != all.end() && next->core < entry.core) ++next;
    return next != all.end() && next->core == entry.core && next->clock.covers(entry.clock);
  });
}

}  // namespace

void absorb(CoreClocks& into, std::span<const CoreClock> entries) {
  auto next = into.begin();
  for (const CoreClock& entry : entries) {
    while (next != into.end() && next->core < entry.core) ++next;
    if (next == into.end() || next->core != entry.core) next = into.insert(next, entry);
    next->clock.join(entry.clock);
  }
}

const Clock& clock_of(const CoreClocks* clocks, int core) {
  static constexpr Clock kNothing;
  if (clocks == nullptr) return kNothing;
  // After a barrier of all cores, each has its own place.
  if (core < std::ssize(*clocks) && (*clocks)[core].core == core) return (*clocks)[core].clock;
  const auto found =
      std::partition_point(clocks->begin(), clocks->end(), [&](const CoreClock& entry) { return entry.core < core; });
  return found != clocks->end() && found->core == core ? found->clock : kNothing;
}

void Knowledge::assign_remote(const Remote& other) { remote = other; }

void Knowledge::join_remote(const Remote& other) {
  if (remote == nullptr || covers(*other, *remote)) {
    remote = other;
  } else if (!covers(*remote, *other)) {
    auto both = std::make_shared<CoreClocks>(*remote);
    absorb(*both, *other);
    remote = std::move(both);
  }
}

}  // namespace tilehost::check
