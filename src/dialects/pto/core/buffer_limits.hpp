// Buffer sizes for compile-time checks. A run is bounded by the device's own chip table.
#pragma once

#include <cstddef>

#include "tilehost/dialects/pto/core/chip.hpp"
#include "tilehost/dialects/pto/core/enums.hpp"

#define PTO_UBUF_SIZE_BYTES ((::tilehost::pto::kIsA5 ? 256U : 192U) * 1024U)
#define PTO_CBUF_SIZE_BYTES (512U * 1024U)
#define PTO_L0A_SIZE_BYTES (64U * 1024U)
#define PTO_L0B_SIZE_BYTES (64U * 1024U)
#define PTO_L0C_SIZE_BYTES ((::tilehost::pto::kIsA5 ? 256U : 128U) * 1024U)
#define PTO_BIAS_SIZE_BYTES ((::tilehost::pto::kIsA5 ? 4U : 1U) * 1024U)
#define PTO_FBUF_SIZE_BYTES ((::tilehost::pto::kIsA5 ? 4U : 2U) * 1024U)
#define PTO_SCALELEFT_SIZE_BYTES ((::tilehost::pto::kIsA5 ? 4U : 0U) * 1024U)
#define PTO_SCALERIGHT_SIZE_BYTES PTO_SCALELEFT_SIZE_BYTES

namespace tilehost::pto {

// By TileType.
constexpr std::size_t kBufferBytes[] = {
    PTO_UBUF_SIZE_BYTES, PTO_CBUF_SIZE_BYTES, PTO_L0A_SIZE_BYTES,       PTO_L0B_SIZE_BYTES,        PTO_L0C_SIZE_BYTES,
    PTO_BIAS_SIZE_BYTES, PTO_FBUF_SIZE_BYTES, PTO_SCALELEFT_SIZE_BYTES, PTO_SCALERIGHT_SIZE_BYTES, 0};

}  // namespace tilehost::pto
