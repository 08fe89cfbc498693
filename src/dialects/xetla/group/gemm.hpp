// gemm_t: a work-group's matrix product, and the policies that describe it.
#pragma once

#include "tilehost/dialects/xetla/group/tile_shape.hpp"
#include "tilehost/dialects/xetla/subgroup/tile.hpp"

namespace tilehost::xetla {

template <typename Types, typename Knobs, gpu_arch kArch, mma_engine kEngine, msg_type kMessage>
struct ComputePolicy {
  using compute_attr = Types;
  using perf_tuning_knob = Knobs;
  using dtype_mma_a = typename Types::dtype_a;
  using dtype_mma_b = typename Types::dtype_b;
  using dtype_mma_acc = typename Types::dtype_acc;
  static constexpr int k_stride = Knobs::k_stride;
  static constexpr int stages = Knobs::stages;
  static constexpr int sync_freq = Knobs::sync_freq;
  static constexpr gpu_arch arch_tag = kArch;

  static constexpr bool kUsesXmx = kEngine == mma_engine::xmx;
  static constexpr msg_type kGlobalMessage = kMessage;
};

template <typename Policy>
concept Dequantizes = Policy::is_int4_matB_policy;

template <typename Policy, typename A, typename B>
struct GemmArguments {
  A matA_base_desc;
  B matB_base_desc;
  std::uint32_t inner_loop_count;

  GemmArguments() = default;
  GemmArguments(A a, B b, std::uint32_t steps) : matA_base_desc(a), matB_base_desc(b), inner_loop_count(steps) {}
  void init(A a, B b, std::uint32_t steps) { *this = {a, b, steps}; }
};

// The descriptors of B and of the zero points count pairs along x.
template <Dequantizes Policy, typename A, typename B>
struct GemmArguments<Policy, A, B> {
  A matA_base_desc;
  B matB_base_desc;
  std::uint32_t inner_loop_count;
  GlobalMatrix<typename Policy::dtype_scale> scale_base_desc;
  GlobalMatrix<typename Policy::dtype_zero_pt> zero_pt_base_desc;
};

}  // namespace tilehost::xetla

namespace gpu::xetla::group {

template <typename A, typename B, typename Sum>
struct compute_attr_t {
  using dtype_a = A;
  using dtype_b = B;
  using dtype_acc = Sum;
};

template <int kStride = 8, int kStages = 3, int kSyncEvery = 0>
struct perf_tuning_knob_t {
  static constexpr int k_stride = kStride;
  static constexpr int stages = kStages;
  static constexpr int sync_freq = kSyncEvery;
};

template <typename Types, typename Knobs, gpu_arch kArch>
struct compute_policy_default_xmx : host::ComputePolicy<Types, Knobs, kArch, mma_engine::xmx, msg_type::block_2d> {};

template <typename Types, typename Knobs, gpu_arch kArch = gpu_arch::Xe>
struct compute_policy_unaligned_xmx
    : host::ComputePolicy<Types, Knobs, kArch, mma_engine::xmx, msg_type::unaligned_2d> {};

template <typename Types, typename Knobs, gpu_arch kArch>
struct compute_policy_default_fpu : host::ComputePolicy<Types, Knobs, kArch, mma_engine::fpu, msg_type::block_2d> {};

template <typename Types, typename Knobs, typename Scale, typename ZeroPoint, int kRowsPerScale,
          gpu_arch kArch = gpu_arch::Xe>
struct compute_policy_int4_dequantize_xmx : compute_policy_default_xmx<Types, Knobs, kArch> {
  static_assert(kRowsPerScale > 0 && kRowsPerScale * sizeof(typename Types::dtype_b) % 32 == 0,
                "the rows that share a scale must be a multiple of 32 bytes");
  static_assert(std::is_same_v<ZeroPoint, int4x2>, "zero points must be int4x2");

  using dtype_scale = Scale;
  using dtype_zero_pt = ZeroPoint;
  static constexpr bool is_int4_matB_policy = true;
  static constexpr std::uint32_t dequant_s = kRowsPerScale;
};

template <typename Shape, gpu_arch>
struct pre_processing_default_t {};

// Negative elements of A count as zero.
template <typename Shape, gpu_arch>
struct pre_processing_matA_neg_filter_t {};

template <typename Policy, typename Shape, typename A, typename B,
          typename Filter = pre_processing_default_t<Shape, Policy::arch_tag>>
class gemm_t {
 public:
  using compute_policy = Policy;
  using tile_shape = Shape;
  using mem_desc_a_t = A;
  using mem_desc_b_t = B;
  using pre_processing_t = Filter;
  using work_group_t = typename Shape::work_group_t;
  using dtype_a = typename A::dtype;
  using dtype_b = typename B::dtype;
  using dtype_mma_acc = typename Policy::dtype_mma_acc;
  using arguments_t = host::GemmArguments<Policy, A, B>;
  using matAcc_tile_desc_t = subgroup::tile_desc_t<Shape::sg_tile_size_x, Shape::sg_tile_size_y, host::kSumBlock,
                                                   sycl::min(Shape::sg_tile_size_y, std::uint32_t{host::kSumBlock})>;
  using matAcc_t = subgroup::tile_t<dtype_mma_acc, matAcc_tile_desc_t>;

  static constexpr gpu_arch arch_tag = Policy::arch_tag;
  static constexpr std::uint32_t k_stride = Policy::k_stride;
  static constexpr bool is_col_major_a = A::is_col_major;
  static constexpr bool is_col_major_b = B::is_col_major;
  static constexpr msg_type msg_type_a = A::is_local ? msg_type::scatter : Policy::kGlobalMessage;
  static constexpr msg_type msg_type_b = B::is_local ? msg_type::scatter : Policy::kGlobalMessage;
  static constexpr std::uint32_t slm_size = 0;
  // Periodic barriers carry no data, so they are not run. They keep their ids: one for each row and column that has
  // several sub-groups.
  static constexpr std::uint32_t barrier_count =
      Policy::sync_freq == 0
          ? 0
          : (Shape::wg_size_x > 1 ? Shape::wg_size_y : 0) + (Shape::wg_size_y > 1 ? Shape::wg_size_x : 0);

  static int get_matC_offset_x(work_group_t member) { return host::corner_of<Shape>(member).x; }
  static int get_matC_offset_y(work_group_t member) { return host::corner_of<Shape>(member).y; }

  void operator()(work_group_t member, matAcc_t& sums, const arguments_t& arguments, std::uint32_t /*slm_base*/ = 0,
                  std::uint32_t /*nbarrier_base*/ = 0) const {
    multiply(member, sums.reg.data(), arguments);
  }

  // With no sums to add to, it returns borrowed ones.
  static void* multiply(work_group_t member, void* sums, const arguments_t& arguments) {
    host::Product product = {
        host::surface_of(arguments.matA_base_desc, host::edges_of(msg_type_a)),
        host::surface_of(arguments.matB_base_desc, host::edges_of(msg_type_b)),
        std::int64_t{arguments.inner_loop_count} * k_stride,
        Shape::sg_tile_size_x,
        Shape::sg_tile_size_y,
        tilehost::numeric::dtype_of<Input>,
        Policy::kUsesXmx && sizeof(Input) == 4 && !(host::kIsOneOf<dtype_a, tf32> && host::kIsOneOf<dtype_b, tf32>),
        kFiltersA,
        sums == nullptr};
    if constexpr (host::Dequantizes<Policy>) {
      product.rows_per_scale = Policy::dequant_s;
      product.scales = host::surface_of(arguments.scale_base_desc, host::Edges::kIgnored);
      product.zero_points = host::surface_of(arguments.zero_pt_base_desc, host::Edges::kIgnored);
    }
    return host::multiply(sums, product, member.get_id() % Shape::wg_size_x, member.get_id() / Shape::wg_size_x);
  }

 private:
  using Input = typename Policy::dtype_mma_a;
  static constexpr bool kFiltersA = std::is_same_v<Filter, pre_processing_matA_neg_filter_t<Shape, arch_tag>>;

  static_assert(kFiltersA || std::is_same_v<Filter, pre_processing_default_t<Shape, arch_tag>>,
                "gemm_t: pre-processing of your own is not implemented");
  static_assert(std::is_same_v<Input, typename Policy::dtype_mma_b>, "gemm_t multiplies A and B in one type");
  static_assert(host::kIsOneOf<Input, std::int8_t, std::uint8_t>
                    ? host::kIsOneOf<dtype_mma_acc, std::int32_t, std::uint32_t>
                    : host::kIsOneOf<Input, bf16, fp16, tf32, float> && host::kIsOneOf<dtype_mma_acc, float>,
                "gemm_t sums 8-bit integers in int32_t, and bf16, fp16, tf32 or float in float");
  static_assert(host::Dequantizes<Policy> == std::is_same_v<dtype_b, int4x2>,
                "gemm_t: an int4x2 B goes with compute_policy_int4_dequantize_xmx");
  static_assert(!host::Dequantizes<Policy> || !B::is_col_major, "gemm_t: an int4x2 B must be row-major");
  static_assert(Policy::kUsesXmx || std::is_same_v<Input, float>, "gemm_t: the FPU multiplies in float");
  static_assert(Policy::kUsesXmx || !(A::is_local || B::is_local), "gemm_t: the FPU reads global memory only");
  static_assert(!(A::is_local && A::is_col_major) && !(B::is_local && B::is_col_major),
                "gemm_t: an operand in shared local memory must be row-major");
  static_assert(k_stride > 0 && k_stride * sizeof(Input) % 32 == 0, "gemm_t: k_stride must be a multiple of 32 bytes");
  static_assert(Shape::sg_tile_size_x % 16 == 0, "gemm_t: a sub-group's tile must be a multiple of 16 wide");
  static_assert(!Policy::kUsesXmx || Shape::sg_tile_size_y % 8 == 0 || Shape::sg_tile_size_y == 1,
                "gemm_t: an XMX tile must be 1 or a multiple of 8 high");
};

}  // namespace gpu::xetla::group

namespace tilehost::xetla {

template <typename A, typename B, typename Types, typename Knobs, mma_engine kEngine, gpu_arch kArch>
struct ChoosePolicy {
  static constexpr bool kAligned = A::alignment_in_bytes % 8 == 0 && B::alignment_in_bytes % 8 == 0;
  static_assert(kAligned || kEngine == mma_engine::xmx, "the FPU needs rows aligned to 8 bytes");

  using Type = std::conditional_t<kEngine == mma_engine::fpu, group::compute_policy_default_fpu<Types, Knobs, kArch>,
                                  std::conditional_t<kAligned, group::compute_policy_default_xmx<Types, Knobs, kArch>,
                                                     group::compute_policy_unaligned_xmx<Types, Knobs, kArch>>>;
};

}  // namespace tilehost::xetla

namespace gpu::xetla::group {

template <typename TypeA, typename TypeB, mem_layout kLayoutA, mem_layout kLayoutB, mem_space kSpaceA,
          mem_space kSpaceB, int kAlignmentA, int kAlignmentB, typename Sum, typename Shape, int kStride,
          mma_engine kEngine, gpu_arch kArch, int kStages = 3, int kSyncEvery = 0>
class gemm_selector_t {
  using A = mem_desc_t<TypeA, kLayoutA, kSpaceA, kAlignmentA>;
  using B = mem_desc_t<TypeB, kLayoutB, kSpaceB, kAlignmentB>;
  using Types =
      std::conditional_t<kEngine == mma_engine::fpu, compute_attr_t<Sum, Sum, Sum>, compute_attr_t<TypeA, TypeB, Sum>>;
  using Knobs = perf_tuning_knob_t<kStride, kStages, kSyncEvery>;

 public:
  using gemm = gemm_t<typename host::ChoosePolicy<A, B, Types, Knobs, kEngine, kArch>::Type, Shape, A, B>;
};

}  // namespace gpu::xetla::group
