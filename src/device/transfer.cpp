// The host's copies and fills of global memory.
#include <fmt/core.h>

#include <cstring>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::device {
namespace {

const Allocation* bound(const char* name, const char* verb, const void* address, Side side, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  // The runtime goes by the address, whatever direction the caller states.
  const Allocation* allocation = find_allocation(first);
  if (allocation == nullptr ? side == Side::kDevice : !allocation->holds(first, first + bytes)) {
    fail_global_access(fmt::format("{} {}", name, verb), first, first + bytes);
  }
  return allocation;
}

void announce(const char* name, StreamId stream, void* to, Side to_side, const void* from, Side from_side,
              std::size_t bytes) {
  const Allocation* source = from == nullptr ? nullptr : bound(name, "reads", from, from_side, bytes);
  const Allocation* destination = bound(name, "writes", to, to_side, bytes);
  const Turn turn = take_turn(stream);
  if (Observer* observer = active_observer()) {
    observer->on_transfer({name, turn, current_site(), bytes, static_cast<std::byte*>(to), destination,
                           static_cast<const std::byte*>(from), source});
  }
}

}  // namespace

void transfer(const char* name, StreamId stream, void* to, Side to_side, const void* from, Side from_side,
              std::size_t bytes) {
  if (bytes == 0) return;
  const auto lock = lock_device();
  announce(name, stream, to, to_side, from, from_side, bytes);
  std::memmove(to, from, bytes);
}

void fill(const char* name, StreamId stream, void* to, int value, std::size_t bytes) {
  if (bytes == 0) return;
  const auto lock = lock_device();
  announce(name, stream, to, Side::kInferred, nullptr, Side::kInferred, bytes);
  std::memset(to, value, bytes);
}

}  // namespace tilehost::device
