// The high-level API, which is not implemented. Using one of its names is a compile error that says so.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

#define TILEHOST_NOT_IMPLEMENTED(name) #name " is part of Ascend C's high-level API, which is not implemented"

// Any other function of the same name is a better match than an ellipsis, so a kernel may define its own.
#define TILEHOST_HIGH_LEVEL_CALL(name)                                                    \
  template <auto... kOptions>                                                             \
  void name(...) {                                                                        \
    static_assert(detail::kNever<decltype(kOptions)...>, TILEHOST_NOT_IMPLEMENTED(name)); \
  }                                                                                       \
  template <typename T, auto...>                                                          \
  void name(...) {                                                                        \
    static_assert(detail::kNever<T>, TILEHOST_NOT_IMPLEMENTED(name));                     \
  }                                                                                       \
  template <typename T, typename U, auto...>                                              \
  void name(...) {                                                                        \
    static_assert(detail::kNever<T>, TILEHOST_NOT_IMPLEMENTED(name));                     \
  }

#define TILEHOST_HIGH_LEVEL_TYPE(name) struct [[gnu::unavailable(TILEHOST_NOT_IMPLEMENTED(name))]] name;

namespace AscendC {

TILEHOST_HIGH_LEVEL_CALL(Acos)
TILEHOST_HIGH_LEVEL_CALL(Acosh)
TILEHOST_HIGH_LEVEL_CALL(Arange)
TILEHOST_HIGH_LEVEL_CALL(ArithProgression)
TILEHOST_HIGH_LEVEL_CALL(Asin)
TILEHOST_HIGH_LEVEL_CALL(Asinh)
TILEHOST_HIGH_LEVEL_CALL(Atan)
TILEHOST_HIGH_LEVEL_CALL(Atanh)
TILEHOST_HIGH_LEVEL_CALL(BatchNorm)
TILEHOST_HIGH_LEVEL_CALL(BroadCast)
TILEHOST_HIGH_LEVEL_CALL(Broadcast)
TILEHOST_HIGH_LEVEL_CALL(Ceil)
TILEHOST_HIGH_LEVEL_CALL(ClampMax)
TILEHOST_HIGH_LEVEL_CALL(ClampMin)
TILEHOST_HIGH_LEVEL_CALL(Concat)
TILEHOST_HIGH_LEVEL_CALL(ConfusionTranspose)
TILEHOST_HIGH_LEVEL_CALL(Cos)
TILEHOST_HIGH_LEVEL_CALL(Cosh)
TILEHOST_HIGH_LEVEL_CALL(CumSum)
TILEHOST_HIGH_LEVEL_CALL(DeepNorm)
TILEHOST_HIGH_LEVEL_CALL(Digamma)
TILEHOST_HIGH_LEVEL_CALL(DropOut)
TILEHOST_HIGH_LEVEL_CALL(Erf)
TILEHOST_HIGH_LEVEL_CALL(Erfc)
TILEHOST_HIGH_LEVEL_CALL(Extract)
TILEHOST_HIGH_LEVEL_CALL(FasterGelu)
TILEHOST_HIGH_LEVEL_CALL(FasterGeluV2)
TILEHOST_HIGH_LEVEL_CALL(Floor)
TILEHOST_HIGH_LEVEL_CALL(Fmod)
TILEHOST_HIGH_LEVEL_CALL(Frac)
TILEHOST_HIGH_LEVEL_CALL(GeGLU)
TILEHOST_HIGH_LEVEL_CALL(Gelu)
TILEHOST_HIGH_LEVEL_CALL(GroupNorm)
TILEHOST_HIGH_LEVEL_CALL(LayerNorm)
TILEHOST_HIGH_LEVEL_CALL(LayerNormGrad)
TILEHOST_HIGH_LEVEL_CALL(LayerNormGradBeta)
TILEHOST_HIGH_LEVEL_CALL(Lgamma)
TILEHOST_HIGH_LEVEL_CALL(Log)
TILEHOST_HIGH_LEVEL_CALL(Log10)
TILEHOST_HIGH_LEVEL_CALL(Log2)
TILEHOST_HIGH_LEVEL_CALL(LogSoftMax)
TILEHOST_HIGH_LEVEL_CALL(Mean)
TILEHOST_HIGH_LEVEL_CALL(Normalize)
TILEHOST_HIGH_LEVEL_CALL(Pad)
TILEHOST_HIGH_LEVEL_CALL(Power)
TILEHOST_HIGH_LEVEL_CALL(ReGlu)
TILEHOST_HIGH_LEVEL_CALL(ReduceAll)
TILEHOST_HIGH_LEVEL_CALL(ReduceAny)
TILEHOST_HIGH_LEVEL_CALL(ReduceMean)
TILEHOST_HIGH_LEVEL_CALL(ReduceProd)
TILEHOST_HIGH_LEVEL_CALL(ReduceXorSum)
TILEHOST_HIGH_LEVEL_CALL(RmsNorm)
TILEHOST_HIGH_LEVEL_CALL(Round)
TILEHOST_HIGH_LEVEL_CALL(SelectWithBytesMask)
TILEHOST_HIGH_LEVEL_CALL(Sigmoid)
TILEHOST_HIGH_LEVEL_CALL(Sign)
TILEHOST_HIGH_LEVEL_CALL(Silu)
TILEHOST_HIGH_LEVEL_CALL(SimpleSoftMax)
TILEHOST_HIGH_LEVEL_CALL(Sin)
TILEHOST_HIGH_LEVEL_CALL(Sinh)
TILEHOST_HIGH_LEVEL_CALL(SoftMax)
TILEHOST_HIGH_LEVEL_CALL(SoftmaxFlash)
TILEHOST_HIGH_LEVEL_CALL(SoftmaxFlashV2)
TILEHOST_HIGH_LEVEL_CALL(SoftmaxFlashV3)
TILEHOST_HIGH_LEVEL_CALL(SoftmaxGrad)
TILEHOST_HIGH_LEVEL_CALL(SoftmaxGradFront)
TILEHOST_HIGH_LEVEL_CALL(Sort)
TILEHOST_HIGH_LEVEL_CALL(Sum)
TILEHOST_HIGH_LEVEL_CALL(SwiGLU)
TILEHOST_HIGH_LEVEL_CALL(Swish)
TILEHOST_HIGH_LEVEL_CALL(Tan)
TILEHOST_HIGH_LEVEL_CALL(Tanh)
TILEHOST_HIGH_LEVEL_CALL(TopK)
TILEHOST_HIGH_LEVEL_CALL(TransData)
TILEHOST_HIGH_LEVEL_CALL(Trunc)
TILEHOST_HIGH_LEVEL_CALL(UnPad)
TILEHOST_HIGH_LEVEL_CALL(WelfordFinalize)
TILEHOST_HIGH_LEVEL_CALL(WelfordUpdate)
TILEHOST_HIGH_LEVEL_CALL(Xor)

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
template <TPosition, CubeFormat, typename T, auto...>
struct MatmulType {
  static_assert(detail::kNever<T>, TILEHOST_NOT_IMPLEMENTED(Matmul));
};
template <typename A, typename B, typename C, typename Bias = C, const auto&...>
class Matmul {
  static_assert(detail::kNever<A>, TILEHOST_NOT_IMPLEMENTED(Matmul));
};
template <auto kServer = 0>
class Hccl {
  static_assert(detail::kNever<decltype(kServer)>, TILEHOST_NOT_IMPLEMENTED(Hccl));
};

namespace tiling {
TILEHOST_HIGH_LEVEL_TYPE(SoftMaxTiling)
TILEHOST_HIGH_LEVEL_TYPE(TCubeTiling)
}  // namespace tiling

}  // namespace AscendC

using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TCubeTiling;

#define REGIST_MATMUL_OBJ(...) \
  static_assert(false, "Matmul is part of Ascend C's high-level API, which is not implemented")

#undef TILEHOST_HIGH_LEVEL_CALL
#undef TILEHOST_HIGH_LEVEL_TYPE
#undef TILEHOST_NOT_IMPLEMENTED
