// Products of small whole numbers, which are exact in any order.
#include "xetla/support.hpp"

namespace tilehost::testing {
namespace {

using namespace group;
using namespace kernel;
using Gemm = XetlaTest;
using Swizzle = group_swizzle_default<kXe>;
using Shape = tile_shape_t<64, 48, 32, 24>;
using Store = epilogue_policy_default<kXe>;

template <typename T, mem_layout kA = kByRows, mem_layout kB = kByRows, mma_engine kEngine = mma_engine::xmx,
          int kAlignment = 8, mem_space kSpaceA = mem_space::global>
using Product = typename gemm_selector_t<T, T, kA, kB, kSpaceA, mem_space::global, kAlignment, kAlignment,
                                         std::conditional_t<sizeof(T) == 1, int, float>, Shape, 32, kEngine, kXe>::gemm;

template <typename Dispatch, typename Product, typename Policy = Store>
using Universal = gemm_universal_t<Dispatch, Product, epilogue_t<Policy, Shape, Desc<float>>>;

template <typename Kernel, typename T, mem_layout kA = kByRows, mem_layout kB = kByRows>
void expect_product(int m, int k, int n, const auto&... more) {
  const Matrix<T, kA> a(m, k, std::is_unsigned_v<T> ? 0 : -9, 9);
  const Matrix<T, kB> b(k, n, std::is_unsigned_v<T> ? 0 : -7, 7);
  const Matrix<float> c(m, n, 1, 1);
  const typename Kernel::arguments_t arguments(m, k, n, a.data(), a.pitch(), b.data(), b.pitch(), c.data(), n, more...);
  ASSERT_TRUE(Kernel::can_implement(arguments));
  run_universal<Kernel>(arguments);
  expect_elements(c, [&](int row, int column) { return dot(a, b, row, column); });
}

template <typename T, mem_layout kA, mem_layout kB, mma_engine kEngine = mma_engine::xmx>
void expect_ragged_product() {
  expect_product<Universal<dispatch_policy_default<Swizzle>, Product<T, kA, kB, kEngine>>, T, kA, kB>(104, 72, 88);
}

TEST_F(Gemm, TypesAndLayouts) {
  expect_ragged_product<std::int8_t, kByRows, kByRows>();
  expect_ragged_product<std::uint8_t, kByColumns, kByRows>();
  expect_ragged_product<bf16, kByRows, kByColumns>();
  expect_ragged_product<fp16, kByColumns, kByColumns>();
  expect_ragged_product<tf32, kByRows, kByRows>();
  expect_ragged_product<float, kByRows, kByRows, mma_engine::fpu>();
  expect_ragged_product<bf16, kByRows, kByRows, mma_engine::fpu>();
}

TEST_F(Gemm, OddSizesNeedTheUnalignedPolicies) {
  using Unaligned = Universal<dispatch_policy_default<Swizzle>, Product<bf16, kByRows, kByRows, mma_engine::xmx, 1>,
                              epilogue_policy_unaligned<kXe>>;
  expect_product<Unaligned, bf16>(49, 301, 67);
  expect_product<Unaligned, bf16>(1, 1, 1);
  using Aligned = Universal<dispatch_policy_default<Swizzle>, Product<bf16>>;
  EXPECT_FALSE(Aligned::can_implement(Aligned::arguments_t(49, 301, 64, nullptr, 301, nullptr, 64, nullptr, 64)));
}

TEST_F(Gemm, DispatchPolicies) {
  expect_product<Universal<dispatch_policy_kslicing<Swizzle, 2, 4>, Product<bf16>>, bf16>(50, 96, 80, nullptr, nullptr);
  expect_product<Universal<dispatch_policy_default<group_swizzle_snake<2, kXe>>, Product<bf16>>, bf16>(100, 32, 300);
  const dispatch_policy_stream_k<kXe> split{100, 64, 96, 48, 32, 64, 24, 32};
  expect_product<Universal<dispatch_policy_stream_k<kXe>, Product<bf16>>, bf16>(100, 64, 96, nullptr, 0, nullptr, 0,
                                                                                split);
}

TEST_F(Gemm, OptionsChooseTheKernel) {
  using Options =
      dict_t<elem_v_t<tune_key::param_optimizer_type, tune_key_value::param_optimizer_decision_tree>,
             elem_v_t<tune_key::dispatch_policy, tune_key_value::dispatch_policy_kslicing>,
             elem_v_t<tune_key::local_kslicing_ratio, 2>>::update_t<elem_v_t<tune_key::local_kslicing_ratio, 4>>;
  using Kernel = default_gemm_t<bf16, kByRows, 8, bf16, kByRows, 8, float, kByRows, 8, float, kXe, Options>;
  EXPECT_EQ(Kernel::get_local_range(), sycl::range<3>(4, 4, 2));
  expect_product<Kernel, bf16>(70, 64, 96, nullptr, nullptr);
}

TEST_F(Gemm, ALaterLaunchSeesANewB) {
  using Kernel = Universal<dispatch_policy_default<Swizzle>, Product<bf16>>;
  const Matrix<bf16> a(400, 32, -9, 9);
  const Matrix<bf16> b(32, 64, -7, 7);
  const Matrix<float> c(400, 64);
  for (const int corner : {1, 2}) {
    b(0, 0) = corner;
    run_universal<Kernel>({400, 32, 64, a.data(), 32, b.data(), 64, c.data(), 64});
    expect_elements(c, [&](int row, int column) { return dot(a, b, row, column); });
  }
}

TEST_F(Gemm, AWorkGroupSeesItsOwnStoreToB) {
  using Sums = Product<bf16>::matAcc_t;
  const Matrix<bf16> a(48, 48, -1, 1);
  const Matrix<bf16> first_b(48, 64, -1, 1);
  const Matrix<bf16> b(48, 64, -1, 1);
  const Matrix<float> c(48, 64);
  sycl::queue().parallel_for(sycl::nd_range<3>({1, 2, 4}, {1, 1, 4}), [&](sycl::nd_item<3> item) {
    if (item.get_group(1) != 0) return;
    const int id = static_cast<int>(item.get_local_linear_id());
    Sums sums(0);
    Product<bf16>()(id, sums, {a.desc(), b.desc(), 2});
    item.barrier();
    epilogue_t<Store, Shape, Desc<bf16>>()(id, sums, b.desc());
    item.barrier();
    Product<bf16>()(id, sums, {a.desc(), b.desc(), 2});
    epilogue_t<Store, Shape, Desc<float>>()(id, sums, c.desc());
  });
  expect_elements(b, [&](int row, int column) { return dot(a, first_b, row, column); });
  expect_elements(c, [&](int row, int column) { return b(row, column) + dot(a, b, row, column); });
}

TEST_F(Gemm, SubGroupsMayAskForDifferentProducts) {
  const Matrix<bf16> a(48, 128, -9, 9);
  const Matrix<bf16> b(128, 64, -7, 7);
  const Matrix<float> c(48, 64);
  run_work_group(4, [&](int id) {
    Product<bf16>::matAcc_t sums(static_cast<float>(id));
    const int first_steps = id == 1 || id == 2 ? 1 : id;
    Product<bf16>()(id, sums, {a.desc(), b.desc(), std::uint32_t(first_steps)});
    Product<bf16>()(id, sums, {a.desc(32 * first_steps, 0), b.desc(0, 32 * first_steps), 9});
    epilogue_t<Store, Shape, Desc<float>>()(id, sums, c.desc());
  });
  expect_elements(c, [&](int row, int column) {
    const int id = row / 24 * 2 + column / 32;
    return id + dot(a, b, row, column);
  });
}

TEST_F(Gemm, ReadsAFromSharedLocalMemoryThroughAFilter) {
  using Local = Desc<bf16, kByRows, mem_space::local>;
  using Filtered =
      gemm_t<Product<bf16>::compute_policy, Shape, Local, Desc<bf16>, pre_processing_matA_neg_filter_t<Shape, kXe>>;
  const Matrix<bf16> a(48, 32, -2, 2);
  const Matrix<bf16> b(32, 64, -2, 2);
  const Matrix<bf16> second(64, 64, -3, 3);
  const Matrix<float> c(48, 64);
  run_work_group(4, [&](int id) {
    const Local between(256, {64, 48, 64}, {0, 0});
    Filtered::matAcc_t sums(0);
    Product<bf16>()(id, sums, {a.desc(), b.desc(), 1});
    epilogue_t<Store, Shape, Local>()(id, sums, between);
    __esimd_barrier();
    sums.init(0);
    Filtered()(id, sums, {between, second.desc(), 2});
    epilogue_t<Store, Shape, Desc<float>>()(id, sums, c.desc());
  });
  expect_elements(c, [&](int row, int column) {
    double sum = 0;
    for (int k = 0; k < 64; ++k) sum += std::max(dot(a, b, row, k), 0.0) * second(k, column);
    return sum;
  });
}

TEST_F(Gemm, DequantizesInt4) {
  using Policy =
      compute_policy_int4_dequantize_xmx<compute_attr_t<fp16, fp16, float>, perf_tuning_knob_t<32>, fp16, int4x2, 32>;
  using Kernel = Universal<dispatch_policy_int4_dequantize_kslicing<Swizzle, 1, 2>,
                           gemm_t<Policy, Shape, Desc<fp16>, Desc<int4x2>>>;
  const Matrix<fp16> a(100, 96, -4, 4);
  const Matrix<int4x2> b(96, 72, 0, 255);
  const Matrix<fp16> scales(3, 144, 1, 16, 0.125);
  const Matrix<int4x2> zero_points(3, 72, 0, 255);
  const Matrix<float> c(100, 144);
  run_universal<Kernel>(
      {100, 96, 144, a.data(), 96, b.data(), 144, c.data(), 144, scales.data(), 144, zero_points.data(), 144});
  const auto nibble = [](const auto& pairs, int row, int column) {
    return pairs(row, column / 2) >> column % 2 * 4 & 15;
  };
  const auto weight = [&](int k, int column) {
    return (nibble(b, k, column) - nibble(zero_points, k / 32, column) - 1) * scales(k / 32, column);
  };
  expect_elements(c, [&](int row, int column) { return dot(a, weight, row, column); });
}

TEST(TensorFloat, RoundsToEvenAndConvertsToTheOtherFormats) {
  EXPECT_EQ(float(tf32(1 + 0x1p-11F)), 1);
  EXPECT_EQ(float(tf32(1 + 0x3p-11F)), 1 + 0x1p-9F);
  EXPECT_TRUE(std::isnan(float(tf32(__builtin_bit_cast(float, 0x7f800001)))));
  const tf32 values[] = {1.5F};
  EXPECT_EQ(float(std::vector<bf16>(values, values + 1)[0]), 1.5F);
}

}  // namespace
}  // namespace tilehost::testing
