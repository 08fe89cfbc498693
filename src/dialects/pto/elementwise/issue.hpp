// Issuing on the vector pipe. For the library's own sources; kernels never include this.
#pragma once

#include <span>

#include "tilehost/dialects/ascend/repeats.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/elementwise/rules.hpp"
#include "tilehost/engine/layouts.hpp"

namespace tilehost::pto {

using ascend::kBlockBytes;
using ascend::kRepeatBytes;

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const VectorCall& call, const Visit& visit) {
  device::for_each_word(call.name, visit);
  visit(device::bytes_in_word(call.op, call.sync, call.in_place));
}

// An operand that is read over another tile's valid shape.
inline Operand source_over(const Core& core, TileRef tile, TileRef shape) {
  return operand_of(core, tile, Use::kRead, shape.rows(), shape.cols());
}

// The first bytes of a tmp tile, whatever its shape. With none, issue_vector leaves the operand out.
inline Operand scratch_bytes(const Core& core, TileRef tmp, std::int64_t bytes) {
  // Member by member, since an aggregate is cleared first.
  Operand operand;
  operand.space = Space::kUnified;
  operand.use = Use::kScratch;
  operand.view.base = bytes == 0 ? nullptr : base_of(core, tmp);
  operand.view.rank = 1;
  operand.view.axes[0] = {bytes, 1};
  return operand;
}

inline void pass_through_scalar_pipe(Core& core) {
  core.order(Pipe::kVector, Pipe::kScalar);
  core.order(Pipe::kScalar, Pipe::kVector);
}

// The body must be pure. Nothing is issued if the first operand is empty.
template <typename Body>
[[gnu::always_inline]] inline void issue_vector(Core& core, const VectorCall& call, Dataflow dataflow, Overlap overlap,
                                                std::span<const Operand> operands, const Body& body) {
  const engine::View& out = operands[0].view;
  if (out.axes[0].extent == 0 || out.axes[1].extent == 0) return;
  if (operands.back().view.base == nullptr) operands = operands.first(operands.size() - 1);
  const InnerSync sync = call.sync == InnerSync::kNone || is_a5(core) ? InnerSync::kNone : call.sync;
  if (sync == InnerSync::kBarrierInside) core.barrier(Pipe::kVector);
  if (sync == InnerSync::kScalarPipe) pass_through_scalar_pipe(core);
  core.issue({call.name, Pipe::kVector, dataflow, overlap, {}, device::Purity::kPure}, operands, body);
  if (sync == InnerSync::kBarrierAfter) core.barrier(Pipe::kVector);
  if (sync == InnerSync::kScalarPipe) pass_through_scalar_pipe(core);
}

template <typename Body>
[[gnu::always_inline]] inline void issue_lanewise(Core& core, const VectorCall& call, std::span<const Operand> operands,
                                                  const Body& body) {
  issue_vector(core, call, Dataflow::kLanewise, call.in_place ? Overlap::kExact : Overlap::kNone, operands, body);
}

}  // namespace tilehost::pto
