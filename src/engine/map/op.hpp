// Names for the element-wise operations, comparisons and reductions. Kernels include this, so it stays small.
#pragma once

#include <cstdint>

namespace tilehost::engine {

// Error bounds are for f32; results in f16 and bf16 are within 1 ULP. With no bound, a result is correctly rounded.
enum class MapOp : std::uint8_t {
  kCopy,  // Bit for bit. Unlike engine::copy, it keeps the order of rows, and is quick under a lane mask.
  kAbs,   // On floats, this and kNegate change only the sign bit.
  kNegate,
  kNot,   // Logic takes floats as bits.
  kRelu,  // kMax with 0.
  kReciprocal,
  kSqrt,
  kRsqrt,  // kSqrt, then kReciprocal.
  kExp,    // 1 ULP.
  kLog,    // 1 ULP.
  kTanh,   // 1.5 ULP.

  kAdd,
  kSubtract,
  kMultiply,
  kDivide,  // Integers round toward zero. An integer quotient or remainder by 0 is 0.
  kMin,     // A NaN wins, and -0 is less than +0.
  kMax,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,  // The count is unsigned; the type's width or more shifts everything out.
  kShiftRight,
  kShiftLeftModulo,  // The count is taken modulo the width, which is 32 or 64.
  kShiftRightModulo,
  kShiftLeftKeepingSign,  // kShiftLeft of i16 or i32, but the sign bit stays.
  kRemainder,             // Has the sign of a, as fmod does.
  kModulo,                // Has the sign of b.
  kPow,                   // 0.51 ULP, with C's special cases. An integer's negative power rounds toward zero.
  kLeakyRelu,             // a > 0 ? a : a * b.
  kAddRelu,
  kSubtractRelu,
  kExpOfSum,         // kAdd, then kExp.
  kExpOfDifference,  // kSubtract, then kExp.

  kFusedMultiplyAdd,  // a * b + c, with the product not rounded.
  kMultiplyAdd,       // (a * b) + c, rounding twice.
  kMultiplyAddRelu,
  kAddAdd,            // (a + b) + c, rounding twice.
  kSubtractAdd,       // (a - b) + c, rounding twice.
  kAddMultiply,       // (a + b) * c, rounding twice.
  kMultiplyMultiply,  // (a * b) * c, rounding twice.
};
inline constexpr int kMapOpCount = static_cast<int>(MapOp::kMultiplyMultiply) + 1;

constexpr int input_count(MapOp op) { return op < MapOp::kAdd ? 1 : op < MapOp::kFusedMultiplyAdd ? 2 : 3; }

// Only kNotEqual holds for a NaN.
enum class Comparison : std::uint8_t { kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual };

enum class Reduction : std::uint8_t { kSum, kProduct, kMin, kMax };

}  // namespace tilehost::engine
