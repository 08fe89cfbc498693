// The fix pipe: every transfer out of the accumulator, with its ReLU, quantization and atomic add.
#pragma once

#include "tilehost/device/core.hpp"
#include "tilehost/dialects/ascend/fixpipe_modes.hpp"
#include "tilehost/engine/map/op.hpp"

namespace tilehost::ascend {

// The finer settings, which most transfers leave alone.
struct FixpipeDetails {
  engine::MapOp atomic_op = engine::MapOp::kAdd;  // For `atomic_add`.
  std::int64_t first_parameter = 0;               // For Quantize::kVector.
  bool saturates = false;                         // A plain conversion stops at the largest finite value.
};

// Issues `destination = convert(accumulator)` on the fix pipe. The views share their extents, the last axis is the
// column, and the accumulator's is in L0C. `destination` may lie in global memory, in L1 or (with `owner`) in a
// peer's unified buffer; its `use` is ignored. `name` is the vendor's instruction, a string literal.
void issue_fixpipe(device::Core& core, const char* name, const device::Operand& destination,
                   const engine::View& accumulator, FixpipeOptions options, FixpipeDetails details = {});

}  // namespace tilehost::ascend
