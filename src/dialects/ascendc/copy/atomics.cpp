#include "tilehost/dialects/ascendc/copy/atomics.hpp"

#include "tilehost/dialects/ascend/atomic_mode.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {
namespace {

struct ScalarAtomic {
  std::uint16_t type;
};

}  // namespace

void enable_atomic_stores(DType type, Combine how) {
  using engine::MapOp;
  ascend::DmaAtomic& mode = Core::current().registers<ascend::DmaAtomic>();
  mode.type = type;
  if (how == Combine::kAsBefore) return;
  mode.op = how == Combine::kAdd ? MapOp::kAdd : how == Combine::kMax ? MapOp::kMax : MapOp::kMin;
}

void set_scalar_atomic_type(std::uint16_t type) { Core::current().registers<ScalarAtomic>().type = type; }

}  // namespace tilehost::ascendc

void AscendC::GetStoreAtomicConfig(uint16_t& type, uint16_t& op) {
  type = detail::Core::current().registers<detail::ScalarAtomic>().type;
  op = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}
