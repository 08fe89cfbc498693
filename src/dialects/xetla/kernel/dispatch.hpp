// Dispatch policies: which work-group takes which tile of C.
#pragma once

#include "tilehost/dialects/xetla/core/types.hpp"
#include "tilehost/dialects/xetla/sycl/ranges.hpp"

namespace gpu::xetla::kernel {

template <gpu_arch kArch>
struct group_swizzle_default {
  static constexpr gpu_arch arch_tag = kArch;

  template <int kDim>
  static int get_tile_idx(const sycl::nd_item<3>& item) {
    return static_cast<int>(item.get_group(kDim));
  }
  static void update_group_range(std::uint32_t& /*rows*/, std::uint32_t& /*columns*/) {}
};

// Goes down one band of kBand columns of tiles, and up the next.
template <int kBand, gpu_arch kArch>
struct group_swizzle_snake : group_swizzle_default<kArch> {
  static_assert(kBand > 0 && 64 % kBand == 0, "group_swizzle_snake: the width must divide 64");

  template <int kDim>
  static int get_tile_idx(const sycl::nd_item<3>& item) {
    if constexpr (kDim == 0) return static_cast<int>(item.get_group(0));
    const std::size_t rows = item.get_group_range(1);
    const std::size_t columns = item.get_group_range(2);
    const std::size_t index = item.get_group(1) * columns + item.get_group(2);
    const std::size_t band = index / (rows * kBand);
    const std::size_t within = index % (rows * kBand);
    const std::size_t width = sycl::min(std::size_t{kBand}, columns - band * kBand);
    const std::size_t row = band % 2 == 0 ? within / width : rows - 1 - within / width;
    return static_cast<int>(kDim == 1 ? row : band * kBand + within % width);
  }
};

template <typename Swizzle>
struct dispatch_policy_default {
  using group_swizzle_policy = Swizzle;
  static constexpr gpu_arch arch_tag = Swizzle::arch_tag;
};

template <typename Swizzle, int kGlobal = 1, int kLocal = 1>
struct dispatch_policy_kslicing : dispatch_policy_default<Swizzle> {
  static constexpr int global_ratio = kGlobal;
  static constexpr int local_ratio = kLocal;
};

template <typename Swizzle, int kGlobal = 1, int kLocal = 1>
struct dispatch_policy_int4_dequantize_kslicing : dispatch_policy_default<Swizzle> {
  static constexpr int num_global_kslicing = kGlobal;
  static constexpr int num_local_kslicing = kLocal;
};

// Host threads take tiles as they come free, so there is no last wave to even out: each work-group has one whole tile.
template <gpu_arch kArch = gpu_arch::Xe>
struct dispatch_policy_stream_k {
  static constexpr gpu_arch arch_tag = kArch;

  std::uint32_t matrix_m;
  std::uint32_t matrix_k;
  std::uint32_t matrix_n;
  std::uint32_t wg_tile_m;
  std::uint32_t wg_tile_k;
  std::uint32_t wg_tile_n;
  std::uint32_t sg_tile_m;
  std::uint32_t sg_tile_n;
  std::uint32_t avail_xecores = 64;

  sycl::range<3> get_group_range() const {
    return {1, div_round_up(matrix_m, wg_tile_m), div_round_up(matrix_n, wg_tile_n)};
  }
  int get_num_active_groups() const { return static_cast<int>(get_group_range().size()); }
};

}  // namespace gpu::xetla::kernel
