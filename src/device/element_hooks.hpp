// How a dialect reaches an element of global memory as quickly as a pointer does: it calls a hook, which the driver
// turns into the test of a pass, and then loads or stores unseen. Kernels include this, so it stays C++17 and small.
#pragma once

#include <cstdint>

#include "tilehost/device/shortcuts.hpp"

namespace tilehost::device {

// Tells the core of an access that no pass admits.
using AnnounceElement = void(const void* address, std::uint32_t bytes, bool writes, const void* caller);

extern "C" {
void tilehost_hook_element_read1(const void* address, AnnounceElement* announce);
void tilehost_hook_element_read2(const void* address, AnnounceElement* announce);
void tilehost_hook_element_read4(const void* address, AnnounceElement* announce);
void tilehost_hook_element_read8(const void* address, AnnounceElement* announce);
void tilehost_hook_element_write1(const void* address, AnnounceElement* announce);
void tilehost_hook_element_write2(const void* address, AnnounceElement* announce);
void tilehost_hook_element_write4(const void* address, AnnounceElement* announce);
void tilehost_hook_element_write8(const void* address, AnnounceElement* announce);
}

// These two need kCanGoUnseen.
template <typename Bits>
[[gnu::always_inline]] inline Bits load_element(const Bits* from, AnnounceElement* announce) {
  if constexpr (sizeof(Bits) == 1) tilehost_hook_element_read1(from, announce);
  if constexpr (sizeof(Bits) == 2) tilehost_hook_element_read2(from, announce);
  if constexpr (sizeof(Bits) == 4) tilehost_hook_element_read4(from, announce);
  if constexpr (sizeof(Bits) == 8) tilehost_hook_element_read8(from, announce);
  return load_unseen(from);
}

template <typename Bits>
[[gnu::always_inline]] inline void store_element(Bits* to, Bits bits, AnnounceElement* announce) {
  if constexpr (sizeof(Bits) == 1) tilehost_hook_element_write1(to, announce);
  if constexpr (sizeof(Bits) == 2) tilehost_hook_element_write2(to, announce);
  if constexpr (sizeof(Bits) == 4) tilehost_hook_element_write4(to, announce);
  if constexpr (sizeof(Bits) == 8) tilehost_hook_element_write8(to, announce);
  store_unseen(to, bits);
}

}  // namespace tilehost::device
