// The CCE language of Ascend chips, which PTO kernels are written in.
#pragma once

#include "tilehost/driver/dialect.hpp"

namespace tilehost::driver {

const Dialect& ascend_dialect();

// Launches, kernel attributes, casts to the unified buffer and device assembly.
std::vector<KernelDefinition> rewrite_ascend(const Tokens& tokens, Edits& edits);

}  // namespace tilehost::driver
