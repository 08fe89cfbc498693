#include "tilehost/dialects/ascendc/host/tiling_data.hpp"

#include <fmt/core.h>

#include "tilehost/device/finding.hpp"

namespace tilehost::ascendc {

void save_tiling(void* buffer, std::size_t capacity, const void* data, std::size_t bytes) {
  if (capacity < bytes) {
    device::fail_constraint(fmt::format("SaveToBuffer is given {} bytes for tiling data of {}", capacity, bytes));
  }
  std::memcpy(buffer, data, bytes);
}

}  // namespace tilehost::ascendc
