// The sizes that kernels may name.
#pragma once

#include <cstdint>

#ifndef PTO_CEIL
#define PTO_CEIL(value, multiple) (((value) + (multiple)-1) / (multiple) * (multiple))
#endif

namespace pto {

// An extent or stride that is given at run time.
constexpr int DYNAMIC = -1;

// Vector repeats and blocks.
constexpr int REPEAT_BYTE = 256;
constexpr int REPEAT_MAX = 255;
constexpr int REPEAT_STRIDE_MAX = 255;
constexpr int BLOCK_BYTE_SIZE = 32;
#ifdef PTO_NPU_ARCH_A5
constexpr int BLOCK_SIZE = 32;
#endif
constexpr int BLOCK_LEN = 16;
constexpr std::uint64_t BLOCK_MAX_PER_REPEAT = 8;
constexpr std::uint64_t MASK_LEN = 64;
constexpr std::uint32_t SHIFT_BLOCK_LEN = 4;
constexpr std::uint32_t SHIFT_BLOCK_BYTE = 5;

// The end of the A2/A3 unified buffer, which some instructions overwrite.
constexpr std::uint32_t TMP_UB_OFFSET = 184 * 1024;
constexpr std::uint32_t TMP_UB_SIZE = 8 * 1024;

// Fractals.
constexpr int C0_SIZE_BYTE = 32;
constexpr int CUBE_BLOCK_SIZE = 512;
constexpr int FRACTAL_NZ_ROW = 16;
constexpr int FRACTAL_ZZ_ROW = 16;
constexpr int ACC_C0_SIZE = 16;
constexpr int FIXP_BURST_UNIT_LEN = 64;
constexpr int MX_ROW_LEN = 16;
constexpr int MX_COL_LEN = 2;
constexpr int MX_BLOCK_SIZE = 32;
constexpr int HIF4_ROW_LEN = 16;
constexpr int HIF4_COL_LEN = 4;
constexpr int HIF4_BLOCK_SIZE = 64;
constexpr std::uint32_t B4_C0_SIZE = 64;
constexpr std::uint32_t SHIFT_FRACTAL_BYTE = 9;

// Bits of the control register.
constexpr int MAD_MODE_BIT = 46;
constexpr int MAD_ROUND_MODE_BIT = 47;

// The cross-core flags that SYNCALL takes, and the workspace of its soft form.
constexpr std::uint16_t SYNC_AIC_FLAG = 11;
constexpr std::uint16_t SYNC_AIV_FLAG = 12;
constexpr std::uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr std::uint16_t SYNC_AIV_ONLY_ALL = 14;
constexpr std::uint16_t SYNC_FLAG_ID_MAX = 16;
constexpr std::int32_t SYNCALL_SOFT_WORKSPACE_INT32 = 16;

// Words in the key and the counter of TRANDOM.
constexpr int PTO_RANDOM_KEY_SIZE = 2;
constexpr int PTO_RANDOM_COUNTER_SIZE = 4;

namespace GlobalTensorDim {
constexpr int DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3, DIM_4 = 4, TOTAL_DIM = 5;
}

namespace TileConfig {
constexpr int alignedSize = 32;
constexpr int fixedRowSize = 16, fixedColSize = 16;
constexpr int fixedMxRowSize = 16, fixedMxColSize = 2;
constexpr int fractalABSize = 512, fractalCSize = 1024, fractalMxSize = 32;
}  // namespace TileConfig

template <typename T, typename U>
constexpr T CeilDivision(T value, U divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}

template <typename T, typename U>
constexpr T CeilAlignment(T value, U multiple) {
  return CeilDivision(value, multiple) * multiple;
}

}  // namespace pto
