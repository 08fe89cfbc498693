#include "tilehost/dialects/ascendc/vector/registers.hpp"

#include "tilehost/dialects/ascend/repeats.hpp"
#include "tilehost/dialects/ascendc/vector/state.hpp"
#include "tilehost/engine/compare.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/view_buffer.hpp"

namespace tilehost::ascendc {

void set_leading_mask(std::uint64_t lanes) {
  Core::current().registers<ascend::MaskRegister>().lanes = ascend::leading_lanes(lanes);
}

void set_saturation(bool of_floats, bool enabled) {
  auto& state = Core::current().registers<VectorState>();
  (of_floats ? state.saturates_floats : state.saturates_casts) = enabled;
}

bool saturation(bool of_floats) {
  const auto& state = Core::current().registers<VectorState>();
  return of_floats ? state.saturates_floats : state.saturates_casts;
}

VectorState& results(bool auto_sync) {
  Core& core = Core::current();
  if (auto_sync) core.order(Pipe::kVector, Pipe::kScalar);
  return core.registers<VectorState>();
}

void saturate(const engine::View& values) {
  if (values.type != DType::kF16 && values.type != DType::kBF16) return;
  const numeric::FloatFormat format = numeric::format_of(values.type);
  const std::uint32_t largest = format.largest;
  const std::uint32_t lowest = largest | format.sign();
  const std::uint16_t zero = 0;
  engine::ViewBuffer buffer;
  const engine::View is_number = buffer.bits_for(values);
  engine::View every_lane = values;
  every_lane.masked = false;
  engine::compare(engine::Comparison::kEqual, is_number, every_lane, every_lane);
  engine::select(values, is_number, values, scalar_view(&zero, values));
  engine::map(engine::MapOp::kMin, values, values, scalar_view(&largest, values));
  engine::map(engine::MapOp::kMax, values, values, scalar_view(&lowest, values));
}

}  // namespace tilehost::ascendc
