// Special functions.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/convert.hpp"

namespace tilehost::tpc {

constexpr bool takes_two(engine::MapOp op) { return input_count(op) == 2; }
constexpr bool takes_two(engine::SpecialOp /*op*/) { return false; }

// On the device all but the Cephes forms are table lookups, which costs local memory.
template <auto kFunction, typename T, bool kLookup = true>
struct SpecialFunction {
  using V = Vector<T>;
  static constexpr bool kBinary = takes_two(kFunction);

  V operator()(const V& a) const requires(!kBinary) {
    if constexpr (std::is_same_v<decltype(kFunction), engine::MapOp>) {
      return call(moved(a), nullptr);
    } else {
      using Floats = Like<V, float>;
      // Any order of the lanes would do, and this is the quickest.
      constexpr LaneOrder kOrder = kIsWorthWidening<V> ? LaneOrder::kLinear : LaneOrder::kInterleaved;
      Floats floats = convert_to_nearest<Floats, kOrder>(a);
      special_function(kFunction, reinterpret_cast<float*>(&floats), Shape<V>::kLanes, kLookup);
      return convert_to_nearest<V, kOrder>(floats);
    }
  }
  V operator()(const V& a, const V& b) const requires kBinary {
    const V second = moved(b);
    return call(moved(a), &second);
  }

 private:
  static V call(const V& a, const V* b) {
    V result __attribute__((uninitialized));
    special_function(kFunction, numeric::dtype_of<T>, &result, &a, b, kLookup);
    return moved(result);
  }
};

namespace names {

#define TILEHOST_FUNCTION_OF(T, name, kFunction)                                                \
  TILEHOST_OBJECT(name##_##T, SpecialFunction<engine::kFunction, element::T>)                   \
  TILEHOST_OBJECT(name##_fast_##T, SpecialFunction<engine::kFunction, element::T>)              \
  TILEHOST_OBJECT(v_##name##_##T, SpecialFunction<engine::kFunction, element::T>)               \
  TILEHOST_OBJECT(v_##name##_fast_##T, SpecialFunction<engine::kFunction, element::T>)          \
  TILEHOST_OBJECT(v_##name##_cephes_##T, SpecialFunction<engine::kFunction, element::T, false>) \
  TILEHOST_OBJECT(v_##name##_cephes_fast_##T, SpecialFunction<engine::kFunction, element::T, false>)
#define TILEHOST_FUNCTION(...) \
  TILEHOST_FUNCTION_OF(f32, __VA_ARGS__) TILEHOST_FUNCTION_OF(bf16, __VA_ARGS__) TILEHOST_FUNCTION_OF(f16, __VA_ARGS__)
TILEHOST_FUNCTION(exp, MapOp::kExp)
TILEHOST_FUNCTION(exp2, SpecialOp::kExp2)
TILEHOST_FUNCTION(pow2, SpecialOp::kExp2)
TILEHOST_FUNCTION(expm1, SpecialOp::kExpm1)
TILEHOST_FUNCTION(log, MapOp::kLog)
TILEHOST_FUNCTION(log2, SpecialOp::kLog2)
TILEHOST_FUNCTION(log10, SpecialOp::kLog10)
TILEHOST_FUNCTION(log1p, SpecialOp::kLog1p)
TILEHOST_FUNCTION(sqrt, MapOp::kSqrt)
TILEHOST_FUNCTION(rsqrt, MapOp::kRsqrt)
TILEHOST_FUNCTION(reciprocal, MapOp::kReciprocal)
TILEHOST_FUNCTION(sigmoid, SpecialOp::kSigmoid)
TILEHOST_FUNCTION(tanh, MapOp::kTanh)
TILEHOST_FUNCTION(sin, SpecialOp::kSin)
TILEHOST_FUNCTION(cos, SpecialOp::kCos)
TILEHOST_FUNCTION(tan, SpecialOp::kTan)
TILEHOST_FUNCTION(asin, SpecialOp::kAsin)
TILEHOST_FUNCTION(acos, SpecialOp::kAcos)
TILEHOST_FUNCTION(atan, SpecialOp::kAtan)
TILEHOST_FUNCTION(sinh, SpecialOp::kSinh)
TILEHOST_FUNCTION(cosh, SpecialOp::kCosh)
TILEHOST_FUNCTION(asinh, SpecialOp::kAsinh)
TILEHOST_FUNCTION(acosh, SpecialOp::kAcosh)
TILEHOST_FUNCTION(atanh, SpecialOp::kAtanh)
TILEHOST_FUNCTION(erf, SpecialOp::kErf)
TILEHOST_FUNCTION(div, MapOp::kDivide)
TILEHOST_FUNCTION(pow, MapOp::kPow)
TILEHOST_FUNCTION(mod, MapOp::kRemainder)

}  // namespace names
}  // namespace tilehost::tpc
