#include "tilehost/device/address_space.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "tilehost/device/finding.hpp"

namespace tilehost::device {
namespace {

[[noreturn]] void fail_to_map(std::size_t bytes) {
  fail_constraint(fmt::format("cannot map {} KiB of address space for a core: {} (is `ulimit -v` set?)", bytes >> 10,
                              std::strerror(errno)));
}

}  // namespace

std::byte* map_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte*>(pages);
}

std::byte* reserve_addresses(std::size_t bytes, std::size_t alignment) {
  void* range = mmap(nullptr, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) fail_to_map(bytes + alignment);
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(range) & (alignment - 1);
  std::byte* first = static_cast<std::byte*>(range) + before;
  munmap(range, before);
  munmap(first + bytes, alignment - before);
  return first;
}

void open_pages(std::byte* first, std::size_t bytes) {
  if (mprotect(first, bytes, PROT_READ | PROT_WRITE) != 0) fail_to_map(bytes);
}

}  // namespace tilehost::device
