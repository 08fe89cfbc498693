// The one constant that glue code and tests take from the graph compiler's header.
// Glue code is built as C++11.
#pragma once

#include <stdint.h>

namespace gcapi {

constexpr unsigned MAX_TENSOR_DIM = 5;

}  // namespace gcapi
