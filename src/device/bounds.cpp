#include "tilehost/device/bounds.hpp"

#include <fmt/core.h>

#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"

namespace tilehost::device {

void fail_on_chip_access(std::string_view access, const Core& owner, Space space, const std::byte* first,
                         const std::byte* end) {
  const Buffer& buffer = owner.chip().buffer(space);
  Finding finding = {.kind = FindingKind::kOutOfBounds};
  if (buffer.bytes == 0) {
    finding.text = fmt::format("{} a buffer that {} does not have", access, owner.chip().name);
  } else if (!owner.has(space)) {
    finding.text = fmt::format("{} {}, which a {} does not have", access, buffer.name, name_of(owner.kind()));
    finding.fix = fmt::format("run this code on the {} only", name_of(buffer.owner));
  } else {
    const std::byte* base = owner.address(space, 0);
    finding.text = fmt::format("{} bytes [{}, {}) of {}, which has {} bytes on {}", access, first - base, end - base,
                               buffer.name, buffer.bytes, owner.chip().name);
  }
  fail(std::move(finding));
}

}  // namespace tilehost::device
