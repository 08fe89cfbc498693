// Operand shapes that the family shares. For the library's own sources.
#pragma once

#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::pto {

// Narrowing in place is safe, because the writes stay behind the reads.
inline Overlap conversion_overlap(TileRef dst, TileRef src) {
  const bool trails = dst.address() == src.address() && dst.layout().element_size() <= src.layout().element_size();
  return trails ? Overlap::kAny : Overlap::kExact;
}

// The first `bytes` of a temporary tile, whatever its type and shape.
inline Operand scratch_bytes(const Core& core, TileRef tmp, std::int64_t bytes) {
  return {engine::View::dense(base_of(core, tmp), DType::kU8, bytes), tmp.layout().space, Use::kScratch};
}

}  // namespace tilehost::pto
