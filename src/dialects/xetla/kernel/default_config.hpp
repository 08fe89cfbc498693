// Products and epilogues from a dictionary of options. Every option given is kept, and the rest take defaults.
#pragma once

#include "tilehost/dialects/xetla/core/dict.hpp"
#include "tilehost/dialects/xetla/kernel/gemm_universal.hpp"

namespace gpu::xetla {

enum class tune_key : std::uint8_t {
  data_type_a,
  memory_layout_a,
  memory_alignment_a,
  memory_space_a,
  data_type_b,
  memory_layout_b,
  memory_alignment_b,
  memory_space_b,
  data_type_c,
  memory_layout_c,
  memory_alignment_c,
  memory_space_c,
  data_type_acc,
  global_kslicing_ratio,
  local_kslicing_ratio,
  wg_tile_shape,
  wg_tile_k,
  sg_tile_shape,
  pre_processing,
  prefetch_distance,
  periodic_sync_interval,
  mma_engine,
  gpu_arch,
  epilogue_policy,
  dispatch_policy,
  group_swizzle_policy,
  param_optimizer_type,
  source_location,
};

enum class tune_key_value : std::uint8_t {
  pre_processing_default,
  pre_processing_mata_neg_filter,
  dispatch_policy_default,
  dispatch_policy_kslicing,
  dispatch_policy_stream_k,
  param_optimizer_dummy,
  param_optimizer_decision_tree,
};

}  // namespace gpu::xetla

namespace tilehost::xetla {

using DefaultOptions =
    dict_t<elem_t_t<tune_key::wg_tile_shape, shape<256, 256>>, elem_t_t<tune_key::sg_tile_shape, shape<64, 32>>,
           elem_v_t<tune_key::wg_tile_k, 32>, elem_v_t<tune_key::prefetch_distance, 3>,
           elem_v_t<tune_key::periodic_sync_interval, 8>, elem_v_t<tune_key::global_kslicing_ratio, 1>,
           elem_v_t<tune_key::local_kslicing_ratio, 1>, elem_v_t<tune_key::mma_engine, mma_engine::xmx>,
           elem_v_t<tune_key::pre_processing, tune_key_value::pre_processing_default>,
           elem_v_t<tune_key::dispatch_policy, tune_key_value::dispatch_policy_default>,
           elem_v_t<tune_key::param_optimizer_type, tune_key_value::param_optimizer_dummy>,
           elem_t_t<tune_key::epilogue_policy, group::epilogue_policy_default<gpu_arch::Xe>>,
           elem_t_t<tune_key::group_swizzle_policy, kernel::group_swizzle_default<gpu_arch::Xe>>>;

template <typename Given, gpu_arch kArch>
class Configuration {
  using Options = DefaultOptions::update_dict_t<Given>;
  template <tune_key kKey>
  using TypeOf = typename Options::template find_elem_t<kKey>::type;
  template <tune_key kKey>
  static constexpr auto kValueOf = Options::template find_elem_v<kKey>;

  // With no decision tree a kernel takes the arguments of k-slicing, whatever its ratios.
  static constexpr bool kHasTree =
      kValueOf<tune_key::param_optimizer_type> == tune_key_value::param_optimizer_decision_tree;
  static constexpr tune_key_value kDispatch = kValueOf<tune_key::dispatch_policy>;
  static constexpr bool kStreams = kDispatch == tune_key_value::dispatch_policy_stream_k;
  static constexpr bool kSlices = kDispatch == tune_key_value::dispatch_policy_kslicing || !(kHasTree || kStreams);
  static constexpr int kLocalSlices = kSlices ? kValueOf<tune_key::local_kslicing_ratio> : 1;

  using Group = TypeOf<tune_key::wg_tile_shape>;
  using SubGroup = TypeOf<tune_key::sg_tile_shape>;
  // Local slices share a work-group's 32 sub-groups, so each has a smaller tile.
  using Shape = std::conditional_t<
      kLocalSlices == 1,
      group::tile_shape_t<Group::template dim<0>(), Group::template dim<1>(), SubGroup::template dim<0>(),
                          SubGroup::template dim<1>()>,
      group::tile_shape_t<kLocalSlices == 2 ? 128 : 64, kLocalSlices <= 4 ? 64 : 256 / kLocalSlices, 32, 16>>;
  using Knobs = group::perf_tuning_knob_t<kValueOf<tune_key::wg_tile_k>, kValueOf<tune_key::prefetch_distance>,
                                          kValueOf<tune_key::periodic_sync_interval>>;
  using Filter =
      std::conditional_t<kValueOf<tune_key::pre_processing> == tune_key_value::pre_processing_mata_neg_filter,
                         group::pre_processing_matA_neg_filter_t<Shape, kArch>,
                         group::pre_processing_default_t<Shape, kArch>>;
  using Swizzle = TypeOf<tune_key::group_swizzle_policy>;

 public:
  template <typename A, typename B, typename Sum>
  using Gemm =
      group::gemm_t<typename ChoosePolicy<A, B, group::compute_attr_t<typename A::dtype, typename B::dtype, Sum>, Knobs,
                                          kValueOf<tune_key::mma_engine>, kArch>::Type,
                    Shape, A, B, Filter>;
  template <typename C>
  using Epilogue = group::epilogue_t<TypeOf<tune_key::epilogue_policy>, Shape, C>;
  using Dispatch = std::conditional_t<
      kSlices, kernel::dispatch_policy_kslicing<Swizzle, kValueOf<tune_key::global_kslicing_ratio>, kLocalSlices>,
      std::conditional_t<kStreams, kernel::dispatch_policy_stream_k<kArch>, kernel::dispatch_policy_default<Swizzle>>>;
};

template <typename Options, typename Group, std::uint32_t kStride, gpu_arch kArch>
using GroupConfiguration = Configuration<typename Options::template update_t<elem_t_t<tune_key::wg_tile_shape, Group>,
                                                                             elem_v_t<tune_key::wg_tile_k, kStride>>,
                                         kArch>;

}  // namespace tilehost::xetla

namespace gpu::xetla::kernel {

template <typename A, mem_layout kLayoutA, std::uint32_t kAlignmentA, typename B, mem_layout kLayoutB,
          std::uint32_t kAlignmentB, typename C, mem_layout kLayoutC, std::uint32_t kAlignmentC, typename Sum,
          gpu_arch kArch = gpu_arch::Xe, typename Options = dict_t<>>
struct default_gemm_config_t {
  using gemm_t =
      typename host::Configuration<Options,
                                   kArch>::template Gemm<mem_desc_t<A, kLayoutA, mem_space::global, kAlignmentA>,
                                                         mem_desc_t<B, kLayoutB, mem_space::global, kAlignmentB>, Sum>;
  using epilogue_t =
      typename host::Configuration<Options,
                                   kArch>::template Epilogue<mem_desc_t<C, kLayoutC, mem_space::global, kAlignmentC>>;
  using dispatch_policy = typename host::Configuration<Options, kArch>::Dispatch;
  using type = gemm_universal_t<dispatch_policy, gemm_t, epilogue_t>;
};

template <typename A, mem_layout kLayoutA, std::uint32_t kAlignmentA, typename B, mem_layout kLayoutB,
          std::uint32_t kAlignmentB, typename C, mem_layout kLayoutC, std::uint32_t kAlignmentC, typename Sum,
          gpu_arch kArch = gpu_arch::Xe, typename Options = dict_t<>>
using default_gemm_t = typename default_gemm_config_t<A, kLayoutA, kAlignmentA, B, kLayoutB, kAlignmentB, C, kLayoutC,
                                                      kAlignmentC, Sum, kArch, Options>::type;

}  // namespace gpu::xetla::kernel

namespace gpu::xetla::group {

template <typename A, mem_layout kLayoutA, std::uint32_t kAlignmentA, mem_space kSpaceA, typename B,
          mem_layout kLayoutB, std::uint32_t kAlignmentB, mem_space kSpaceB, typename Sum, typename Group,
          std::uint32_t kStride, gpu_arch kArch = gpu_arch::Xe, typename Options = dict_t<>>
using default_gemm_selector_t = typename host::GroupConfiguration<Options, Group, kStride, kArch>::template Gemm<
    mem_desc_t<A, kLayoutA, kSpaceA, kAlignmentA>, mem_desc_t<B, kLayoutB, kSpaceB, kAlignmentB>, Sum>;

template <typename C, mem_layout kLayout, std::uint32_t kAlignment, mem_space kSpace, typename Group,
          std::uint32_t kStride, gpu_arch kArch = gpu_arch::Xe, typename Options = dict_t<>>
using default_epilogue_selector_t =
    typename host::GroupConfiguration<Options, Group, kStride,
                                      kArch>::template Epilogue<mem_desc_t<C, kLayout, kSpace, kAlignment>>;

}  // namespace gpu::xetla::group
