// A program from the cache, compiled first if it is not there.
#pragma once

#include "tilehost/driver/cache.hpp"
#include "tilehost/driver/process.hpp"
#include "tilehost/driver/toolchain.hpp"

namespace tilehost::driver {

// `arguments` are a command line for tilehost-c++, with no -o. Warnings and progress go to standard error. The result
// is open, so it can be run even if another process evicts or replaces it meanwhile.
Descriptor cached_build(const Toolchain& toolchain, const Cache& cache, const Words& arguments);

}  // namespace tilehost::driver
