// Special functions of whole vectors, through the engine.
#include <array>

#include "tilehost/dialects/tpc/language/vector.hpp"
#include "tilehost/dialects/tpc/runtime/core_state.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::tpc {
namespace {

using engine::View;
using numeric::DType;

// The engine's shortest path is for matrices.
[[gnu::always_inline]] inline View row_of(const void* first, DType type, int count) {
  return engine::matrix_at(first, type, 1, count, count);
}

[[gnu::noinline]] void evaluate_as_floats(engine::Evaluator evaluate, DType type, void* result, const void* a) {
  std::array<float, kVectorBytes / 2> floats;
  const View wide = row_of(floats.data(), DType::kF32, floats.size());
  engine::convert(wide, row_of(a, type, floats.size()));
  evaluate(floats.data(), floats.data(), floats.size());
  engine::convert(row_of(result, type, floats.size()), wide);
}

}  // namespace

void special_function(engine::MapOp op, DType type, void* result, const void* a, const void* b, bool looks_up) {
  if (looks_up) running_state().use_lookup_cache();
  engine::map_arrays(op, type, result, a, b, type == DType::kF32 ? kVectorBytes / 4 : kVectorBytes / 2);
}

void special_function(engine::SpecialOp op, DType type, void* result, const void* a, const void* /*b*/, bool looks_up) {
  CoreState& state = running_state();
  if (looks_up) state.use_lookup_cache();
  engine::Evaluator& evaluate = state.evaluators[static_cast<int>(op)];
  if (evaluate == nullptr) evaluate = engine::evaluator_of(op);
  if (type != DType::kF32) return evaluate_as_floats(evaluate, type, result, a);
  evaluate(static_cast<float*>(result), static_cast<const float*>(a), kVectorBytes / sizeof(float));
}

}  // namespace tilehost::tpc
