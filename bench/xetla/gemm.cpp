// gemm_universal_t beside oneDNN. An argument picks the rows whose name has it.
#include <cstdio>
#include <random>
#include <xetla.hpp>

#include "problem.hpp"

using namespace gpu::xetla;

namespace {

constexpr gpu_arch kArch = gpu_arch::Xe;
using Square = group::tile_shape_t<256, 256, 64, 32>;
using Flat = group::tile_shape_t<512, 16, 32, 16>;
using Dequantize = subgroup::dequant_op_t<subgroup::scale_v_offset_v_op_t<float, float, kArch>, kArch>;
using Quantizing = group::epilogue_policy_quant_op<Dequantize, subgroup::none_op_t,
                                                   subgroup::quant_op_t<subgroup::none_op_t, kArch>, kArch>;

template <typename T, typename Shape>
double xetla_seconds(const Problem& problem) {
  constexpr bool kInt8 = sizeof(T) == 1;
  using Gemm = typename group::gemm_selector_t<T, T, mem_layout::row_major, mem_layout::row_major, mem_space::global,
                                               mem_space::global, 8, 8, std::conditional_t<kInt8, int, float>, Shape,
                                               32, sizeof(T) == 4 ? mma_engine::fpu : mma_engine::xmx, kArch>::gemm;
  using Epilogue = group::epilogue_t<std::conditional_t<kInt8, Quantizing, group::epilogue_policy_default<kArch>>,
                                     Shape, mem_desc_t<T, mem_layout::row_major, mem_space::global>>;
  using Kernel =
      kernel::gemm_universal_t<kernel::dispatch_policy_default<kernel::group_swizzle_default<kArch>>, Gemm, Epilogue>;
  const auto [kind, m, k, n, a, b, c, scales, offsets] = problem;
  typename Kernel::arguments_t arguments(m, k, n, static_cast<T*>(a), k, static_cast<T*>(b), n, static_cast<T*>(c), n);
  if constexpr (kInt8) {
    const mem_shape_t<> padded(div_round_up(n, 512) * 512, 1, n);
    arguments.epilogue_args.dequant_op_args = Dequantize::arguments_t({scales, padded, offsets, padded});
  }
  return best_seconds([&] {
    sycl::queue().parallel_for(Kernel::get_nd_range(arguments),
                               [=](sycl::nd_item<3> item) KERNEL_MAIN { Kernel()(item, arguments); });
  });
}

template <typename T>
T* random_array(std::size_t count, double step) {
  T* values = sycl::malloc_shared<T>(count, sycl::queue());
  std::minstd_rand random(count);
  std::generate_n(values, count, [&] { return static_cast<T>((static_cast<int>(random() % 255) - 127) * step); });
  return values;
}

struct Row {
  std::string name;
  Problem problem;
  double seconds;
};

template <typename T>
void measure(std::vector<Row>& rows, Kind kind, const std::string& type, const std::string& wanted) {
  constexpr std::uint32_t kSizes[][3] = {{2048, 2048, 2048}, {1, 4096, 4096}, {16, 4096, 4096}, {1001, 1016, 1048}};
  for (const auto& [m, k, n] : kSizes) {
    const std::string name = type + ' ' + std::to_string(m) + 'x' + std::to_string(k) + 'x' + std::to_string(n);
    if (name.find(wanted) == std::string::npos) continue;
    const Problem problem = {kind,
                             m,
                             k,
                             n,
                             random_array<T>(m * k, 1),
                             random_array<T>(k * n, 1),
                             random_array<T>(m * n, 0),
                             random_array<float>(n + 512, 1e-5),
                             random_array<float>(n + 512, 0.1)};
    rows.push_back({name, problem, m <= 16 ? xetla_seconds<T, Flat>(problem) : xetla_seconds<T, Square>(problem)});
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string wanted = argc > 1 ? argv[1] : "";
  std::vector<Row> rows;
  measure<std::int8_t>(rows, Kind::kInt8, "int8", wanted);
  measure<bf16>(rows, Kind::kBFloat16, "bf16", wanted);
  measure<float>(rows, Kind::kFloat, "f32", wanted);
  // oneDNN goes last, because its idle threads spin.
  std::printf("%-22s %12s %12s %7s\n", "m x k x n", "GOP/s", "oneDNN", "ratio");
  for (const auto& [name, problem, seconds] : rows) {
    const double work = 2e-9 * problem.m * problem.k * problem.n;
    std::printf("%-22s %12.1f", name.c_str(), work / seconds);
    if (const auto yardstick = onednn_seconds(problem)) {
      std::printf(" %12.1f %7.2f\n", work / *yardstick, *yardstick / seconds);
    } else {
      std::printf(" %12s\n", "has none");
    }
  }
}
