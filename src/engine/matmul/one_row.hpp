// A product with one row of A, as in decoding a token. It uses each element of B once, so B is not packed.
#pragma once

#include "tilehost/engine/matmul.hpp"

namespace tilehost::engine::gemm {

// Gives the bits of the packed product. False, with nothing done, unless A is one row and B a plain matrix of f16,
// bf16 or f32, with rows of whole strips.
bool multiply_one_row(const View& c, const View& a, const View& b, const MatmulOptions& options);

}  // namespace tilehost::engine::gemm
