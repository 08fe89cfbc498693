// A host call that warms the device's cache.
#pragma once

#include <cstdint>

namespace pto {

constexpr std::uint32_t kPtoPrefetchTileBytes = 64 * 1024;
constexpr std::uint32_t kPtoPrefetchDefaultBlocks = 20;

// There is no such cache here, and a prefetch has no other effect.
template <bool UseSdma = true, int VectorCores = -1>
void PTO_PREFETCH(void* /*tensor*/, std::uint64_t /*bytes*/, void* /*stream*/) {
  static_assert(UseSdma || VectorCores > 0, "PTO_PREFETCH: without SDMA, give the number of vector cores");
}

}  // namespace pto
