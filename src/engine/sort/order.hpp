// Float keys as integers that compare the same way.
#pragma once

#include <cstdint>

namespace tilehost::engine {

// `shift` moves the key's sign to bit 31. Never INT32_MIN.
[[gnu::always_inline]] inline std::int32_t order_of(std::uint32_t key, int shift) {
  const auto magnitude = static_cast<std::int32_t>(key << shift & 0x7fffffff);
  return static_cast<std::int32_t>(key << shift) < 0 ? -magnitude : magnitude;
}

}  // namespace tilehost::engine
