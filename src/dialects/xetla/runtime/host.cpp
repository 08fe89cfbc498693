// The host's side of a SYCL queue: launches and unified shared memory.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "tilehost/device/batches.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/launch.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/dialects/xetla/runtime/work_group.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::xetla {
namespace {

// Threads that take turns more often than this cut each other's streams of addresses.
constexpr std::int64_t kLeastBatch = 128;

// To the device an Xe core is a vector core with no buffers, which runs one work-group after another.
constexpr device::Chip kXe = device::chip_without_buffers("xe", 64);

// Transfers are bounded but not announced: the checker does not see a kernel's stores, and would call them missing.
void bound_transfer(const char* access, const void* address, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  const device::Allocation* allocation = device::find_allocation(first);
  if (allocation != nullptr && !allocation->holds(first, first + bytes)) {
    device::fail_global_access(access, first, first + bytes);
  }
}

}  // namespace

void run_grid(const Grid& grid, Kernel kernel, const void* closure) {
  const auto groups = static_cast<std::int64_t>(grid.groups[0] * grid.groups[1] * grid.groups[2]);
  if (groups == 0) return;
  const auto cores = std::min<std::int64_t>(groups, std::min(device::settings().threads, kXe.vector_cores));
  static std::atomic<std::uint64_t> launches = 0;
  const std::uint64_t launch = ++launches;
  // Whole columns of the grid at a time.
  device::Batches batches(groups, cores, numeric::round_up(kLeastBatch, static_cast<std::int64_t>(grid.groups[1])));
  const auto take_work_groups = [&] {
    batches.take([&](std::int64_t index) { WorkGroup::of_this_thread().run(grid, launch, index, kernel, closure); });
  };
  device::run({"the SYCL kernel", &kXe, device::kVectorBlock, cores, device::kHost}, take_work_groups);
}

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
