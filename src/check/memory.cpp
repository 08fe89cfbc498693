#include "tilehost/check/memory.hpp"

#include <fmt/core.h>

namespace tilehost::check {

Memory::Memory(const device::Allocation& of)
    : allocation(&of),
      bytes{address_of(of.base), address_of(of.base + of.bytes)},
      shadow({address_of(of.base), address_of(of.base + of.padded)}, true),
      bulletin({address_of(of.base), address_of(of.base + of.padded)}) {}

std::string Memory::describe(ByteRange range) const {
  return fmt::format("bytes [{}, {}) of {}", range.begin - bytes.begin, range.end - bytes.begin,
                     allocation == nullptr ? name : fmt::format("a {}-byte device allocation", bytes.size()));
}

void Memory::add_note(device::Finding& finding) const {
  if (allocation != nullptr && !allocation->borrowed) finding.notes.push_back({"allocated here", allocation->site});
}

}  // namespace tilehost::check
