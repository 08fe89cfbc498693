// A compiled kernel, as a launch needs it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "tilehost/device/launch.hpp"
#include "tilehost/dialects/tpc/language/entry.hpp"
#include "tilehost/dialects/tpc/runtime/chips.hpp"

namespace tilehost::tpc {

// What the kernel's variables take.
struct LocalBytes {
  std::size_t vector = 0;
  std::size_t scalar = 0;
};

struct Program {
  std::string name;
  const GaudiChip* chip;
  Signature signature;
  std::function<device::Entry(int core)> entry;  // Each core has its own copy of the variables.
  LocalBytes local = {};
};

}  // namespace tilehost::tpc
