// The layout of a thread's passes (scalar_passes.hpp). On x86-64 it is at %gs, and a kernel's own code tests it.
#pragma once

#include <cstdint>

namespace tilehost::device {

// A site in a kernel has a number for its place in the table. Sites of one kind may share a number, as either's pass
// would do for both.
struct SiteKind {
  static constexpr int kWidths = 5;
  static constexpr int kSites = 64;

  int width;  // The logarithm of its bytes.
  bool writes;
  bool
      is_element;  // See element_hooks.hpp. Otherwise it is a pointer, which may also reach the kernel's own variables.

  constexpr int first_site() const { return (4 * width + (is_element ? 2 : 0) + (writes ? 1 : 0)) * kSites; }
  static constexpr SiteKind of(std::uint32_t site) {
    const std::uint32_t kind = site / kSites;
    return {static_cast<int>(kind / 4), (kind & 1) != 0, (kind & 2) != 0};
  }
};

struct Pass {
  std::uintptr_t first;
  std::uintptr_t offsets;  // How many, from `first` on, an access may start at.
  const void* caller;
};

struct PassTable {
  static constexpr int kNumbered = 4 * SiteKind::kWidths * SiteKind::kSites;
  static constexpr int kCallers = 256;

  // Reads count down, and at 0 the core must hear of one, since the loop may be polling. A single count would make each
  // turn of a loop wait for the last, so the address's low byte picks one.
  std::int32_t credits[256];
  Pass passes[kNumbered + kCallers];
};

}  // namespace tilehost::device
