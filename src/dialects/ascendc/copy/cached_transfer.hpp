// Copies to and from global memory through the core's instruction cache. For the library's own sources.
#pragma once

#include "tilehost/dialects/ascend/atomic_mode.hpp"
#include "tilehost/dialects/ascendc/copy/dma.hpp"

namespace tilehost::ascendc {

inline const void* anchor_of(const GlobalRef& tensor) { return tensor.data; }

template <typename Visit>
void for_each_word(const GlobalRef& tensor, const Visit& visit) {
  visit(device::bytes_in_word(tensor.type, tensor.auto_sync));
}

// An atomic store depends on a register, which the instruction cache sees change only among the arguments.
template <auto Call, typename... Arguments>
void call_in_mode(DType /*type*/, engine::MapOp /*op*/, Arguments... arguments) {
  Call(arguments...);
}

// Has the effect of `Call(arguments...)`, which stores.
template <auto Call, typename... Arguments>
[[gnu::always_inline]] inline void issue_store(Arguments... arguments) {
  Core& core = Core::current();
  const ascend::DmaAtomic& mode = core.registers<ascend::DmaAtomic>();
  if (!mode.type) return core.issue_cached<Call>(arguments...);
  core.issue_cached<call_in_mode<Call, Arguments...>>(*mode.type, mode.op, arguments...);
}

}  // namespace tilehost::ascendc
