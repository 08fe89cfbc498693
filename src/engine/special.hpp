// The less usual functions of one variable, on arrays of f32.
#pragma once

#include <cstdint>

namespace tilehost::engine {

// Each is within 0.52 ULP, with C's special cases, except kSigmoid: kNegate, kExp, adding 1 and kReciprocal.
enum class SpecialOp : std::uint8_t {
  kExp2,
  kExpm1,
  kLog2,
  kLog10,
  kLog1p,
  kSigmoid,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
};
inline constexpr int kSpecialOpCount = static_cast<int>(SpecialOp::kErf) + 1;

// `count` is a multiple of 32, and `out` may be `in`. Every NaN result is the positive quiet one.
using Evaluator = void (*)(float* out, const float* in, std::int64_t count);
// A caller with short arrays keeps the function, which saves choosing a target.
Evaluator evaluator_of(SpecialOp op);

}  // namespace tilehost::engine
