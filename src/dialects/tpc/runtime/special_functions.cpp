// Special functions of whole vectors, through the engine.
#include "tilehost/dialects/tpc/language/vector.hpp"
#include "tilehost/dialects/tpc/runtime/core_state.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::tpc {

using numeric::DType;

void special_function(engine::MapOp op, DType type, void* result, const void* a, const void* b, bool looks_up) {
  if (looks_up) running_state().use_lookup_cache();
  engine::map_arrays(op, type, result, a, b, type == DType::kF32 ? kVectorBytes / 4 : kVectorBytes / 2);
}

void special_function(engine::SpecialOp op, float* lanes, int count, bool looks_up) {
  CoreState& state = running_state();
  if (looks_up) state.use_lookup_cache();
  engine::Evaluator& evaluate = state.evaluators[static_cast<int>(op)];
  if (evaluate == nullptr) evaluate = engine::evaluator_of(op);
  evaluate(lanes, lanes, count);
}

}  // namespace tilehost::tpc
