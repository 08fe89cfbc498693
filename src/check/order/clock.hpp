// Vector clocks: how much of each pipe's work is known to be finished.
#pragma once

#include <algorithm>
#include <array>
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

struct alignas(16) Clock {
  std::array<Stamp, kLanes> stamps = {};

  Stamp operator[](std::size_t lane) const { return stamps[lane]; }
  Stamp& operator[](std::size_t lane) { return stamps[lane]; }

  void raise(std::size_t lane, Stamp stamp) { stamps[lane] = std::max(stamps[lane], stamp); }
  void join(const Clock other) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) raise(lane, other[lane]);
  }
  bool covers(const Clock& other) const {
    return std::equal(stamps.begin(), stamps.end(), other.stamps.begin(), [](Stamp a, Stamp b) { return a >= b; });
  }
};

struct CoreClock {
  int core;
  Clock clock;
};

// By rising core, and only those that anything is known of. Shared, so never changed; null for none.
using CoreClocks = std::vector<CoreClock>;
using Remote = std::shared_ptr<const CoreClocks>;

const Clock& clock_of(const CoreClocks* clocks, int core);

struct Release;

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
    if (remote != other.remote) remote = other.remote;
  }
  // From any cores. `self` is this one.
  void acquire(int self, std::span<const Release* const> releases);

 private:
  void join_remote(const Remote& other);
};

// What a core passes to others.
struct Release {
  int core;
  Knowledge known;
};

}  // namespace tilehost::check
