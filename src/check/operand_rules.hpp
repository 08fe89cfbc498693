// The rules that one instruction's operands must keep: alignment, the allocation's own size, and overlap.
#pragma once

#include <span>

#include "tilehost/check/access.hpp"
#include "tilehost/check/findings.hpp"
#include "tilehost/check/race/race.hpp"

namespace tilehost::check {

void report_padding(const Party& party, const Memory& memory, ByteRange bytes, Findings& findings);
void report_placement(const Access& access, Findings& findings);
void check_overlap(device::Overlap allowed, const Access& one, const Access& other, Findings& findings);

inline void check_placement(const Access& access, Findings& findings) {
  if ((access.base & access.slot->misalignment) != 0 || access.span().end > access.memory().bytes.end) [[unlikely]] {
    report_placement(access, findings);
  }
}

inline void check_overlaps(device::Overlap allowed, std::span<const Access> accesses, Findings& findings) {
  for (std::size_t later = 1; later < accesses.size(); ++later) {
    const Access& other = accesses[later];
    for (const Access& one : accesses.first(later)) {
      if (!one.span().meets(other.span()) || (!one.slot->writes() && !other.slot->writes())) continue;
      const bool in_place = allowed != device::Overlap::kNone && one.base == other.base &&
                            one.slot->footprint.same_as(other.slot->footprint) && !other.slot->is_scratch();
      if (!in_place) check_overlap(allowed, one, other, findings);
    }
  }
}

}  // namespace tilehost::check
