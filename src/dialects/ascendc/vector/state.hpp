// What the vector unit remembers between calls, apart from its mask. For the library's own sources.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/vector/repeats.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/reduce.hpp"

namespace tilehost::ascendc {

using engine::matrix_at;

struct WrappedStride {
  const char* name;
  int slot;
  std::int64_t given;
  Strides kept;
};

struct VectorState {
  // Settings, which a call copies when it is issued.
  bool saturates_floats = false;
  bool saturates_casts = true;
  std::uint64_t dequant = 0;
  std::vector<WrappedStride> wraps;

  // Results, which a call writes when it runs.
  alignas(8) std::array<std::byte, 16> compare_mask = {};
  std::uint32_t sum = 0;
  std::uint32_t extreme = 0;
  std::uint32_t extreme_index = 0;
  // Few kernels ask for the extreme, so it may still have to be found among the candidates, one for each repeat.
  struct {
    engine::Reduction reduction;
    DType type;
    std::int64_t count = 0;
  } contest;
  std::array<std::byte, 1024> candidates;
  std::array<std::int64_t, 4> merged = {};
};

// For the scalar unit to read results from.
VectorState& results(bool auto_sync);

// What saturation mode does to f16 and bf16 results: infinities become the largest number, and NaN becomes 0.
void saturate(const engine::View& values);

}  // namespace tilehost::ascendc
