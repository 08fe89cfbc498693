/* Quantizes a 2 x 3 tensor with an EV config block.
   cc -std=c99 -Ibuild/include examples/ev_quantize.c -Lbuild/lib -ltilehost -Wl,-rpath,build/lib */
#include <EvTensorAbi.h>
#include <stdio.h>
#include <tilehost/ev.h>

static struct sima_ev_tensor_desc matrix(enum sima_ev_dtype dtype, int element_size, uint64_t addr) {
  struct sima_ev_tensor_desc desc = {.dtype = dtype, .storage = {.addr = addr, .nbytes = 6 * element_size}};
  desc.logical =
      (struct sima_ev_strided_desc){.rank = 2, .sizes = {2, 3}, .strides_bytes = {3 * element_size, element_size}};
  return desc;
}

int main(void) {
  float input[6] = {0.0f, 0.25f, 0.5f, 0.75f, 1.0f, 2.0f};
  int8_t output[6];
  const struct tilehost_ev_region regions[] = {{0x1000, input, sizeof input}, {0x2000, output, sizeof output}};

  struct sima_ev_quantize_config_v1 config = {
      .hdr = {.abi_version = SIMA_EV_ABI_VERSION_1, .op_type = SIMA_EV_OP_QUANTIZE, .num_inputs = 1, .num_outputs = 1},
      .input = matrix(SIMA_EV_DTYPE_FP32, 4, 0x1000),
      .output = matrix(SIMA_EV_DTYPE_INT8, 1, 0x2000)};
  config.output.quant.scheme = SIMA_EV_QUANT_PER_TENSOR_AFFINE;
  config.output.quant.scale = 255.0f;
  config.output.quant.zero_point = -128;

  if (tilehost_ev_run(&config, sizeof config, regions, 2) != TILEHOST_EV_OK) {
    fprintf(stderr, "%s\n", tilehost_ev_error());
    return 1;
  }
  for (int at = 0; at < 6; ++at) printf("%d%c", output[at], at < 5 ? ' ' : '\n');
  return 0;
}
