// SYCL's unified shared memory.
#include <fmt/core.h>

#include <cstring>

#include "tilehost/device/finding.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/dialects/xetla/runtime/services.hpp"

namespace tilehost::xetla {
namespace {

// Transfers are bounded but not announced: the checker does not see a kernel's stores, and would call them missing.
void bound_transfer(const char* access, const void* address, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  const device::Allocation* allocation = device::find_allocation(first);
  if (allocation != nullptr && !allocation->holds(first, first + bytes)) {
    device::fail_global_access(access, first, first + bytes);
  }
}

}  // namespace

void* allocate_memory(std::size_t alignment, std::size_t bytes) {
  constexpr std::size_t kPage = 4096;
  if (alignment > kPage) device::fail_constraint(fmt::format("an alignment above {} is not implemented", kPage));
  if (bytes == 0 || (alignment & (alignment - 1)) != 0) return nullptr;
  void* memory = device::allocate(bytes, bytes);
  if (memory == nullptr) {
    device::report({.kind = device::FindingKind::kConstraint,
                    .severity = device::Severity::kWarning,
                    .text = fmt::format("a SYCL allocation failed: this machine cannot spare {} bytes", bytes)});
  }
  return memory;
}

void free_memory(void* base) {
  if (base == nullptr || device::release(base)) return;
  device::fail_constraint(fmt::format("sycl::free is given {}, which is not the start of a live allocation", base));
}

void copy_memory(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const auto lock = device::lock_device();
  bound_transfer("memcpy reads", from, bytes);
  bound_transfer("memcpy writes", to, bytes);
  std::memmove(to, from, bytes);
}

void fill_memory(void* to, int value, std::size_t bytes) {
  if (bytes == 0) return;
  const auto lock = device::lock_device();
  bound_transfer("memset writes", to, bytes);
  std::memset(to, value, bytes);
}

}  // namespace tilehost::xetla
