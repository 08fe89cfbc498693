// A line of the scalar cache (scalar_cache.hpp).
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "tilehost/check/access.hpp"

namespace tilehost::check {

struct CacheLine {
  static constexpr std::int64_t kMostBytes = 64;

  Address address = 0;  // 0 if it holds nothing.
  const device::Allocation* allocation = nullptr;
  ByteMask dirty = 0;
  std::uint32_t loads = 0;
  bool listed = false;
  Knowledge at_fill;
  // For a dirty line.
  const Slot* store = nullptr;
  Remote at_first_store;
  Stamp store_stamp = 0;
  std::uint64_t store_epoch = 0;  // An epoch ends wherever the core may mean to tell another of its work.
  std::uint64_t posted_version = 0;
  std::atomic<ByteMask>* posted_bytes = nullptr;
  std::array<std::byte, kMostBytes> data;
};

}  // namespace tilehost::check
