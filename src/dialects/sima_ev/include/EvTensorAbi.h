/* The data format of SiMa's draft EV tensor ABI, version 1, declared independently of the vendor. <tilehost/ev.h>
   runs these configs. The vendor's ev_tensor_abi.h uses some of the same names with other values. */
#ifndef TILEHOST_EV_TENSOR_ABI_H
#define TILEHOST_EV_TENSOR_ABI_H

#include <stdint.h>

enum { SIMA_EV_ABI_VERSION_1 = 1, SIMA_EV_MAX_RANK = 8, SIMA_EV_MAX_IO = 32 };

enum sima_ev_op_type {
  SIMA_EV_OP_INVALID = 0,
  SIMA_EV_OP_TESS = 1,
  SIMA_EV_OP_DETESS = 2,
  SIMA_EV_OP_QUANTIZE = 3,
  SIMA_EV_OP_DEQUANTIZE = 4,
  SIMA_EV_OP_QUANTTESS = 5,
  SIMA_EV_OP_DETESSDEQUANT = 6,
  SIMA_EV_OP_PREPROC = 7,
  SIMA_EV_OP_CAST = 8
};

enum sima_ev_dtype {
  SIMA_EV_DTYPE_INVALID = 0,
  SIMA_EV_DTYPE_INT8 = 1,
  SIMA_EV_DTYPE_INT16 = 2,
  SIMA_EV_DTYPE_INT32 = 3,
  SIMA_EV_DTYPE_BF16 = 4,
  SIMA_EV_DTYPE_FP16 = 5,
  SIMA_EV_DTYPE_FP32 = 6,
  SIMA_EV_DTYPE_UINT8 = 7,
  SIMA_EV_DTYPE_UINT16 = 8,
  SIMA_EV_DTYPE_UINT32 = 9
};

enum sima_ev_axis_semantic {
  SIMA_EV_AXIS_UNKNOWN = 0,
  SIMA_EV_AXIS_N = 1,
  SIMA_EV_AXIS_C = 2,
  SIMA_EV_AXIS_D = 3,
  SIMA_EV_AXIS_H = 4,
  SIMA_EV_AXIS_W = 5
};

enum sima_ev_layout_kind { SIMA_EV_LAYOUT_STRIDED = 0, SIMA_EV_LAYOUT_TILED = 1, SIMA_EV_LAYOUT_OPAQUE = 2 };

enum sima_ev_round_mode {
  SIMA_EV_ROUND_DEFAULT = 0,
  SIMA_EV_ROUND_TO_ZERO = 1,
  SIMA_EV_ROUND_TO_EVEN = 2,
  SIMA_EV_ROUND_TO_POS_INF = 3,
  SIMA_EV_ROUND_TO_NEG_INF = 4
};

enum sima_ev_quant_scheme {
  SIMA_EV_QUANT_NONE = 0,
  SIMA_EV_QUANT_PER_TENSOR_AFFINE = 1,
  SIMA_EV_QUANT_PER_AXIS_AFFINE = 2
};

enum sima_ev_addr_space { SIMA_EV_ADDR_BUS = 0, SIMA_EV_ADDR_PHYS = 1 };

struct sima_ev_abi_header {
  uint16_t abi_version;
  uint16_t op_type;
  uint32_t flags;
  uint32_t num_inputs;
  uint32_t num_outputs;
  uint32_t reserved[2];
};

struct sima_ev_storage_desc {
  uint64_t addr;
  uint64_t nbytes;
  uint32_t addr_space;
  uint32_t alignment_bytes;
  int64_t storage_offset_bytes;
  uint64_t reserved0;
};

struct sima_ev_strided_desc {
  uint32_t rank;
  uint8_t axis_semantics[SIMA_EV_MAX_RANK];
  uint8_t reserved0[4];
  int64_t sizes[SIMA_EV_MAX_RANK];
  int64_t strides_bytes[SIMA_EV_MAX_RANK];
};

struct sima_ev_tiled_desc {
  uint32_t rank;
  uint8_t axis_semantics[SIMA_EV_MAX_RANK];
  uint8_t tile_axis_order[SIMA_EV_MAX_RANK];
  uint8_t inner_block[SIMA_EV_MAX_RANK];
  uint8_t reserved0[4];
  int64_t tile_sizes[SIMA_EV_MAX_RANK];
  uint32_t tile_align_bytes;
  uint32_t flags;
};

/* q = round(x * scale) + zero_point: the scale multiplies. */
struct sima_ev_quant_desc {
  uint32_t scheme;
  uint32_t quant_axis;
  float scale;
  int32_t zero_point;
  uint64_t scale_addr;
  uint64_t zero_point_addr;
  uint32_t param_count;
  uint32_t reserved0;
};

struct sima_ev_tensor_desc {
  uint32_t dtype;
  uint32_t logical_kind;
  uint32_t physical_kind;
  uint32_t flags;
  struct sima_ev_storage_desc storage;
  struct sima_ev_strided_desc logical;
  union {
    struct sima_ev_strided_desc strided;
    struct sima_ev_tiled_desc tiled;
  } physical;
  struct sima_ev_quant_desc quant;
};

struct sima_ev_tess_config_v1 {
  struct sima_ev_abi_header hdr;
  struct sima_ev_tensor_desc input;
  struct sima_ev_tensor_desc output;
};

struct sima_ev_detess_config_v1 {
  struct sima_ev_abi_header hdr;
  struct sima_ev_tensor_desc input;
  struct sima_ev_tensor_desc output;
};

/* Also the config of SIMA_EV_OP_QUANTTESS and SIMA_EV_OP_CAST. */
struct sima_ev_quantize_config_v1 {
  struct sima_ev_abi_header hdr;
  struct sima_ev_tensor_desc input;
  struct sima_ev_tensor_desc output;
  uint32_t round_mode;
  uint32_t saturate_mode;
  uint32_t reserved[2];
};

struct sima_ev_dequantize_config_v1 {
  struct sima_ev_abi_header hdr;
  struct sima_ev_tensor_desc input;
  struct sima_ev_tensor_desc output;
  uint32_t reserved[4];
};

struct sima_ev_tensor_list_v1 {
  uint32_t count;
  uint32_t reserved[3];
  struct sima_ev_tensor_desc desc[SIMA_EV_MAX_IO];
};

struct sima_ev_detessdequant_params_v1 {
  uint32_t fp16_output;
  uint32_t round_mode;
  uint32_t reserved[2];
};

struct sima_ev_detessdequant_config_v1 {
  struct sima_ev_abi_header hdr;
  struct sima_ev_tensor_list_v1 inputs;
  struct sima_ev_tensor_list_v1 outputs;
  struct sima_ev_detessdequant_params_v1 params[SIMA_EV_MAX_IO];
};

struct sima_ev_roi_v1 {
  int32_t x;
  int32_t y;
  int32_t width;
  int32_t height;
};

/* Declared for completeness: tilehost refuses to run it. */
struct sima_ev_preproc_config_v1 {
  struct sima_ev_abi_header hdr;
  struct sima_ev_tensor_desc input;
  struct sima_ev_tensor_desc output;
  struct sima_ev_roi_v1 crop;
  int32_t resize_width;
  int32_t resize_height;
  uint32_t color_in;
  uint32_t color_out;
  float normalize_scale[4];
  float normalize_bias[4];
};

#endif
