// gemm_universal_t: a whole product and its epilogue.
//
// Slicing k only keeps a GPU busy. Here the first slice sums all of k and the others return, so the launch has the
// shape that the policy asks for, and the scratch buffers stay as they were.
#pragma once

#include "tilehost/dialects/xetla/group/epilogue.hpp"
#include "tilehost/dialects/xetla/group/gemm.hpp"
#include "tilehost/dialects/xetla/kernel/dispatch.hpp"

namespace tilehost::xetla {

template <typename Gemm, typename Epilogue>
struct UniversalArguments {
  using BaseA = typename Gemm::mem_desc_a_t::base_t;
  using BaseB = typename Gemm::mem_desc_b_t::base_t;
  using BaseC = typename Epilogue::mem_desc_c_t::base_t;
  using SumsBase = mem_base_t<typename Gemm::dtype_mma_acc, mem_space::global>;
  using CountsBase = mem_base_t<std::uint32_t, mem_space::global>;
  using Finish = typename Epilogue::arguments_t;
  static constexpr bool host_callable = true;

  std::uint32_t matrix_m;
  std::uint32_t matrix_k;
  std::uint32_t matrix_n;
  BaseA matA_base;
  std::uint32_t matA_ld;
  BaseB matB_base;
  std::uint32_t matB_ld;
  BaseC matC_base;
  std::uint32_t matC_ld;
  Finish epilogue_args;
};

template <typename Swizzle, int kGlobalSlices, int kLocalSlices, typename Gemm, typename Epilogue>
class Universal {
  using Shape = typename Gemm::tile_shape;
  using A = typename Gemm::mem_desc_a_t;
  using B = typename Gemm::mem_desc_b_t;
  using C = typename Epilogue::mem_desc_c_t;
  using Policy = typename Gemm::compute_policy;
  static constexpr std::uint32_t kPerElementOfB = Dequantizes<Policy> ? 2 : 1;

  static_assert(std::is_same_v<Shape, typename Epilogue::tile_shape>,
                "gemm_universal_t: the product and the epilogue need one tile_shape");
  static_assert(kGlobalSlices > 0 && kLocalSlices > 0, "gemm_universal_t: a slicing ratio is at least 1");
  static_assert(Shape::work_group_t::size * kLocalSlices <= kMaxSubGroups, "a work-group has at most 32 sub-groups");

 public:
  using Common = UniversalArguments<Gemm, Epilogue>;

  static constexpr std::uint32_t get_barrier_count() { return Gemm::barrier_count + Epilogue::barrier_count; }
  static constexpr std::uint32_t get_slm_size() { return Gemm::slm_size + Epilogue::slm_size; }
  static std::size_t get_acc_buf_size(std::uint32_t m, std::uint32_t n) { return std::size_t{m} * n; }
  static std::size_t get_cnt_buf_size(std::uint32_t m, std::uint32_t n) {
    return get_group_range(m, n).size() / kGlobalSlices;
  }

  static sycl::range<3> get_local_range() { return {kLocalSlices, Shape::wg_size_y, Shape::wg_size_x}; }
  static sycl::range<3> get_group_range(std::uint32_t m, std::uint32_t n) {
    std::uint32_t rows = div_round_up(m, Shape::wg_tile_size_y);
    std::uint32_t columns = div_round_up(n, Shape::wg_tile_size_x);
    Swizzle::update_group_range(rows, columns);
    return {kGlobalSlices, rows, columns};
  }
  static sycl::nd_range<3> get_nd_range(const Common& arguments) {
    return {get_group_range(arguments.matrix_m, arguments.matrix_n) * get_local_range(), get_local_range()};
  }

  static bool can_implement(const Common& of) {
    return can_address<A>(Gemm::msg_type_a, of.matA_base, of.matrix_k, of.matrix_m, of.matA_ld) &&
           can_address<B>(Gemm::msg_type_b, of.matB_base, of.matrix_n / kPerElementOfB, of.matrix_k,
                          of.matB_ld / kPerElementOfB) &&
           can_address<C>(Epilogue::msg_type_c, of.matC_base, of.matrix_n, of.matrix_m, of.matC_ld);
  }

 protected:
  static void run(sycl::nd_item<3>& item, const auto& of, std::uint32_t slm_base, std::uint32_t nbarrier_base) {
    if (kGlobalSlices > 1 && Swizzle::template get_tile_idx<0>(item) != 0) return;
    const typename Shape::work_group_t member(item.get_local_linear_id());
    if (member.get_id() >= member.size) return;
    const int top = Swizzle::template get_tile_idx<1>(item) * Shape::wg_tile_size_y;
    const int left = Swizzle::template get_tile_idx<2>(item) * Shape::wg_tile_size_x;
    const int left_in_b = left / kPerElementOfB;
    const std::uint32_t bottom = sycl::min(top + Shape::wg_tile_size_y, of.matrix_m);
    const std::uint32_t right = sycl::min(left + Shape::wg_tile_size_x, of.matrix_n);

    typename Gemm::arguments_t product;
    product.matA_base_desc = {of.matA_base, {of.matrix_k, bottom, of.matA_ld}, {0, top}};
    product.matB_base_desc = {
        of.matB_base, {right / kPerElementOfB, of.matrix_k, of.matB_ld / kPerElementOfB}, {left_in_b, 0}};
    product.inner_loop_count = div_round_up(of.matrix_k, Gemm::k_stride);
    if constexpr (Dequantizes<Policy>) {
      const std::uint32_t rows = div_round_up(of.matrix_k, Policy::dequant_s);
      product.scale_base_desc = {of.scale_base, {right, rows, of.scale_ld}, {left, 0}};
      product.zero_pt_base_desc = {of.zero_pt_base, {right / 2, rows, of.zero_pt_ld / 2}, {left_in_b, 0}};
    }
    const Borrowed<typename Gemm::matAcc_t> sums(Gemm::multiply(member, nullptr, product));
    Epilogue()(member, *sums, C(of.matC_base, {right, bottom, of.matC_ld}, {left, top}), of.epilogue_args,
               slm_base + Gemm::slm_size, nbarrier_base + Gemm::barrier_count);
  }

 private:
  template <typename Desc>
  static bool can_address(msg_type message, typename Desc::base_t base, std::uint32_t columns, std::uint32_t rows,
                          std::uint32_t pitch) {
    return message != msg_type::block_2d || kernel::block_2d<gpu_arch::Xe, typename Desc::dtype>::check_tensor(
                                                (std::uintptr_t)base.base, Desc::is_col_major ? rows : columns,
                                                Desc::is_col_major ? columns : rows, pitch);
  }
};

}  // namespace tilehost::xetla

namespace gpu::xetla::kernel {

template <typename Dispatch, typename Gemm, typename Epilogue>
class gemm_universal_t;

template <typename Swizzle, typename Gemm, typename Epilogue>
class gemm_universal_t<dispatch_policy_default<Swizzle>, Gemm, Epilogue>
    : public host::Universal<Swizzle, 1, 1, Gemm, Epilogue> {
  using Common = host::UniversalArguments<Gemm, Epilogue>;

 public:
  struct arguments_t : Common {
    arguments_t() = default;
    arguments_t(std::uint32_t m, std::uint32_t k, std::uint32_t n, typename Common::BaseA a, std::uint32_t lda,
                typename Common::BaseB b, std::uint32_t ldb, typename Common::BaseC c, std::uint32_t ldc,
                typename Common::Finish finish = {})
        : Common{m, k, n, a, lda, b, ldb, c, ldc, finish} {}
  };

  void operator()(sycl::nd_item<3>& item, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    this->run(item, arguments, slm_base, nbarrier_base);
  }
};

template <typename Swizzle, int kGlobal, int kLocal, typename Gemm, typename Epilogue>
class gemm_universal_t<dispatch_policy_kslicing<Swizzle, kGlobal, kLocal>, Gemm, Epilogue>
    : public host::Universal<Swizzle, kGlobal, kLocal, Gemm, Epilogue> {
  using Common = host::UniversalArguments<Gemm, Epilogue>;

 public:
  struct arguments_t : Common {
    typename Common::SumsBase acc_base;
    typename Common::CountsBase cnt_base;

    arguments_t() = default;
    arguments_t(std::uint32_t m, std::uint32_t k, std::uint32_t n, typename Common::BaseA a, std::uint32_t lda,
                typename Common::BaseB b, std::uint32_t ldb, typename Common::BaseC c, std::uint32_t ldc,
                typename Common::SumsBase sums = {}, typename Common::CountsBase counts = {},
                typename Common::Finish finish = {})
        : Common{m, k, n, a, lda, b, ldb, c, ldc, finish}, acc_base(sums), cnt_base(counts) {}
  };

  void operator()(sycl::nd_item<3>& item, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    this->run(item, arguments, slm_base, nbarrier_base);
  }
};

template <typename Swizzle, int kGlobal, int kLocal, typename Gemm, typename Epilogue>
class gemm_universal_t<dispatch_policy_int4_dequantize_kslicing<Swizzle, kGlobal, kLocal>, Gemm, Epilogue>
    : public host::Universal<Swizzle, kGlobal, kLocal, Gemm, Epilogue> {
  using Common = host::UniversalArguments<Gemm, Epilogue>;
  using ScalesBase = mem_base_t<typename Gemm::compute_policy::dtype_scale, mem_space::global>;
  using ZeroPointsBase = mem_base_t<int4x2, mem_space::global>;

 public:
  // Leading dimensions count 4-bit values.
  struct arguments_t : Common {
    ScalesBase scale_base;
    std::uint32_t scale_ld;
    ZeroPointsBase zero_pt_base;
    std::uint32_t zero_pt_ld;
    typename Common::SumsBase acc_base;
    typename Common::CountsBase cnt_base;

    arguments_t() = default;
    arguments_t(std::uint32_t m, std::uint32_t k, std::uint32_t n, typename Common::BaseA a, std::uint32_t lda,
                typename Common::BaseB b, std::uint32_t ldb, typename Common::BaseC c, std::uint32_t ldc,
                ScalesBase scales, std::uint32_t scale_ld, ZeroPointsBase zero_points, std::uint32_t zero_pt_ld,
                typename Common::SumsBase sums = {}, typename Common::CountsBase counts = {},
                typename Common::Finish finish = {})
        : Common{m, k, n, a, lda, b, ldb, c, ldc, finish},
          scale_base(scales),
          scale_ld(scale_ld),
          zero_pt_base(zero_points),
          zero_pt_ld(zero_pt_ld),
          acc_base(sums),
          cnt_base(counts) {}
  };

  void operator()(sycl::nd_item<3>& item, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    this->run(item, arguments, slm_base, nbarrier_base);
  }
};

template <gpu_arch kArch, typename Gemm, typename Epilogue>
class gemm_universal_t<dispatch_policy_stream_k<kArch>, Gemm, Epilogue>
    : public host::Universal<group_swizzle_default<kArch>, 1, 1, Gemm, Epilogue> {
  using Common = host::UniversalArguments<Gemm, Epilogue>;
  using Split = dispatch_policy_stream_k<kArch>;

 public:
  struct arguments_t : Common {
    Split stream_k_args;

    arguments_t() = default;
    arguments_t(std::uint32_t m, std::uint32_t k, std::uint32_t n, typename Common::BaseA a, std::uint32_t lda,
                typename Common::BaseB b, std::uint32_t ldb, typename Common::BaseC c, std::uint32_t ldc,
                typename Common::SumsBase, std::uint32_t /*sums_ld*/, typename Common::CountsBase,
                std::uint32_t /*counts_ld*/, const Split& split, typename Common::Finish finish = {})
        : Common{m, k, n, a, lda, b, ldb, c, ldc, finish}, stream_k_args(split) {}
  };

  static std::size_t get_acc_buf_size(const Split& split) { return std::size_t{split.matrix_m} * split.matrix_n; }
  static std::size_t get_cnt_buf_size(const Split& split) { return split.get_num_active_groups(); }

  void operator()(sycl::nd_item<3>& item, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    this->run(item, arguments, slm_base, nbarrier_base);
  }
};

}  // namespace gpu::xetla::kernel
