// For dialects whose vector operations are lane loops that inline into the kernel.
#pragma once

#include <cstdlib>

#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

// They vectorize those loops for this CPU, and change no result. Copies move whole registers too, since a wide load of
// narrower stores waits until they have reached the cache. A loop of a few registers is peeled, so that they stay
// there.
inline Words lane_loop_flags() {
  return {"-std=gnu++20",      "-fvect-cost-model=dynamic", "-fpeel-loops",
#ifdef __x86_64__
          "-march=native",     "-mprefer-vector-width=512", "-mmove-max=512",
#else
          "-mcpu=native",
#endif
          "-ffp-contract=off", "-fno-math-errno",           "-fno-trapping-math", "-fno-strict-aliasing"};
}

// Fills store whole registers, as copies do. From GCC 16, -mmove-max covers both and this flag draws a warning.
inline Words wide_fill_flags([[maybe_unused]] const std::string& compiler) {
#ifdef __x86_64__
  if (std::atoi(ask_tool({compiler, "-dumpversion"}).c_str()) < 16) return {"-mstore-max=512"};
#endif
  return {};
}

}  // namespace tilehost::driver
