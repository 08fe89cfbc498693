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

void absorb(CoreClocks& into, std::span<const CoreClock> entries) {
  auto next = into.begin();
  for (const CoreClock& entry : entries) {
    while (next != into.end() && next->core < entry.core) ++next;
    if (next == into.end() || next->core != entry.core) next = into.insert(next, entry);
    next->clock.join(entry.clock);
  }
}

}  // namespace

const Clock& clock_of(const CoreClocks* clocks, int core) {
  static constexpr Clock kNothing;
  if (clocks == nullptr) return kNothing;
  const auto found =
      std::partition_point(clocks->begin(), clocks->end(), [&](const CoreClock& entry) { return entry.core < core; });
  return found != clocks->end() && found->core == core ? found->clock : kNothing;
}

void Knowledge::join_remote(const Remote& other) {
  if (remote == nullptr || covers(*other, *remote)) {
    remote = other;
  } else if (!covers(*remote, *other)) {
    auto both = std::make_shared<CoreClocks>(*remote);
    absorb(*both, *other);
    remote = std::move(both);
  }
}

void Knowledge::acquire(int self, std::span<const Release* const> releases) {
  CoreClocks all = remote == nullptr ? CoreClocks() : *remote;
  for (const Release* release : releases) {
    const CoreClock own[] = {{release->core, release->known.local}};
    absorb(all, own);
    if (release->known.remote != nullptr) absorb(all, *release->known.remote);
  }
  local.join(clock_of(&all, self));
  std::erase_if(all, [&](const CoreClock& entry) { return entry.core == self; });
  if (!all.empty() && (remote == nullptr || !covers(*remote, all)))
    remote = std::make_shared<CoreClocks>(std::move(all));
}

}  // namespace tilehost::check
