// Locks for a whole tile let the arithmetic run in vectors, which beats an atomic for each element.
#include "tilehost/device/atomic_store.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "tilehost/device/spin.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::device {
namespace {

// Memory is striped among the locks, so that threads which scatter rows seldom wait for each other.
class StripeGuard {
 public:
  explicit StripeGuard(const engine::View& view) {
    const engine::ByteSpan span = view.span();
    first_ = reinterpret_cast<std::uintptr_t>(view.base + span.begin) / kStripeBytes;
    count_ = std::min(reinterpret_cast<std::uintptr_t>(view.base + span.end - 1) / kStripeBytes + 1 - first_, kLocks);
    for_each_lock(&SpinLock::lock);
  }
  StripeGuard(const StripeGuard&) = delete;
  ~StripeGuard() { for_each_lock(&SpinLock::unlock); }

 private:
  static constexpr std::uintptr_t kStripeBytes = 1 << 16;
  static constexpr std::uintptr_t kLocks = 256;

  // Always in one order, or two tiles could each hold a lock that the other needs.
  void for_each_lock(void (SpinLock::*action)()) const {
    const std::uintptr_t first = first_ % kLocks;
    const std::uintptr_t end = first + count_;
    for (std::uintptr_t lock = kLocks; lock < end; ++lock) (locks_[lock - kLocks].*action)();
    for (std::uintptr_t lock = first; lock < std::min(end, kLocks); ++lock) (locks_[lock].*action)();
  }

  static inline std::array<SpinLock, kLocks> locks_;
  std::uintptr_t first_;
  std::uintptr_t count_;
};

}  // namespace

void combine_atomically(engine::MapOp op, const engine::View& to, const engine::View& from) {
  const StripeGuard guard(to);
  engine::map(op, to, to, from);
}

}  // namespace tilehost::device
