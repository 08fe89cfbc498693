// What the cube's calls share. For the library's own sources.
#pragma once

#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {

using ascend::kFractalRows;
using engine::Axis;

// In L1, L0A and L0B.
inline constexpr std::int64_t kFractalBytes = kFractalRows * kBlockBytes;
// In L0C, where a fractal has 16 rows of 16 sums.
inline constexpr std::int64_t kSumRowBytes = 64;
inline constexpr std::int64_t kSumFractalBytes = kFractalRows * kSumRowBytes;

inline bool is_matrix_input(LocalRef tensor) { return tensor.space() == Space::kL0A || tensor.space() == Space::kL0B; }

// Stops the run unless the destination is in L0A or L0B.
void require_matrix_input(const char* call, LocalRef to);

// Reports a tensor that does not start at a multiple of `bytes`.
void check_alignment(const char* call, const char* role, LocalRef tensor, std::uint32_t bytes);

// The destination of a load, held to its buffer's alignment and to the tensor's size.
inline Operand loaded_operand(const Core& core, const char* call, LocalRef to, std::initializer_list<Axis> axes) {
  Operand operand = operand_of(core, call, to, Use::kWrite, axes);
  if (is_matrix_input(to)) operand.alignment = kFractalBytes;
  if (checking()) check_extent(call, to, operand);
  return operand;
}

}  // namespace tilehost::ascendc
