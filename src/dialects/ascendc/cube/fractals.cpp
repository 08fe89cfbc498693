#include "tilehost/dialects/ascendc/cube/fractals.hpp"

#include <fmt/core.h>

namespace tilehost::ascendc {

void require_matrix_input(const char* call, LocalRef to) {
  if (is_matrix_input(to)) return;
  if (to.space() == Space::kGlobal) fail_unplaced(call, to);
  device::fail_constraint(fmt::format("{} needs its destination at A2 or B2, not {}", call, name_of(to.position())));
}

void check_alignment(const char* call, const char* role, LocalRef tensor, std::uint32_t bytes) {
  if ((tensor.address() & (bytes - 1)) == 0 || !checking()) return;
  device::report({.kind = device::FindingKind::kMisaligned,
                  .text = fmt::format("{} needs {} at a multiple of {} bytes, but it is at {}", call, role, bytes,
                                      tensor.address())});
}

}  // namespace tilehost::ascendc
