// The special functions: the engine's where it has one, and otherwise the C library's in double precision.
#include <array>
#include <cmath>
#include <optional>

#include "tilehost/dialects/tpc/language/vector.hpp"
#include "tilehost/dialects/tpc/runtime/services.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::tpc {
namespace {

using engine::MapOp;
using engine::View;
using numeric::DType;

struct Recipe {
  MapOp op = {};
  double (*scalar)(double) = nullptr;
};

constexpr Recipe recipe_of(Special function) {
  switch (function) {
    case Special::kExp:
      return {MapOp::kExp};
    case Special::kLog:
      return {MapOp::kLog};
    case Special::kSqrt:
      return {MapOp::kSqrt};
    case Special::kRsqrt:
      return {MapOp::kRsqrt};
    case Special::kReciprocal:
      return {MapOp::kReciprocal};
    case Special::kTanh:
      return {MapOp::kTanh};
    case Special::kDiv:
      return {MapOp::kDivide};
    case Special::kPow:
      return {MapOp::kPow};
    case Special::kMod:
      return {MapOp::kRemainder};
    case Special::kExp2:
      return {.scalar = exp2};
    case Special::kExpm1:
      return {.scalar = expm1};
    case Special::kLog2:
      return {.scalar = log2};
    case Special::kLog10:
      return {.scalar = log10};
    case Special::kLog1p:
      return {.scalar = log1p};
    case Special::kSin:
      return {.scalar = sin};
    case Special::kCos:
      return {.scalar = cos};
    case Special::kTan:
      return {.scalar = tan};
    case Special::kAsin:
      return {.scalar = asin};
    case Special::kAcos:
      return {.scalar = acos};
    case Special::kAtan:
      return {.scalar = atan};
    case Special::kSinh:
      return {.scalar = sinh};
    case Special::kCosh:
      return {.scalar = cosh};
    case Special::kAsinh:
      return {.scalar = asinh};
    case Special::kAcosh:
      return {.scalar = acosh};
    case Special::kAtanh:
      return {.scalar = atanh};
    case Special::kErf:
      return {.scalar = erf};
    case Special::kSigmoid:
      break;
  }
  return {};
}

// The engine's shortest path is for matrices.
[[gnu::always_inline]] inline View row_of(const void* first, DType type, int count) {
  View view(first, type, {});
  view.append({1, count * view.element_size()});
  view.append({count, view.element_size()});
  return view;
}

void sigmoid(const View& values) {
  const float one = 1;
  engine::map(MapOp::kNegate, values, values);
  engine::map(MapOp::kExp, values, values);
  engine::map(MapOp::kAdd, values, values, View::broadcast(&one, DType::kF32, values));
  engine::map(MapOp::kReciprocal, values, values);
}

}  // namespace

void special_function(Special function, DType type, void* result, const void* a, const void* b) {
  const int count = kVectorBytes / numeric::size_of(type);
  const View out = row_of(result, type, count);
  const View in = row_of(a, type, count);
  const Recipe recipe = recipe_of(function);
  if (b != nullptr) return engine::map(recipe.op, out, in, row_of(b, type, count));
  if (function != Special::kSigmoid && recipe.scalar == nullptr) return engine::map(recipe.op, out, in);

  std::array<float, kVectorBytes / 2> floats;
  const View wide = row_of(floats.data(), DType::kF32, count);
  engine::convert(wide, in);
  if (function == Special::kSigmoid) {
    sigmoid(wide);
  } else {
    for (int lane = 0; lane < count; ++lane) floats[lane] = static_cast<float>(recipe.scalar(floats[lane]));
  }
  engine::convert(out, wide);
}

}  // namespace tilehost::tpc
