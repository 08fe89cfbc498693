// `dst = a + b` and the like, on whole tensors.
#pragma once

#include "tilehost/dialects/ascendc/vector/arithmetic.hpp"
#include "tilehost/dialects/ascendc/vector/compare.hpp"

namespace tilehost::ascendc {

// Nothing happens until a tensor is assigned it.
template <typename Call>
struct [[nodiscard]] Expression {
  using IsTensorExpression = void;
  Call evaluate_into;
};
template <typename Call>
Expression(Call) -> Expression<Call>;

}  // namespace tilehost::ascendc

namespace AscendC {

#define TILEHOST_TENSOR_OPERATOR(symbol, call)                             \
  template <typename T>                                                    \
  auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return detail::Expression{[a, b](const auto& dst) { call; }};          \
  }

TILEHOST_TENSOR_OPERATOR(+, Add(dst, a, b, dst.GetSize()))
TILEHOST_TENSOR_OPERATOR(-, Sub(dst, a, b, dst.GetSize()))
TILEHOST_TENSOR_OPERATOR(*, Mul(dst, a, b, dst.GetSize()))
TILEHOST_TENSOR_OPERATOR(/, Div(dst, a, b, dst.GetSize()))
TILEHOST_TENSOR_OPERATOR(&, And(dst, a, b, dst.GetLength() / 2))
TILEHOST_TENSOR_OPERATOR(|, Or(dst, a, b, dst.GetLength() / 2))
TILEHOST_TENSOR_OPERATOR(<, Compare(dst, a, b, CMPMODE::LT, a.GetSize()))
TILEHOST_TENSOR_OPERATOR(>, Compare(dst, a, b, CMPMODE::GT, a.GetSize()))
TILEHOST_TENSOR_OPERATOR(<=, Compare(dst, a, b, CMPMODE::LE, a.GetSize()))
TILEHOST_TENSOR_OPERATOR(>=, Compare(dst, a, b, CMPMODE::GE, a.GetSize()))
TILEHOST_TENSOR_OPERATOR(==, Compare(dst, a, b, CMPMODE::EQ, a.GetSize()))
TILEHOST_TENSOR_OPERATOR(!=, Compare(dst, a, b, CMPMODE::NE, a.GetSize()))
#undef TILEHOST_TENSOR_OPERATOR

}  // namespace AscendC
