// For dialects whose vector operations are lane loops that inline into the kernel.
#pragma once

#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

// They vectorize those loops for this CPU, and change no result.
inline Words lane_loop_flags() {
  return {"-std=gnu++20",      "-fvect-cost-model=dynamic",
#ifdef __x86_64__
          "-march=native",     "-mprefer-vector-width=512",
#else
          "-mcpu=native",
#endif
          "-ffp-contract=off", "-fno-math-errno",           "-fno-trapping-math", "-fno-strict-aliasing"};
}

}  // namespace tilehost::driver
