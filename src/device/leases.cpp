#include "tilehost/device/leases.hpp"

#include <thread>

#include "tilehost/device/attempt.hpp"

namespace tilehost::device {

std::atomic<std::uint32_t> Leases::demands = 0;

bool Leases::take_new(const Allocation& allocation) {
  if (count_ == held_.size()) return false;
  // Before the lease, so that a demand for it cannot be taken for an old one.
  if (count_ == 0) demands_met_ = demands;
  for (std::uint64_t seen = word_of(allocation);;) {
    const std::uint64_t word = in_this_launch(seen);
    if ((word & kWritten) != 0) return false;
    if (word_of(allocation).compare_exchange_weak(seen, word + 1)) break;
  }
  held_[count_++] = &allocation;
  return true;
}

void Leases::give_back() {
  while (count_ != 0) --word_of(*held_[--count_]);
}

bool Leases::withdraw(const Allocation& allocation) const {
  std::uint64_t seen = word_of(allocation);
  while (!word_of(allocation).compare_exchange_weak(seen, in_this_launch(seen) | kWritten)) {
  }
  return may_write(allocation);
}

void Leases::await(const Allocation& allocation) const {
  if (!may_write(allocation)) ++demands;
  while (!may_write(allocation)) {
    if (abandoning) abandon();
    std::this_thread::yield();
  }
}

}  // namespace tilehost::device
