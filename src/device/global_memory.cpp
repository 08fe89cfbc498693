#include "tilehost/device/global_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <deque>
#include <map>

#include "tilehost/device/address_space.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::device {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kHugePage = 2 << 20;
constexpr std::size_t kLargest = std::size_t{1} << 46;
// Freed addresses stay out of use for this many more frees, so that a stale pointer is known for what it is.
constexpr std::size_t kQuarantine = 1024;

struct Record {
  Allocation allocation;
  std::span<std::byte> mapping;  // With the gap on each side that tells an overrun from a wild pointer.
  Site freed_at = Site::kUnknown;
  bool live = true;
};

struct Heap {
  std::map<const std::byte*, Record> records;
  std::deque<const std::byte*> quarantine;
  std::uint64_t serial = 0;
};

Heap& heap() {
  static auto& instance = *new Heap;  // Static destructors may still free.
  return instance;
}

void add(std::span<std::byte> mapping, std::byte* base, std::size_t bytes, std::size_t granted, std::size_t padded) {
  const auto lock = lock_device();
  const bool borrowed = mapping.data() == base;
  Record& record = heap().records[mapping.data()];
  record = {{base, bytes, granted, padded, ++heap().serial, current_site(), borrowed}, mapping};
  if (Observer* observer = active_observer()) observer->on_allocate(record.allocation);
}

Record* record_around(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = heap().records.upper_bound(byte);
  if (after == heap().records.begin()) return nullptr;
  Record& record = std::prev(after)->second;
  return byte == record.mapping.data() || byte < record.mapping.data() + record.mapping.size() ? &record : nullptr;
}

void retire(Record& record) {
  record.live = false;
  record.freed_at = current_site();
  // Replacing the pages gives their memory back and keeps their addresses.
  static_cast<void>(mmap(record.mapping.data(), record.mapping.size(), PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0));
  heap().quarantine.push_back(record.mapping.data());
  if (heap().quarantine.size() <= kQuarantine) return;
  const auto oldest = heap().records.extract(heap().quarantine.front());
  heap().quarantine.pop_front();
  munmap(oldest.mapped().mapping.data(), oldest.mapped().mapping.size());
}

}  // namespace

void* allocate(std::size_t bytes, std::size_t granted, std::size_t readable_beyond) {
  if (granted < bytes || granted > kLargest) return nullptr;
  const std::size_t padded = granted + readable_beyond;
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : kPage;
  // An overrun by up to a huge page still lands in this allocation's own gap.
  const std::size_t mapped = (padded + kPage - 1) / kPage * kPage + 2 * kHugePage + alignment;
  std::byte* mapping = map_pages(mapped);
  if (mapping == nullptr) return nullptr;
  std::byte* base = mapping + kHugePage + (-reinterpret_cast<std::uintptr_t>(mapping) & (alignment - 1));
  if (alignment == kHugePage) madvise(base, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  add({mapping, mapped}, base, bytes, granted, padded);
  return base;
}

void borrow(void* base, std::size_t bytes) {
  auto* first = static_cast<std::byte*>(base);
  add({first, bytes}, first, bytes, bytes, bytes);
}

bool release(void* base) {
  const auto lock = lock_device();
  Record* record = record_around(base);
  if (record == nullptr || !record->live || record->allocation.base != base) return false;
  if (Observer* observer = active_observer()) observer->on_free(record->allocation, current_site());
  if (record->allocation.borrowed) {
    heap().records.erase(static_cast<const std::byte*>(base));
  } else {
    retire(*record);
  }
  return true;
}

const Allocation* find_allocation(const void* address) {
  const Record* record = record_around(address);
  const auto* byte = static_cast<const std::byte*>(address);
  return record != nullptr && record->live && record->allocation.holds(byte, byte + 1) ? &record->allocation : nullptr;
}

void fail_global_access(std::string_view access, const std::byte* first, const std::byte* end) {
  Finding finding = {.kind = FindingKind::kOutOfBounds};
  const Record* record = record_around(first);
  if (record == nullptr) record = record_around(end - 1);
  if (record == nullptr) {
    finding.text = fmt::format("{} {} bytes at {}, which is in no device allocation", access, end - first,
                               static_cast<const void*>(first));
    finding.fix = "if this is a host pointer, copy its data to device memory and pass that; otherwise check the offset";
    fail(std::move(finding));
  }
  const Allocation& allocation = record->allocation;
  finding.text = fmt::format("{} bytes [{}, {}) of a {}-byte device allocation{}", access, first - allocation.base,
                             end - allocation.base, allocation.bytes, record->live ? "" : " that has been freed");
  if (!allocation.borrowed) finding.notes.push_back({"allocated here", allocation.site});
  if (!record->live) finding.notes.push_back({"freed here", record->freed_at});
  fail(std::move(finding));
}

}  // namespace tilehost::device
