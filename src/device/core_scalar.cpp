// Loads and stores by a kernel's scalar code.
#include <link.h>

#include <algorithm>
#include <utility>

#include "tilehost/device/bounds.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/watchpoint.hpp"

namespace tilehost::device {
namespace {

// A core that reads for long enough may be polling, and lets the others run. Rereading one address gets there sooner.
constexpr int kPollCredit = 1 << 14;
constexpr int kRereadCost = 1 << 7;

const char* describe_access(Use use) { return writes(use) ? "scalar code writes" : "scalar code reads"; }

// The segment of a loaded executable or library that holds this address; empty if there is none.
std::span<const std::byte> loaded_segment(const std::byte* address) {
  std::span<const std::byte> found(address, std::size_t{0});
  const auto search = [](dl_phdr_info* object, std::size_t /*size*/, void* context) {
    auto& result = *static_cast<std::span<const std::byte>*>(context);
    for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const auto* first = header.p_type == PT_TLS
                              ? static_cast<const std::byte*>(object->dlpi_tls_data)
                              : reinterpret_cast<const std::byte*>(object->dlpi_addr + header.p_vaddr);
      const bool mapped = header.p_type == PT_LOAD || (header.p_type == PT_TLS && first != nullptr);
      if (mapped && result.data() >= first && result.data() < first + header.p_memsz) {
        result = {first, header.p_memsz};
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(search, &found);
  return found;
}

bool holds(std::span<const std::byte> range, const std::byte* address) {
  return address >= range.data() && address < range.data() + range.size();
}

[[gnu::noinline]] void check_watchpoints(Core& core, const ScalarAccess& access) {
  const engine::View bytes = engine::View::dense(access.address, engine::DType::kU8, access.bytes);
  check_watchpoints(core, "scalar code", Pipe::kScalar, {bytes, access.space, access.use});
}

}  // namespace

void Core::announce_scalar(const ScalarAccess& access) {
  if (watchpoints_in_use.load(std::memory_order_relaxed)) [[unlikely]]
    check_watchpoints(*this, access);
  if (stalled_ != 0) await_interlock(access.interlock);
  if (writes(access.use)) {
    fence();
  } else {
    poll_credit_ += std::exchange(last_polled_, access.address) == access.address ? kRereadCost : 1;
    if (poll_credit_ >= kPollCredit) {
      poll_credit_ = 0;
      pause(Pause::kPolling);
    }
  }
  if (observer_ != nullptr) observer_->on_scalar(access, current_site());
}

void Core::access_scalar(Space space, const void* address, std::uint32_t bytes, Use use, bool cached,
                         Interlock interlock) {
  auto* first = static_cast<std::byte*>(const_cast<void*>(address));
  const Allocation* allocation = nullptr;
  if (space == Space::kGlobal) {
    allocation = allocation_at(first);
    if (allocation == nullptr || !allocation->holds(first, first + bytes)) {
      fail_global_access(describe_access(use), first, first + bytes);
    }
  } else if (const auto buffer = buffers_[index_of(space)];
             !holds(buffer, first) || !holds(buffer, first + bytes - 1)) {
    fail_on_chip_access(describe_access(use), *this, space, first, first + bytes);
  }
  announce_scalar({first, bytes, use, space, allocation, cached, interlock});
}

bool Core::is_program_memory(const std::byte* address) {
  const auto held = [address](std::span<const std::byte> range) { return holds(range, address); };
  return held({static_cast<const std::byte*>(launch().arguments), launch().argument_bytes}) ||
         std::any_of(recent_program_memory_.begin(), recent_program_memory_.end(), held);
}

Interlock Core::interlock_lent_to(const void* address) const {
  for (const auto& [lent, interlock] : std::span(loans_).first(std::min(loan_count_, loans_.size()))) {
    if (lent == address) return interlock;
  }
  return {};
}

void Core::access_pointer(const void* address, std::uint32_t bytes, Use use) {
  const auto* first = static_cast<const std::byte*>(address);
  // A little below the window counts too, for a negative index.
  const std::ptrdiff_t offset = first - buffers_[index_of(Space::kUnified)].data();
  if (offset >= -std::ptrdiff_t{1 << 20} && offset < std::ptrdiff_t{1} << 32) {
    return access_scalar(Space::kUnified, first, bytes, use, true, interlock_lent_to(first));
  }
  if (is_program_memory(first)) return;
  if (allocation_at(first) == nullptr) {
    if (const auto segment = loaded_segment(first); !segment.empty()) {
      std::shift_right(recent_program_memory_.begin(), recent_program_memory_.end(), 1);
      recent_program_memory_.front() = segment;
      return;
    }
  }
  access_scalar(Space::kGlobal, first, bytes, use, use != Use::kAtomic, interlock_lent_to(first));
}

void Core::flush_cache(const void* address) {
  fence();
  if (observer_ != nullptr) observer_->on_cache_flush(static_cast<const std::byte*>(address), current_site());
  pause(Pause::kPolling);
  drain();
}

}  // namespace tilehost::device
