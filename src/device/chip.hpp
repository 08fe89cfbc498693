// A chip as data: its cores, their buffers, and the ordering its pipes give for free.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tilehost/device/units.hpp"

namespace tilehost::device {

struct Buffer {
  const char* name = nullptr;  // As the vendor's docs call it.
  std::uint32_t bytes = 0;     // 0 where the chip has none.
  std::uint32_t alignment = 1;
  CoreKind owner = CoreKind::kEither;
};

struct Chip {
  const char* name;
  int cube_cores;
  int vector_cores;
  std::array<Buffer, kSpaceCount> buffers;
  // Pipes whose instructions complete in the order issued. The others need a barrier between dependent ones.
  PipeSet ordered_pipes;
  int signal_limit;  // Unanswered signals that one cross-core flag can count.
  int scalar_cache_line;

  const Buffer& buffer(Space space) const { return buffers[index_of(space)]; }
};

// For a dialect whose cores keep their state in the kernel's own variables.
constexpr Chip chip_without_buffers(const char* name, int vector_cores) {
  return {name, 0, vector_cores, {}, 0, 0, 64};
}

const Chip& chip_of(Arch arch);

// Null if no chip has this name.
const Chip* find_chip(std::string_view name);

}  // namespace tilehost::device
