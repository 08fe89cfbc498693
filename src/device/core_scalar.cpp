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
// From this many accesses in a row, short cuts pay.
constexpr int kLongRow = 16;
// How many bytes a read opens for the kernel itself, while other bytes of the unified buffer are waiting.
constexpr std::uint32_t kReadAhead = 256;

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

// Tells apart the accesses that one call stack might make.
std::uint64_t kind_of(std::uint32_t bytes, Use use, int route, Interlock interlock) {
  // Clear of the bits in which nearby return addresses differ.
  return (std::uint64_t{bytes} << 32 | index_of(use) << 24 | route << 16 | interlock.is << 8 | interlock.follows) *
         0x9E3779B97F4A7C15;
}

}  // namespace

inline void Core::count_load(const void* address) {
  poll_credit_ += std::exchange(last_polled_, address) == address ? kRereadCost : 1;
  if (!running.passes.has_read_for_long(address) && poll_credit_ < kPollCredit) [[likely]]
    return;
  poll_credit_ = 0;
  pause(Pause::kPolling);
}

// Returns whether the row is long. Then nothing but the observer needs to hear of an access that is like an earlier
// one.
bool Core::extend_scalar_row() {
  if (scalar_row_ == kLongRow) return true;
  if (stalled_ != 0 || watchpoints_in_use.load(std::memory_order_relaxed) || ++scalar_row_ < kLongRow) return false;
  late_copies_.make_all();
  open_journal();
  return true;
}

void Core::open_journal() {
  if (scalar_row_ != kLongRow || observer_ == nullptr) return;
  running.journal = observer_->journal();
  // The observer hears of pauses, so they must not depend on what else the thread has run.
  running.passes.renew_all_credit();
}

void Core::close_journal() {
  if (!std::exchange(running.journal, nullptr)->is_empty()) hand_in_journal();
}

void tilehost_hand_in_journal() { running.core->hand_in_journal(); }

// A cube core may write to the buffer of a vector core, which could then be polling it.
void Core::open_unified(std::byte* address) {
  if (stalled_ != 0 || watchpoints_in_use.load(std::memory_order_relaxed) || launch().shape.cube != 0) return;
  const std::span<std::byte> buffer = buffers_[index_of(Space::kUnified)];
  constexpr std::uint32_t kTail = sizeof(std::uint64_t) - 1;
  if (!late_copies_.are_waiting()) {
    shortcuts.unified_limit = buffer.size() - kTail;
  } else if (const Bounds ahead = {address, address + kReadAhead};
             holds(buffer, ahead.end - 1) && !late_copies_.will_write(ahead)) {
    shortcuts.readable_first = address - buffer.data();
    shortcuts.readable_count = kReadAhead - kTail;
  }
}

// Whether the journal took it. If not, `key` may be set for the observer to give a permit to.
[[gnu::always_inline]] inline bool Core::repeats_scalar(const void* address, Use use, std::uint64_t kind,
                                                        bool is_from_hook, std::uint64_t& key) {
  if (!writes(use)) count_load(address);
  ScalarJournal* const journal = running.journal;
  if (journal == nullptr) return false;
  key = is_from_hook ? journal->refused_key : ScalarJournal::key_of(kind, __builtin_frame_address(0), outer_frame_);
  return journal->write(key, address, [] { return true; });
}

// Inlined, because a copy of the access would wait for the stores that made it.
[[gnu::always_inline]] inline void Core::announce_scalar(ScalarAccess access, const void* caller) {
  const std::byte* first = access.address;
  std::span<const std::byte> memory = buffers_[index_of(access.space)];
  if (access.space == Space::kGlobal) {
    access.allocation = allocation_at(first);
    if (access.allocation == nullptr || !access.allocation->holds(first, first + access.bytes)) {
      fail_global_access(describe_access(access.use), first, first + access.bytes);
    }
    memory = {access.allocation->base, access.allocation->granted};
  } else if (!holds(memory, first) || !holds(memory, first + access.bytes - 1)) {
    fail_on_chip_access(describe_access(access.use), *this, access.space, first, first + access.bytes);
  }
  if (watchpoints_in_use.load(std::memory_order_relaxed)) [[unlikely]]
    check_watchpoints(*this, access);
  if (stalled_ != 0) await_interlock(access.interlock);
  if (access.allocation == nullptr)
    late_copies_.make_overlapping({access.address, access.address + access.bytes}, access.use);
  if (writes(access.use)) {
    if (access.allocation != nullptr) late_copies_.claim(*access.allocation);
    fence();
  }
  const bool is_long = extend_scalar_row();
  if (observer_ != nullptr) return observer_->on_scalar(access, current_site());
  if (access.space == Space::kUnified) open_unified(access.address);
  if (is_long && caller != nullptr) running.passes.grant(caller, memory, access.bytes);
}

void Core::access_scalar(Space space, const void* address, std::uint32_t bytes, Use use, bool cached,
                         Interlock interlock, const void* caller) {
  std::uint64_t key = 0;
  const int route = 2 * static_cast<int>(space) + static_cast<int>(cached);
  if (repeats_scalar(address, use, kind_of(bytes, use, route, interlock), caller != nullptr, key)) return;
  auto* first = static_cast<std::byte*>(const_cast<void*>(address));
  announce_scalar({first, bytes, use, space, nullptr, cached, interlock, key}, caller);
}

// Empty if the address is in none.
std::span<const std::byte> Core::program_memory_at(const std::byte* address) {
  const std::span arguments(static_cast<const std::byte*>(launch().arguments), launch().argument_bytes);
  if (holds(arguments, address)) return arguments;
  for (const auto segment : recent_program_memory_) {
    if (holds(segment, address)) return segment;
  }
  if (allocation_at(address) != nullptr) return {};
  const auto segment = loaded_segment(address);
  if (!segment.empty()) {
    std::shift_right(recent_program_memory_.begin(), recent_program_memory_.end(), 1);
    recent_program_memory_.front() = segment;
  }
  return segment;
}

// A hook's key says nothing of loans, so from the first one on, pointers go by keys that do.
void Core::withdraw_permits() {
  if (running.journal == nullptr) return;
  for (ScalarJournal::Permit& permit : running.journal->permits) permit.offsets = 0;
}

inline Interlock Core::interlock_lent_to(const void* address) const {
  for (const auto& [lent, interlock] : std::span(loans_).first(std::min(loan_count_, loans_.size()))) {
    if (lent == address) return interlock;
  }
  return {};
}

void Core::access_pointer(const void* address, std::uint32_t bytes, Use use, const void* caller) {
  constexpr int kAnyRoute = 255;
  std::uint64_t key = 0;
  const std::uint64_t kind = kind_of(bytes, use, kAnyRoute, interlock_lent_to(address));
  if (repeats_scalar(address, use, kind, caller != nullptr && loan_count_ == 0, key)) return;
  announce_pointer(address, bytes, use, caller, key);
}

void Core::access_stack(const void* address) {
  if (running.passes.has_read_for_long(address)) pause(Pause::kPolling);
}

[[gnu::noinline]] void Core::announce_pointer(const void* address, std::uint32_t bytes, Use use, const void* caller,
                                              std::uint64_t key) {
  auto* first = static_cast<std::byte*>(const_cast<void*>(address));
  // A little below the window counts too, for a negative index.
  const std::ptrdiff_t offset = first - buffers_[index_of(Space::kUnified)].data();
  const bool on_chip = offset >= -std::ptrdiff_t{1 << 20} && offset < std::ptrdiff_t{1} << 32;
  if (const auto own = on_chip ? std::span<const std::byte>() : program_memory_at(first); !own.empty()) {
    if (extend_scalar_row() && caller != nullptr) running.passes.grant(caller, own, bytes);
    return;
  }
  announce_scalar({first, bytes, use, on_chip ? Space::kUnified : Space::kGlobal, nullptr,
                   on_chip || use != Use::kAtomic, interlock_lent_to(first), key},
                  caller);
}

void Core::flush_cache(const void* address) {
  fence();
  if (observer_ != nullptr) observer_->on_cache_flush(static_cast<const std::byte*>(address), current_site());
  pause(Pause::kPolling);
  drain();
}

}  // namespace tilehost::device
