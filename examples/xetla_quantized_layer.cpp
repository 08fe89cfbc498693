// An int8 layer in XeTLA: y = saturate(round(relu(scale * (x w) + bias))), with a scale and a bias for each column.
//
//   tilehost run examples/xetla_quantized_layer.cpp
#include <algorithm>
#include <cstdio>
#include <xetla.hpp>

using namespace gpu::xetla;

constexpr gpu_arch kArch = gpu_arch::Xe;
constexpr std::uint32_t kBatch = 200;
constexpr std::uint32_t kInputs = 320;
constexpr std::uint32_t kOutputs = 256;

template <typename T>
using Matrix = mem_desc_t<T, mem_layout::row_major, mem_space::global>;

// A work-group makes 128 by 128 outputs, and each of its 16 sub-groups 32 by 32.
using Shape = group::tile_shape_t<128, 128, 32, 32>;
using Int8 = group::compute_policy_default_xmx<group::compute_attr_t<std::int8_t, std::int8_t, std::int32_t>,
                                               group::perf_tuning_knob_t<64>, kArch>;
using Gemm = group::gemm_t<Int8, Shape, Matrix<std::int8_t>, Matrix<std::int8_t>>;

using Dequantize = subgroup::dequant_op_t<subgroup::scale_v_offset_v_op_t<float, float, kArch>, kArch>;
using Quantize = subgroup::quant_op_t<subgroup::none_op_t, kArch>;
using Epilogue = group::epilogue_t<group::epilogue_policy_quant_op<Dequantize, subgroup::relu_op_t, Quantize, kArch>,
                                   Shape, Matrix<std::uint8_t>>;

using Layer =
    kernel::gemm_universal_t<kernel::dispatch_policy_default<kernel::group_swizzle_default<kArch>>, Gemm, Epilogue>;

int main() {
  sycl::queue queue;
  auto* x = sycl::malloc_shared<std::int8_t>(kBatch * kInputs, queue);
  auto* w = sycl::malloc_shared<std::int8_t>(kInputs * kOutputs, queue);
  auto* y = sycl::malloc_shared<std::uint8_t>(kBatch * kOutputs, queue);
  auto* scale = sycl::malloc_shared<float>(kOutputs, queue);
  auto* bias = sycl::malloc_shared<float>(kOutputs, queue);
  std::generate_n(x, kBatch * kInputs, [] { return std::rand() % 255 - 127; });
  std::generate_n(w, kInputs * kOutputs, [] { return std::rand() % 255 - 127; });
  std::generate_n(scale, kOutputs, [] { return (std::rand() % 4 + 1) / 4096.0F; });
  std::generate_n(bias, kOutputs, [] { return std::rand() % 128; });

  const mem_shape_t<> per_column(kOutputs, 1, kOutputs);
  const Dequantize::arguments_t dequantize({scale, per_column, bias, per_column});
  const Layer::arguments_t arguments(kBatch, kInputs, kOutputs, x, kInputs, w, kOutputs, y, kOutputs,
                                     {dequantize, {}, {}});
  queue.parallel_for(Layer::get_nd_range(arguments), [=](sycl::nd_item<3> item) KERNEL_MAIN {
    slm_barrier_init<Layer>();
    Layer()(item, arguments);
  });
  queue.wait();

  int wrong = 0;
  for (std::uint32_t row = 0; row < kBatch; ++row) {
    for (std::uint32_t column = 0; column < kOutputs; ++column) {
      int sum = 0;
      for (std::uint32_t k = 0; k < kInputs; ++k) sum += x[row * kInputs + k] * w[k * kOutputs + column];
      const float expected = std::clamp(std::nearbyint(sum * scale[column] + bias[column]), 0.0F, 255.0F);
      wrong += y[row * kOutputs + column] != expected ? 1 : 0;
    }
  }
  std::printf("%u outputs, %d wrong\n", kBatch * kOutputs, wrong);
  for (void* memory : std::initializer_list<void*>{x, w, y, scale, bias}) sycl::free(memory, queue);
  return wrong == 0 ? 0 : 1;
}
