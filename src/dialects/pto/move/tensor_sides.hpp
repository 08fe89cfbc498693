// What the transfers of tiles and of conv tiles share. For the library's own sources.
#pragma once

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {

[[noreturn]] void report_negative_shape(const char* name, const GlobalRef& tensor);

// The tensor's side of a transfer, with no axes yet.
inline Operand start_of(const char* name, const GlobalRef& tensor, Use use) {
  const std::int64_t* const shape = tensor.shape;
  if ((shape[0] | shape[1] | shape[2] | shape[3] | shape[4]) < 0) report_negative_shape(name, tensor);
  Operand operand;
  operand.space = Space::kGlobal;
  operand.use = use;
  operand.view.base = static_cast<std::byte*>(tensor.data);
  operand.view.type = tensor.type;
  return operand;
}

inline void store_sides(Core& core, const char* name, ascend::Sides& sides, AtomicType atomic) {
  const ascend::Mover mover(core, name, Pipe::kMte3);
  if (atomic == AtomicType::AtomicNone) return mover.copy(sides);
  sides[0].use = Use::kAtomic;
  sides[1].view.type = sides[0].view.type;
  mover.combine(engine::MapOp::kAdd, sides);
}

}  // namespace tilehost::pto
