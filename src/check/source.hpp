// What stays the same each time one line of a kernel touches one of its operands.
#pragma once

#include <cstdint>

#include "tilehost/check/geometry/footprint.hpp"
#include "tilehost/check/order/clock.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/site.hpp"

namespace tilehost::check {

// How an access reaches memory.
enum class Route : std::uint8_t {
  kPipe,       // An instruction's operand.
  kDirect,     // Scalar code, on chip or past the scalar cache.
  kCached,     // Scalar code, through the cache.
  kFlushed,    // Stored bytes, as the cache writes their line back.
  kUnflushed,  // The same, when only the end of the block made it do so.
  kCarried,    // The other bytes of such a line.
};

// A history keeps one list for the reads of each lane, one for its writes, and one for its atomic updates.
using ListSet = std::uint32_t;
inline constexpr std::size_t kLists = 3 * kLanes;
constexpr std::size_t list_of(std::size_t lane, device::Use use) {
  return lane + kLanes * (use == device::Use::kAtomic ? 2 : device::writes(use) ? 1 : 0);
}
constexpr ListSet lists_of_lanes(unsigned lanes) { return lanes * (1 | 1 << kLanes | 1 << 2 * kLanes); }
constexpr ListSet lists_of_lane(std::size_t lane) { return lists_of_lanes(1U << lane); }
inline constexpr ListSet kAllLists = (1U << kLists) - 1;
inline constexpr ListSet kWriteLists = kAllLists << kLanes & kAllLists;
inline constexpr ListSet kAtomicLists = kWriteLists << kLanes & kAllLists;

struct Source {
  Footprint footprint;
  const char* name;
  const device::Core* core;
  device::Site site;
  std::uint32_t id;  // Counts the core's sources.
  device::Pipe pipe;
  device::Use use;
  Route route;
  bool sparse;
  device::Interlock interlock;
  std::uint8_t lane;
  std::uint8_t list;

  bool writes() const { return device::writes(use); }
  bool is_scratch() const { return use == device::Use::kScratch || use == device::Use::kHidden; }
};

}  // namespace tilehost::check
