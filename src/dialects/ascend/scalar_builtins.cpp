#include "tilehost/dialects/ascend/scalar_builtins.hpp"

#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/cce.hpp"
#include "tilehost/dialects/ascend/sync.hpp"

namespace tilehost::ascend {

using device::Core;
using device::Space;
using device::Use;

void* unified_pointer(std::uint64_t offset) { return Core::current().address(Space::kUnified, offset); }

void load_past_cache(void* value, const void* address, std::uint32_t bytes) {
  Core::current().access_scalar(Space::kGlobal, address, bytes, Use::kRead, false);
  std::memcpy(value, address, bytes);
}

void store_past_cache(void* address, const void* value, std::uint32_t bytes) {
  Core& core = Core::current();
  const std::uint64_t ffts = core.registers<FftsRegister>().base_address;
  if (ffts != 0 && ffts == reinterpret_cast<std::uint64_t>(address)) {
    // A store to the signalling unit is a message from the scalar pipe.
    std::uint64_t message = 0;
    std::memcpy(&message, value, bytes);
    return ffts_cross_core_sync(PIPE_S, message);
  }
  core.access_scalar(Space::kGlobal, address, bytes, Use::kWrite, false);
  std::memcpy(address, value, bytes);
}

void print(const char* format, ...) {
  va_list values;
  va_start(values, format);
  std::vprintf(format, values);
  va_end(values);
}

namespace builtins {

std::int64_t get_block_idx() { return Core::current().block(); }

std::int64_t get_block_num() { return Core::current().launch().blocks; }

std::int64_t get_subblockid() { return Core::current().sub_block(); }

std::int64_t get_subblockdim() {
  const Core& core = Core::current();
  return core.block_cores(core.kind()).count;
}

std::int64_t get_coreid() { return Core::current().index(); }

std::int64_t get_sys_cnt() {
  // A kernel that times its loads should find them in the time.
  if (device::running.core != nullptr) device::running.core->make_late_copies();
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 50'000'000>>;
  return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void dcci(const volatile void* address, std::uint64_t extent, std::uint64_t /*destination*/) {
  Core::current().flush_cache(extent == ENTIRE_DATA_CACHE ? nullptr : const_cast<const void*>(address));
}

// It waits for the scalar unit's own accesses, so work that is issued later, on any pipe, sees them.
void dsb(mem_dsb_t /*scope*/) {
  Core& core = Core::current();
  for (std::size_t pipe = 1; pipe < device::kPipeCount; ++pipe) {
    core.order(device::Pipe::kScalar, static_cast<device::Pipe>(pipe));
  }
}

void trap() { device::fail_constraint("the kernel called trap()"); }

}  // namespace builtins
}  // namespace tilehost::ascend
