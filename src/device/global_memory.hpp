// Device global memory: the allocations that bound a kernel's accesses, and the host's transfers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tilehost/device/site.hpp"
#include "tilehost/device/stream.hpp"

namespace tilehost::device {

// Its address is stable from `on_allocate` to `on_free`.
struct Allocation {
  std::byte* base;
  std::size_t bytes;     // As asked for.
  std::size_t granted;   // An access between `bytes` and this is a warning.
  std::size_t padded;    // So is a load that starts within `granted` and ends by here.
  std::uint64_t serial;  // Counts allocations, from 1.
  Site site;
  bool borrowed;                     // The caller's own memory, and so initialized.
  mutable void* shadow = nullptr;    // The checker's.
  mutable std::uint64_t leases = 0;  // See Leases.

  bool holds(const std::byte* first, const std::byte* end) const { return first >= base && end <= base + granted; }
};

// Zeroed and page-aligned; null if the machine has no room.
void* allocate(std::size_t bytes, std::size_t granted, std::size_t readable_beyond = 0);
// Lets kernels use memory that the caller owns, until `release`.
void borrow(void* base, std::size_t bytes);
// False if `base` is not the start of a live allocation.
bool release(void* base);

// The live allocation that holds this address, or null.
const Allocation* find_allocation(const void* address);

// Ends the run over an access that no one allocation holds, saying what lies there instead. `access` is its
// subject and verb, such as "TLOAD reads".
[[noreturn]] void fail_global_access(std::string_view access, const std::byte* first, const std::byte* end);

// Ends the run likewise unless one allocation holds these bytes.
inline void require_allocated(std::string_view access, const std::byte* first, const std::byte* end) {
  const Allocation* allocation = find_allocation(first);
  if (allocation == nullptr || !allocation->holds(first, end)) fail_global_access(access, first, end);
}

// A host call that moves bytes. A side with no allocation is host memory.
struct Transfer {
  const char* name;
  Turn turn;
  Site site;
  std::size_t bytes;
  std::byte* to;
  const Allocation* to_allocation;
  const std::byte* from;  // Null for a fill.
  const Allocation* from_allocation;
};

// Whether the caller says that an address is device memory.
enum class Side : std::uint8_t { kDevice, kInferred };

// Each stops the run if a device side leaves its allocation. `name` is the vendor's call, a string literal.
void transfer(const char* name, StreamId stream, void* to, Side to_side, const void* from, Side from_side,
              std::size_t bytes);
void fill(const char* name, StreamId stream, void* to, int value, std::size_t bytes);

}  // namespace tilehost::device
