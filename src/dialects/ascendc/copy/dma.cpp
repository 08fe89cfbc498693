#include "tilehost/dialects/ascendc/copy/dma.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascend/atomic_mode.hpp"

namespace tilehost::ascendc {

void Dma::move(const ascend::Sides& sides) const {
  const Operand& on_chip = sides[loads_ ? 0 : 1];
  const Operand& in_global = sides[loads_ ? 1 : 0];
  if (checking()) {
    const std::int64_t offset = on_chip.view.base - core_.address(on_chip.space, local_.address());
    check_extent(call_, local_.from(offset), on_chip);
  }
  if (!loads_ && core_.registers<ascend::DmaAtomic>().type) return store_atomically(in_global, on_chip);
  core_.issue_copy(traits(Dataflow::kMove), sides);
}

void Dma::store_atomically(const Operand& to, const Operand& from) const {
  const ascend::DmaAtomic mode = core_.registers<ascend::DmaAtomic>();
  const DType type = mode.type.value_or(local_.type());
  if (type != local_.type()) {
    warn(fmt::format("{} stores {} elements, but atomic stores are on for {}", call_, numeric::name_of(local_.type()),
                     numeric::name_of(type)),
         "call SetAtomicNone after the last atomic store, or set the mode for this type");
  }
  Operand sides[] = {ascend::retyped(to, type), ascend::retyped(from, type)};
  sides[0].use = Use::kAtomic;
  mover().combine(mode.op, sides);
}

void Dma::fail_path() const {
  if (local_.space() == Space::kGlobal) fail_unplaced(call_, local_);
  device::fail_constraint(fmt::format("{} has no path {} global memory {} {}", call_, loads_ ? "from" : "to",
                                      loads_ ? "to" : "from", name_of(local_.position())));
}

void Dma::report_limit(const char* parameter, std::int64_t value, std::int64_t most) const {
  device::report_constraint(fmt::format("{} is given a {} of {}; the limit is {}", call_, parameter, value, most));
}

}  // namespace tilehost::ascendc
