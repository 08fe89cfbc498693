// The named constants that a kernel passes to intrinsics.
#pragma once

namespace tilehost::tpc::names {

// Arithmetic, logic and comparisons.
enum : int {
  SW_SAT = 1,
  SW_NO_SAT = 1,
  SW_CARRY = 2,
  SW_NO_CARRY_GEN = 4,
  SW_NO_BORROW_GEN = 4,
  SW_BORROW = 8,
  SW_NO_NEG = 0,
  SW_NEG = 2,
  SW_NEG_ZP = 64,
  SW_RHU = 2,
  SW_ANDN = 2,
  SW_MASK_EQ_ZERO = 1,
  SW_SUP_NAN = 4,
  SW_LOWER32 = 0,
  SW_UPPER32 = 4,
  SW_KEEP_RS = 2,
  SW_KEEP_RS_FOR_ADD = 3,
  SW_NORMALIZE_AB = 0,
  SW_NORMALIZE_C = 4,
  SW_DIV_MODE_DIV = 0,
  SW_DIV_MODE_MOD = 1,
  SW_DIV_MODE_BOTH = 2,
  SW_COUNT_ZEROS = 0,
  SW_COUNT_ONES = 1,
  SW_FIND_ZERO = 0,
  SW_FIND_ONE = 1,
  SW_LSB = 0,
  SW_MSB = 2,
  SW_READ_ONLY = 1,
};

// Conversions.
enum : int {
  SW_RHNE = 0,
  SW_RZ = 1 << 16,
  SW_RU = 2 << 16,
  SW_RD = 3 << 16,
  SW_SR = 4 << 16,
  SW_CSR = 5 << 16,
  SW_RHAZ = 6 << 16,
  SW_SR_RNE = 7 << 16,
  SW_CLIP_FP = 1 << 20,
  SW_LINEAR = 1 << 24,
  SW_LANE_0 = 0,
  SW_LANE_1,
  SW_LANE_2,
  SW_LANE_3,
};
enum : int {
  e_round_half_ne,
  e_round_zero,
  e_round_up,
  e_round_down,
  e_round_stochastic,
  e_round_default,
  e_round_half_az
};

// The parts of a float.
enum : int { SW_RECIP, SW_RSQRT, SW_SQRT, SW_LOG, SW_EXP, SW_TANH, SW_DIV, SW_POW };
enum : int { e_fp_recip, e_fp_rsqrt, e_fp_sqrt, e_fp_log, e_fp_exp, e_fp_tanh, e_fp_div, e_fp_pow };
enum : int {
  SW_BIASED = 1,
  SW_PRE_LOG = 2,
  SW_ADD_BIAS = 1 << 8,
  SW_FORCE_SIGN0 = 1 << 9,
  SW_FORCE_SIGN1 = 1 << 10,
  SW_EXP_IS_NUM = 1 << 11,
  SW_SIGN_LSB = 1 << 12,
  SW_PRE_SQRT_RSQRT = 1 << 13 | SW_FORCE_SIGN0,
  SW_POST_SQRT = 2 << 13 | SW_FORCE_SIGN0,
  SW_POST_RSQRT = 3 << 13 | SW_FORCE_SIGN0,
  SW_POST_RECIP = 4 << 13 | SW_ADD_BIAS,
  SW_PRE_LOG_FUNC = 5 << 13,
};

// Lookups.
enum : int {
  SW_BV32 = 0,
  SW_BV16 = 1,
  SW_BV8_0 = 2,
  SW_BV8_1 = 3,
  SW_UPPER_HALF = 4,
  SW_LUT_PTR = 8,
  SW_X2 = 16,
  SW_SBCD = 32,
  SW_LUT_TANH = 1 << 13,
  SW_LUT_SQRT_RSQRT = 2 << 13,
  SW_LUT_SIN_COS = 3 << 13,
  SW_LUT_LOG = 4 << 13,
  e_fp32_sin_cos = 130,
};
enum : int { e_func_variant_default, e_func_variant_tanh, e_func_variant_sqrt_rsqrt, e_func_variant_sin_cos };

// Loads and stores. The cache hints change speed alone.
enum : int {
  SW_SLM = 0,
  SW_MMIO = 1,
  SW_INC_1 = 1,
  SW_INC_2 = 2,
  SW_INC_4 = 3,
  SW_INC_8 = 4,
  SW_UNPCK_16_TO_32 = 0,
  SW_UNPCK_8_TO_16 = 2,
  SW_UNPCK_8_TO_32 = 4,
  SW_UNPCK_4_TO_8 = 6,
  SW_UNPACK = 16,
  SW_PACK = 4,
  SW_PCK_32_TO_16 = 0,
  SW_PCK_16_TO_8 = 16,
  SW_PCK_32_TO_8 = 32,
  SW_PCK_8_TO_4 = 48,
  SW_L2 = 8,
  SW_L0CS = 32,
  SW_L0CD = 32,
  SW_EV_HINT = 64,
  SW_PD = 1 << 15,
  SW_SB = 1,
  SW_D = 2,
  SW_LU = 4,
  SW_RST_LU = 8,
  SW_RST_D_PREF = 16,
  SW_NO_INV = 1,
  SW_INC = 0,
  SW_DEC = 1 << 8,
  SW_SPU = 0,
  SW_VPU = 2 << 8,
};

// Read-modify-write stores.
enum : int {
  RMW_DT_INT8,
  RMW_DT_INT16,
  RMW_DT_INT32,
  RMW_DT_UINT8,
  RMW_DT_UINT16,
  RMW_DT_UINT32,
  RMW_DT_BF16,
  RMW_DT_FP32,
  RMW_DT_FP16,
  RMW_DT_FP8_152,
  RMW_OP_ADD = 0,
  RMW_OP_SUB = 16,
  RMW_OP_MIN = 32,
  RMW_OP_MAX = 48,
  RMW_OP_MAX_0_ADD = 64,
  RMW_TNSR_DT = 128,
};
enum : int {
  e_rmw_int8,
  e_rmw_int16,
  e_rmw_int32,
  e_rmw_uint8,
  e_rmw_uint16,
  e_rmw_uint32,
  e_rmw_bf16,
  e_rmw_fp32,
  e_rmw_fp16
};
enum : int { e_rmw_add, e_rmw_sub, e_rmw_min, e_rmw_max };
enum : int { e_rmw_plain = 0, e_rmw_atomic = 1, e_tnsr_dt_srf = 0, e_tnsr_dt_desc = 1 };

#ifdef __gaudi2_plus__
inline constexpr int RMW_SET = 1 << 8;
#else
inline constexpr int RMW_SET = 1 << 6;
#endif

constexpr int MkRMW(int type, int operation, int enable, int type_from_tensor) {
  return type | operation << 4 | enable * RMW_SET | type_from_tensor << 7;
}

// Moves between lanes.
enum : int {
  SW_GROUP_0 = 0,
  SW_GROUP_1 = 1 << 8,
  SW_STRIDE_2 = 0,
  SW_STRIDE_4 = 1 << 9,
  SW_GROUP_HALF_0 = 0,
  SW_GROUP_HALF_1 = 1 << 10,
  SW_UNPACK_LANE_0 = 0,
  SW_UNPACK_LANE_1 = 1 << 11,
  SW_UNPACK_LANE_2 = 2 << 11,
  SW_UNPACK_LANE_3 = 3 << 11,
  SW_GROUP0_EN = 1,
  SW_GROUP1_EN = 2,
  SW_DUAL_GROUP0_EN = 4,
  SW_DUAL_GROUP1_EN = 8,
  SW_DUAL_GROUP2_EN = 16,
  SW_DUAL_GROUP3_EN = 32,
  SW_WR_LOWER_GROUP = 1 << 12,
  SW_WR_UPPER_GROUP = 1 << 13,
  SW_WR_LOWER_GROUP0 = 1 << 16,
  SW_WR_UPPER_GROUP0 = 1 << 17,
  SW_WR_LOWER_GROUP1 = 1 << 18,
  SW_WR_UPPER_GROUP1 = 1 << 19,
  SW_WR_LOWER_GROUP2 = 1 << 20,
  SW_WR_UPPER_GROUP2 = 1 << 21,
  SW_WR_LOWER_GROUP3 = 1 << 22,
  SW_WR_UPPER_GROUP3 = 1 << 23,
};

// Older names, which kernels shift into place themselves.
enum : int {
  e_no_saturation = 0,
  e_saturate = 1,
  e_no_negation = 0,
  e_with_negation = 1,
  e_group_0 = 0,
  e_group_1 = 1,
  e_every_second_element = 0,
  e_every_forth_element = 1,
  e_lower_half_group = 0,
  e_upper_half_group = 1,
};

constexpr int MkWr(bool lower, bool upper) { return lower * SW_WR_LOWER_GROUP + upper * SW_WR_UPPER_GROUP; }
constexpr int MkWrA(int first, int second, int third, int fourth) {
  return (first + 4 * second + 16 * third + 64 * fourth) * SW_WR_LOWER_GROUP0;
}
constexpr unsigned MdgCtrlSingle(unsigned from, unsigned to, unsigned lower, unsigned upper) {
  return from + 4 * to + 16 * lower + 32 * upper;
}
constexpr unsigned MdgCtrlAll(unsigned first, unsigned second, unsigned third, unsigned fourth) {
  return first + 4 * second + 16 * third + 64 * fourth;
}

}  // namespace tilehost::tpc::names
