// Matrix products: C[m,n] = start[m,n] + A[m,k] B[k,n], over rank-2 views of any layout.
//
//   A and B                          C     Each element of C is, from its start and in order of k:
//   i8, u8, i4x2 (any mix)           i32   the sum, wrapping
//   f32, f16 (any mix)               f32   one fused multiply-add per product
//   bf16 and the 8- and 4-bit floats f32   the same, but each pair of products is taken odd one first (an odd k is
//                                          padded with zeros) and subnormal inputs and sums are flushed to zero
//
// Every NaN result is the positive quiet NaN. The bits are the same on every SIMD target and for every layout.
#pragma once

#include <cstdint>
#include <span>

#include "tilehost/engine/lookahead.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Shortens f32 inputs to nearest before they are multiplied: tf32 keeps 10 fraction bits, hf32 keeps 11.
struct InputRounding {
  std::uint8_t fraction_bits = 23;
  bool ties_away = false;  // Otherwise to even.
};

struct MatmulOptions {
  // Null for zero. It may be C itself, or a bias: one row, seen with a stride of 0. It has C's type.
  const View* start = nullptr;
  // For 8- and 4-bit floats: e8m0 factors shaped [m, blocks] and [blocks, n], one for every kScaleBlock values along
  // k. Each value is scaled in f32 before it is multiplied.
  const View* a_scales = nullptr;
  const View* b_scales = nullptr;
  InputRounding rounding = {};
  // Turning this off runs the code for processors that lack VNNI and AVX512-BF16. It changes no result.
  bool dot_instructions = true;
  // What the caller will read next. A product leaves the path to memory idle, so it fetches this at no cost.
  std::span<Lookahead> upcoming = {};
};

inline constexpr int kScaleBlock = 32;

bool can_matmul(DType c, DType a, DType b);

// The types must pass `can_matmul`, and C must not overlap A or B. A 4-bit type holds its pairs along k, so that axis
// counts bytes. Fractals and plain matrices, by rows or by columns, are quick.
void matmul(const View& c, const View& a, const View& b, const MatmulOptions& options = {});

}  // namespace tilehost::engine
