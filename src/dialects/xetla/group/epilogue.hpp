// Epilogues: from a sub-group's sums to its part of C.
#pragma once

#include "tilehost/dialects/xetla/group/tile_shape.hpp"
#include "tilehost/dialects/xetla/subgroup/composition.hpp"

namespace gpu::xetla::group {

template <gpu_arch kArch>
struct epilogue_policy_default {
  static constexpr gpu_arch arch_tag = kArch;
};

template <gpu_arch kArch>
struct epilogue_policy_unaligned {
  static constexpr gpu_arch arch_tag = kArch;
};

template <typename Op, gpu_arch kArch>
struct epilogue_policy_tile_op {
  using tile_op_t = Op;
  static constexpr gpu_arch arch_tag = kArch;
};

template <typename Dequantize, typename Op, typename Quantize, gpu_arch kArch, typename Dequantized = float>
struct epilogue_policy_quant_op {
  using dequant_op_t = Dequantize;
  using tile_op_t = Op;
  using quant_op_t = Quantize;
  using dtype_dequant = Dequantized;
  static constexpr gpu_arch arch_tag = kArch;
};

}  // namespace gpu::xetla::group

namespace tilehost::xetla {

// What a policy does between the sums and the tile that is stored.
template <typename Policy>
struct EpilogueSteps {
  static_assert(
      kIsOneOf<Policy, group::epilogue_policy_default<gpu_arch::Xe>, group::epilogue_policy_unaligned<gpu_arch::Xe>>,
      "epilogue_t: this is not an epilogue policy");
  using arguments_t = NoArguments;

  static void finish(auto& out, auto& sums, mem_coord_t<>, const arguments_t&, std::uint32_t, std::uint32_t) {
    subgroup::elemwise_cvt(out, sums);
  }
};

template <typename Op, gpu_arch kArch>
struct EpilogueSteps<group::epilogue_policy_tile_op<Op, kArch>> {
  using tile_op_t = Op;
  using arguments_t = WrappedArguments<Op>;

  static void finish(auto& out, auto& sums, mem_coord_t<> coord, const arguments_t& arguments, std::uint32_t slm_base,
                     std::uint32_t nbarrier_base) {
    Op()(sums, coord, arguments.tile_op_args, slm_base, nbarrier_base);
    subgroup::elemwise_cvt(out, sums);
  }
};

template <typename Dequantize, typename Op, typename Quantize, gpu_arch kArch, typename Dequantized>
struct EpilogueSteps<group::epilogue_policy_quant_op<Dequantize, Op, Quantize, kArch, Dequantized>> {
  using dequant_op_t = Dequantize;
  using tile_op_t = Op;
  using quant_op_t = Quantize;
  using dtype_dequant = Dequantized;

  struct arguments_t {
    typename Dequantize::arguments_t dequant_op_args;
    typename Op::arguments_t tile_op_args;
    typename Quantize::arguments_t quant_op_args;
  };

  template <typename Sums>
  static void finish(auto& out, Sums& sums, mem_coord_t<> coord, const arguments_t& arguments, std::uint32_t slm_base,
                     std::uint32_t nbarrier_base) {
    const Borrowed<subgroup::tile_t<Dequantized, typename Sums::tile_desc>> values;
    Dequantize()(*values, sums, coord, arguments.dequant_op_args, slm_base, nbarrier_base);
    Op()(*values, coord, arguments.tile_op_args, slm_base, nbarrier_base);
    Quantize()(out, *values, coord, arguments.quant_op_args, slm_base, nbarrier_base);
  }
};

}  // namespace tilehost::xetla

namespace gpu::xetla::group {

template <typename Policy, typename Shape, typename Output>
class epilogue_t : public host::EpilogueSteps<Policy> {
 public:
  using epilogue_policy = Policy;
  using tile_shape = Shape;
  using mem_desc_c_t = Output;
  using work_group_t = typename Shape::work_group_t;
  using arguments_t = typename host::EpilogueSteps<Policy>::arguments_t;
  static constexpr gpu_arch arch_tag = Policy::arch_tag;
  static constexpr std::uint32_t barrier_count = 0;
  static constexpr std::uint32_t slm_size = 0;
  static constexpr msg_type msg_type_c = Output::is_local ? msg_type::scatter
                                         : std::is_same_v<Policy, epilogue_policy_unaligned<arch_tag>>
                                             ? msg_type::unaligned_2d
                                             : msg_type::block_2d;

  template <typename Sums>
  void operator()(work_group_t member, Sums& sums, Output output, const arguments_t& arguments = {},
                  std::uint32_t slm_base = 0, std::uint32_t nbarrier_base = 0) const {
    using Desc = typename Sums::tile_desc;
    output.coord = host::corner_of<Shape>(member, output.coord);
    const subgroup::mem_payload_t<Output, Desc, msg_type_c, arch_tag> payload(output);
    host::expect_store(host::kLayoutOf<Desc>, payload.surface());
    const host::Borrowed<subgroup::tile_t<typename Output::dtype, Desc>> out;
    this->finish(*out, sums, output.coord, arguments, slm_base, nbarrier_base);
    subgroup::tile_store(*out, payload);
  }
};

}  // namespace gpu::xetla::group
