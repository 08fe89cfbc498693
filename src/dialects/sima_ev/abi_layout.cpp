// The draft's sizes, offsets and codes.
#include <EvTensorAbi.h>

#include <cstddef>
#include <initializer_list>

namespace {

constexpr bool count_from_zero(std::initializer_list<int> codes) {
  int next = 0;
  for (const int code : codes) {
    if (code != next++) return false;
  }
  return true;
}

static_assert(SIMA_EV_ABI_VERSION_1 == 1 && SIMA_EV_MAX_RANK == 8 && SIMA_EV_MAX_IO == 32);
static_assert(count_from_zero({SIMA_EV_OP_INVALID, SIMA_EV_OP_TESS, SIMA_EV_OP_DETESS, SIMA_EV_OP_QUANTIZE,
                               SIMA_EV_OP_DEQUANTIZE, SIMA_EV_OP_QUANTTESS, SIMA_EV_OP_DETESSDEQUANT,
                               SIMA_EV_OP_PREPROC, SIMA_EV_OP_CAST}));
static_assert(count_from_zero({SIMA_EV_DTYPE_INVALID, SIMA_EV_DTYPE_INT8, SIMA_EV_DTYPE_INT16, SIMA_EV_DTYPE_INT32,
                               SIMA_EV_DTYPE_BF16, SIMA_EV_DTYPE_FP16, SIMA_EV_DTYPE_FP32, SIMA_EV_DTYPE_UINT8,
                               SIMA_EV_DTYPE_UINT16, SIMA_EV_DTYPE_UINT32}));
static_assert(count_from_zero({SIMA_EV_AXIS_UNKNOWN, SIMA_EV_AXIS_N, SIMA_EV_AXIS_C, SIMA_EV_AXIS_D, SIMA_EV_AXIS_H,
                               SIMA_EV_AXIS_W}));
static_assert(count_from_zero({SIMA_EV_LAYOUT_STRIDED, SIMA_EV_LAYOUT_TILED, SIMA_EV_LAYOUT_OPAQUE}));
static_assert(count_from_zero({SIMA_EV_ROUND_DEFAULT, SIMA_EV_ROUND_TO_ZERO, SIMA_EV_ROUND_TO_EVEN,
                               SIMA_EV_ROUND_TO_POS_INF, SIMA_EV_ROUND_TO_NEG_INF}));
static_assert(count_from_zero({SIMA_EV_QUANT_NONE, SIMA_EV_QUANT_PER_TENSOR_AFFINE, SIMA_EV_QUANT_PER_AXIS_AFFINE}));
static_assert(count_from_zero({SIMA_EV_ADDR_BUS, SIMA_EV_ADDR_PHYS}));

static_assert(sizeof(sima_ev_abi_header) == 24);
static_assert(offsetof(sima_ev_abi_header, op_type) == 2);
static_assert(offsetof(sima_ev_abi_header, flags) == 4);
static_assert(offsetof(sima_ev_abi_header, num_inputs) == 8);
static_assert(offsetof(sima_ev_abi_header, num_outputs) == 12);
static_assert(offsetof(sima_ev_abi_header, reserved) == 16);

static_assert(sizeof(sima_ev_storage_desc) == 40);
static_assert(offsetof(sima_ev_storage_desc, nbytes) == 8);
static_assert(offsetof(sima_ev_storage_desc, addr_space) == 16);
static_assert(offsetof(sima_ev_storage_desc, alignment_bytes) == 20);
static_assert(offsetof(sima_ev_storage_desc, storage_offset_bytes) == 24);
static_assert(offsetof(sima_ev_storage_desc, reserved0) == 32);

static_assert(sizeof(sima_ev_strided_desc) == 144);
static_assert(offsetof(sima_ev_strided_desc, axis_semantics) == 4);
static_assert(offsetof(sima_ev_strided_desc, reserved0) == 12);
static_assert(offsetof(sima_ev_strided_desc, sizes) == 16);
static_assert(offsetof(sima_ev_strided_desc, strides_bytes) == 80);

static_assert(sizeof(sima_ev_tiled_desc) == 104);
static_assert(offsetof(sima_ev_tiled_desc, axis_semantics) == 4);
static_assert(offsetof(sima_ev_tiled_desc, tile_axis_order) == 12);
static_assert(offsetof(sima_ev_tiled_desc, inner_block) == 20);
static_assert(offsetof(sima_ev_tiled_desc, reserved0) == 28);
static_assert(offsetof(sima_ev_tiled_desc, tile_sizes) == 32);
static_assert(offsetof(sima_ev_tiled_desc, tile_align_bytes) == 96);
static_assert(offsetof(sima_ev_tiled_desc, flags) == 100);

static_assert(sizeof(sima_ev_quant_desc) == 40);
static_assert(offsetof(sima_ev_quant_desc, quant_axis) == 4);
static_assert(offsetof(sima_ev_quant_desc, scale) == 8);
static_assert(offsetof(sima_ev_quant_desc, zero_point) == 12);
static_assert(offsetof(sima_ev_quant_desc, scale_addr) == 16);
static_assert(offsetof(sima_ev_quant_desc, zero_point_addr) == 24);
static_assert(offsetof(sima_ev_quant_desc, param_count) == 32);
static_assert(offsetof(sima_ev_quant_desc, reserved0) == 36);

static_assert(sizeof(sima_ev_tensor_desc) == 384);
static_assert(offsetof(sima_ev_tensor_desc, logical_kind) == 4);
static_assert(offsetof(sima_ev_tensor_desc, physical_kind) == 8);
static_assert(offsetof(sima_ev_tensor_desc, flags) == 12);
static_assert(offsetof(sima_ev_tensor_desc, storage) == 16);
static_assert(offsetof(sima_ev_tensor_desc, logical) == 56);
static_assert(offsetof(sima_ev_tensor_desc, physical) == 200);
static_assert(offsetof(sima_ev_tensor_desc, quant) == 344);

static_assert(sizeof(sima_ev_tess_config_v1) == 792);
static_assert(offsetof(sima_ev_tess_config_v1, input) == 24);
static_assert(offsetof(sima_ev_tess_config_v1, output) == 408);

static_assert(sizeof(sima_ev_detess_config_v1) == 792);
static_assert(offsetof(sima_ev_detess_config_v1, input) == 24);
static_assert(offsetof(sima_ev_detess_config_v1, output) == 408);

static_assert(sizeof(sima_ev_quantize_config_v1) == 808);
static_assert(offsetof(sima_ev_quantize_config_v1, input) == 24);
static_assert(offsetof(sima_ev_quantize_config_v1, output) == 408);
static_assert(offsetof(sima_ev_quantize_config_v1, round_mode) == 792);
static_assert(offsetof(sima_ev_quantize_config_v1, saturate_mode) == 796);
static_assert(offsetof(sima_ev_quantize_config_v1, reserved) == 800);

static_assert(sizeof(sima_ev_dequantize_config_v1) == 808);
static_assert(offsetof(sima_ev_dequantize_config_v1, input) == 24);
static_assert(offsetof(sima_ev_dequantize_config_v1, output) == 408);
static_assert(offsetof(sima_ev_dequantize_config_v1, reserved) == 792);

static_assert(sizeof(sima_ev_tensor_list_v1) == 12304);
static_assert(offsetof(sima_ev_tensor_list_v1, reserved) == 4);
static_assert(offsetof(sima_ev_tensor_list_v1, desc) == 16);

static_assert(sizeof(sima_ev_detessdequant_params_v1) == 16);
static_assert(offsetof(sima_ev_detessdequant_params_v1, round_mode) == 4);
static_assert(offsetof(sima_ev_detessdequant_params_v1, reserved) == 8);

static_assert(sizeof(sima_ev_detessdequant_config_v1) == 25144);
static_assert(offsetof(sima_ev_detessdequant_config_v1, inputs) == 24);
static_assert(offsetof(sima_ev_detessdequant_config_v1, outputs) == 12328);
static_assert(offsetof(sima_ev_detessdequant_config_v1, params) == 24632);

static_assert(sizeof(sima_ev_roi_v1) == 16);
static_assert(offsetof(sima_ev_roi_v1, y) == 4);
static_assert(offsetof(sima_ev_roi_v1, width) == 8);
static_assert(offsetof(sima_ev_roi_v1, height) == 12);

static_assert(sizeof(sima_ev_preproc_config_v1) == 856);
static_assert(offsetof(sima_ev_preproc_config_v1, input) == 24);
static_assert(offsetof(sima_ev_preproc_config_v1, output) == 408);
static_assert(offsetof(sima_ev_preproc_config_v1, crop) == 792);
static_assert(offsetof(sima_ev_preproc_config_v1, resize_width) == 808);
static_assert(offsetof(sima_ev_preproc_config_v1, resize_height) == 812);
static_assert(offsetof(sima_ev_preproc_config_v1, color_in) == 816);
static_assert(offsetof(sima_ev_preproc_config_v1, color_out) == 820);
static_assert(offsetof(sima_ev_preproc_config_v1, normalize_scale) == 824);
static_assert(offsetof(sima_ev_preproc_config_v1, normalize_bias) == 840);

}  // namespace
