// The flags with which Mmad and Fixpipe hand parts of L0C to each other. For the library's own sources.
//
// The device orders the two by their interlock. This follows the flags' values, to name a wait that would never end.
#pragma once

#include "tilehost/dialects/ascendc/cube/fractals.hpp"

namespace tilehost::ascendc {

// Columns of fractals in L0C.
struct SumRegion {
  std::int64_t address;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t pitch;  // Bytes from one column of fractals to the next.
};

// `mode` is the call's unitFlag, which is not 0.
void pass_unit_flags(Core& core, const char* call, Use use, std::uint8_t mode, const SumRegion& region);
void clear_unit_flags(Core& core);

}  // namespace tilehost::ascendc
