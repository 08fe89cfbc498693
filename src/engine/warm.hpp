// Brings memory into the host's cache now.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tilehost::engine {

// It loads, since a burst of prefetches would be dropped. Beyond a second-level cache's worth, nothing would stay.
inline void warm(const std::byte* first, std::int64_t bytes) {
  constexpr std::int64_t kMost = 512 << 10;
  for (std::int64_t at = 0; at < std::min(bytes, kMost); at += 64) {
    static_cast<void>(*reinterpret_cast<const volatile unsigned char*>(first + at));
  }
}

}  // namespace tilehost::engine
