// For dialects whose vector operations are lane loops that inline into the kernel.
#pragma once

#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

// They vectorize those loops for this CPU, and change no result. Copies move whole registers too, since a wide load of
// narrower stores waits until they have reached the cache. A loop of a few registers is peeled, so that they stay
// there.
inline Words lane_loop_flags() {
  return {"-std=gnu++20",      "-fvect-cost-model=dynamic", "-fpeel-loops",
#ifdef __x86_64__
          "-march=native",     "-mprefer-vector-width=512", "-mmove-max=512",     "-mstore-max=512",
#else
          "-mcpu=native",
#endif
          "-ffp-contract=off", "-fno-math-errno",           "-fno-trapping-math", "-fno-strict-aliasing"};
}

}  // namespace tilehost::driver
