// From descriptors to the device's operands and traits. For the library's own sources.
#pragma once

#include <initializer_list>
#include <string>

#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/ascendc/core/descriptors.hpp"

namespace tilehost::ascendc {

using ascend::divide_up;
using ascend::kBlockBytes;
using ascend::round_up;
using device::Core;
using device::CoreKind;
using device::Dataflow;
using device::Operand;
using device::Overlap;
using device::Pipe;
using device::Space;
using device::Use;
using device::warn;

[[noreturn]] void fail_unplaced(const char* call, LocalRef tensor);
void check_other_kind(const Core& core, const char* call, CoreKind kind);

// Whether `core` carries out a call that is meant for this kind of core. Both kinds run all of a mixed kernel, and
// each skips the other's calls. A kernel that has no core of the kind gets a warning.
inline bool runs_on(const Core& core, const char* call, CoreKind kind) {
  if (core.kind() == kind || core.kind() == CoreKind::kEither) [[likely]]
    return true;
  check_other_kind(core, call, kind);
  return false;
}

inline CoreKind owner_of(LocalRef tensor) {
  return tensor.space() == Space::kUnified ? CoreKind::kVector : CoreKind::kCube;
}

// Stops the run if the tensor has no memory.
inline Operand operand_of(const Core& core, const char* call, LocalRef tensor, Use use,
                          std::initializer_list<engine::Axis> axes) {
  const Space space = tensor.space();
  if (space == Space::kGlobal) [[unlikely]]
    fail_unplaced(call, tensor);
  return {{core.address(space, tensor.address()), tensor.type(), axes}, space, use};
}

inline Operand operand_of(GlobalRef tensor, Use use, std::initializer_list<engine::Axis> axes) {
  return {{tensor.data, tensor.type, axes}, Space::kGlobal, use};
}

// What the vendor's compiler orders unasked on a vector core: the vector pipe with itself, and tensors' scalar
// accesses with the vector pipe and with both copy pipes.
inline device::Interlock auto_sync_of(const Core& core, Pipe pipe, bool enabled) {
  constexpr std::uint8_t kVector = 2, kScalar = 4, kCopy = 8;
  if (!enabled || core.kind() == CoreKind::kCube) return {};
  if (pipe == Pipe::kVector) return {kVector, kVector | kScalar};
  if (pipe == Pipe::kScalar) return {kScalar, kVector | kCopy};
  if (pipe == Pipe::kMte2 || pipe == Pipe::kMte3) return {kCopy, kScalar};
  return {};
}

// `tensor` is any operand of the call. Lane-wise and reducing bodies on the vector pipe must be pure.
inline device::Traits traits_of(const Core& core, const char* call, Pipe pipe, LocalRef tensor, Dataflow dataflow,
                                Overlap overlap = Overlap::kExact) {
  const bool pure = pipe == Pipe::kVector && (dataflow == Dataflow::kLanewise || dataflow == Dataflow::kReduce);
  return {call,
          pipe,
          dataflow,
          overlap,
          auto_sync_of(core, pipe, tensor.auto_sync()),
          pure ? device::Purity::kPure : device::Purity::kOpaque};
}

// Whether the checker is on. Guard a diagnosis with it, so that an unchecked run pays nothing.
bool checking();

// Reports an operand that reaches past the end of its tensor, which on the device is its neighbour's memory. A write
// past a TPipe buffer is an error; the rest are warnings, since a tensor's size is otherwise only advice.
void check_extent(const char* call, LocalRef tensor, const Operand& operand);

// Stops the run unless the tensor is in this buffer. `role` is such as "the destination".
void require_space(const char* call, const char* role, LocalRef tensor, Space space);

// "VECIN" and so on.
const char* name_of(TPosition position);

}  // namespace tilehost::ascendc
