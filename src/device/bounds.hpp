// The message for an access outside an on-chip buffer.
#pragma once

#include <cstddef>
#include <string_view>

#include "tilehost/device/units.hpp"

namespace tilehost::device {

class Core;

// `access` is the subject and verb, such as "TADD writes".
[[noreturn]] void fail_on_chip_access(std::string_view access, const Core& owner, Space space, const std::byte* first,
                                      const std::byte* end);

}  // namespace tilehost::device
