// Gaudi TPC-C. A file is one kernel and has no host code.
#pragma once

#include "tilehost/driver/dialect.hpp"

namespace tilehost::driver {

const Dialect& tpc_dialect();

// Turns what follows the prelude from TPC-C into C++ of the same meaning.
std::vector<KernelDefinition> rewrite_tpc(const Tokens& tokens, Edits& edits);

}  // namespace tilehost::driver
