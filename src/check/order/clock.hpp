// Vector clocks: how much of each pipe's work is known to be finished.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tilehost/device/units.hpp"

namespace tilehost::check {

// Counts a lane's work in one launch, from 1.
using Stamp = std::uint32_t;

// A lane is a pipe, except that the scalar pipe has two. Its loads are over before it issues anything else; its stores
// are not.
inline constexpr std::size_t kLanes = device::kPipeCount + 1;
inline constexpr std::size_t kStoreLane = device::index_of(device::Pipe::kScalar);
inline constexpr std::size_t kLoadLane = device::kPipeCount;

// It is changed only as a whole: reading it just after a store to one lane would stall the host's processor.
class Clock {
 public:
  Stamp operator[](std::size_t lane) const { return halves_[lane / kHalf][lane % kHalf]; }

  void join(const Clock& other) {
    raise(halves_[0], other.halves_[0]);
    raise(halves_[1], other.halves_[1]);
  }
  void raise(std::size_t lane, Stamp stamp) {
    const auto number = static_cast<Stamp>(lane);
    raise(halves_[0], reinterpret_cast<Half>(kNumbers == number) & stamp);
    raise(halves_[1], reinterpret_cast<Half>(kNumbers + kHalf == number) & stamp);
  }
  // A bit for each lane in which `other` is ahead.
  unsigned behind(const Clock& other) const {
    constexpr Half kBits = {1, 2, 4, 8};
    Half bits = (reinterpret_cast<Half>(halves_[0] < other.halves_[0]) & kBits) |
                (reinterpret_cast<Half>(halves_[1] < other.halves_[1]) & kBits << kHalf);
    bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
    return bits[0] | bits[1];
  }
  bool covers(const Clock& other) const { return behind(other) == 0; }

 private:
  static constexpr Stamp kHalf = kLanes / 2;
  using Half = Stamp __attribute__((vector_size(kHalf * sizeof(Stamp))));
  static constexpr Half kNumbers = {0, 1, 2, 3};

  static void raise(Half& half, Half to) { half = half > to ? half : to; }

  Half halves_[2] = {};
};

struct CoreClock {
  int core;
  Clock clock;
};

// By rising core, and only those that anything is known of. Shared, so never changed; null for none.
using CoreClocks = std::vector<CoreClock>;
using Remote = std::shared_ptr<const CoreClocks>;

const Clock& clock_of(const CoreClocks* clocks, int core);

void absorb(CoreClocks& into, std::span<const CoreClock> entries);

// What has finished before a pipe's next piece of work starts.
struct Knowledge {
  Clock local;
  Remote remote;

  // From the same core.
  void join(const Knowledge& other) {
    local.join(other.local);
    if (other.remote != remote && other.remote != nullptr) join_remote(other.remote);
  }
  // Leaves the reference count alone when it can: an atomic would wait for every streamed store.
  void assign(const Knowledge& other) {
    local = other.local;
    if (remote != other.remote) [[unlikely]]
      assign_remote(other.remote);
  }
  // From any cores. `self` is this one.
  void acquire(int self, const Remote& clocks) {
    local.join(clock_of(clocks.get(), self));
    join_remote(clocks);
  }

 private:
  void join_remote(const Remote& other);
  void assign_remote(const Remote& other);
};

}  // namespace tilehost::check
