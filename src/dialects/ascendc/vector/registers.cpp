#include "tilehost/dialects/ascendc/vector/registers.hpp"

#include "tilehost/dialects/ascend/repeats.hpp"
#include "tilehost/dialects/ascendc/vector/state.hpp"
#include "tilehost/engine/compare.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map/rows.hpp"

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

const VectorState& results(bool auto_sync) {
  Core& core = Core::current();
  if (auto_sync) core.order(Pipe::kVector, Pipe::kScalar);
  return core.registers<VectorState>();
}

void saturate(const engine::View& values) {
  if (values.type != DType::kF16 && values.type != DType::kBF16) return;
  const std::uint16_t largest = values.type == DType::kF16 ? 0x7bff : 0x7f7f;
  const std::uint16_t lowest = largest | 0x8000;
  const std::uint16_t zero = 0;
  engine::ViewBuffer buffer;
  const engine::View shape(nullptr, DType::kU8, {{values.axes[0].extent, 0}, {(values.axes[1].extent + 7) / 8, 0}});
  const engine::View is_number = buffer.shaped_like(shape, DType::kU8);
  engine::View every_lane = values;
  every_lane.masked = false;
  engine::compare(engine::Comparison::kEqual, is_number, every_lane, every_lane);
  engine::select(values, is_number, values, scalar_view(&zero, values.type, values));
  engine::map(engine::MapOp::kMin, values, values, scalar_view(&largest, values.type, values));
  engine::map(engine::MapOp::kMax, values, values, scalar_view(&lowest, values.type, values));
}

}  // namespace tilehost::ascendc
