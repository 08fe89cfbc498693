// The one constant that glue code and tests take from the graph compiler's header.
#pragma once

#include <stdint.h>

namespace gcapi {

inline constexpr unsigned MAX_TENSOR_DIM = 5;

}  // namespace gcapi
