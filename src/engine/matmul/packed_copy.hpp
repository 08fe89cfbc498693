// B as a product packed it, for later products that multiply other rows by the same B.
#pragma once

#include <vector>

#include "tilehost/engine/matmul/kernels.hpp"

namespace tilehost::engine {

// Only a plain row-major B of moderate size is kept. Clear `filled` when B, its values or A's type change.
struct PackedCopy {
  bool filled = false;
  std::vector<gemm::Step> steps;
};

// As `matmul`, with the same bits.
void matmul(const View& c, const View& a, const View& b, const MatmulOptions& options, PackedCopy& packed_b);

}  // namespace tilehost::engine
