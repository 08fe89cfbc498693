// Softmax along the rows of a work-group's tile.
#pragma once

#include "tilehost/dialects/xetla/core/raw_memory.hpp"
#include "tilehost/dialects/xetla/group/tile_shape.hpp"
#include "tilehost/dialects/xetla/subgroup/tile_ops.hpp"

namespace tilehost::xetla {

// Sub-groups that share rows exchange their partial results through shared local memory, with a barrier for each row
// of sub-groups.
template <typename T, typename Shape>
class RowExchange {
  static constexpr std::uint32_t kRows = Shape::sg_tile_size_y;
  static constexpr std::uint32_t kSharers = Shape::wg_size_x;
  static constexpr std::uint32_t kSlotBytes = kRows * sizeof(T);

 public:
  using tile_shape = Shape;
  using work_group_t = typename Shape::work_group_t;
  using dtype_acc = T;

  struct get_barrier_count {
    static constexpr std::uint32_t count = kSharers > 1 ? Shape::wg_size_y : 0;
  };
  struct get_slm_size {
    static constexpr std::uint32_t size = kSharers > 1 ? work_group_t::size* kSlotBytes : 0;
  };

 protected:
  template <reduce_op kOp, typename Tile>
  static Vector<T, kRows> reduce_rows(const Tile& tile, work_group_t member, std::uint32_t slm_base,
                                      std::uint32_t nbarrier_base) {
    Vector<T, kRows> result = reduce_own_rows<kOp>(tile);
    if constexpr (kSharers > 1) {
      const std::uint32_t team = member.get_id() / kSharers;
      const std::uint32_t slots = slm_base + team * kSharers * kSlotBytes;
      xetla_nbarrier_t<kSharers, kSharers> barrier;
      barrier.init_nbarrier(nbarrier_base + team);
      xetla_store_local<T, kRows>(slm_base + member.get_id() * kSlotBytes, result);
      barrier.arrive_wait();
      const auto all = xetla_load_local<T, kSharers * kRows>(slots);
      barrier.arrive_wait();
      for (std::uint32_t row = 0; row < kRows; ++row) result[row] = all[row];
      for (std::uint32_t sharer = 1; sharer < kSharers; ++sharer) {
#pragma GCC unroll 1
        for (std::uint32_t row = 0; row < kRows; ++row)
          result[row] = joined<kOp>(result[row], all[sharer * kRows + row]);
      }
    }
    return result;
  }

 private:
  // A maximum so far is never a NaN, which spares a test.
  template <reduce_op kOp>
  [[gnu::always_inline]] static T joined(T so_far, T value) {
    return kOp == reduce_op::sum ? static_cast<T>(so_far + value) : so_far < value ? value : so_far;
  }

  // The upper half of each row joins the lower, until one column is left.
  template <reduce_op kOp, int kWidth>
  [[gnu::always_inline]] static Vector<T, kRows> fold_rows(const Vector<T, kRows * kWidth>& rows) {
    if constexpr (kWidth == 1) {
      return rows;
    } else {
      constexpr int kLeft = kWidth - kWidth / 2;
      Vector<T, kRows * kLeft> lower;
#pragma GCC unroll 1
      for (std::uint32_t row = 0; row < kRows; ++row) {
        lower[row * kLeft + kLeft - 1] = rows[row * kWidth + kLeft - 1];
#pragma GCC unroll 8
        for (int i = 0; i < kWidth / 2; ++i) {
          lower[row * kLeft + i] = joined<kOp>(rows[row * kWidth + i], rows[row * kWidth + kLeft + i]);
        }
      }
      return fold_rows<kOp, kLeft>(lower);
    }
  }

  template <reduce_op kOp, typename Tile>
  static Vector<T, kRows> reduce_own_rows(const Tile& tile) {
    static_assert(std::is_same_v<typename Tile::dtype, T>, "softmax_t: the tile must have the policy's dtype_acc");
    constexpr int kWidth = Tile::block_size_x;
    Vector<T, kRows* kWidth> partial = kOp == reduce_op::sum ? 0.0F : -__builtin_inff();
    for_each_run<Tile, kWidth>([&](int lane, int row, int) {
#pragma GCC unroll 1
      for (int i = 0; i < kWidth; ++i)
        partial[row * kWidth + i] = joined<kOp>(partial[row * kWidth + i], tile.reg[lane + i]);
    });
    return fold_rows<kOp, kWidth>(partial);
  }
};

}  // namespace tilehost::xetla

namespace gpu::xetla::group {

template <typename T, gpu_arch = gpu_arch::Xe>
struct softmax_policy_fwd {};

template <typename In, typename T, gpu_arch = gpu_arch::Xe>
struct softmax_policy_bwd {};

template <typename Policy, typename Shape>
class softmax_t;

template <typename T, gpu_arch kArch, typename Shape>
class softmax_t<softmax_policy_fwd<T, kArch>, Shape> : public host::RowExchange<T, Shape> {
 public:
  struct arguments_t {
    T sqrt_dk_inv;
    arguments_t() = default;
    arguments_t(T scale) : sqrt_dk_inv(scale) {}
  };

  template <typename Tile>
  void operator()(typename Shape::work_group_t member, Tile& tile, mem_coord_t<>, const arguments_t& arguments,
                  std::uint32_t slm_base = 0, std::uint32_t nbarrier_base = 0) const {
    auto& x = tile.reg;
    const T scale = arguments.sqrt_dk_inv;
    const auto most = this->template reduce_rows<reduce_op::max>(tile, member, slm_base, nbarrier_base);
    host::for_each_element<Tile>([&](int lane, int row, int) { x[lane] = (x[lane] - most[row]) * scale; });
    host::map_lanes(tilehost::engine::MapOp::kExp, x.data(), x.data(), tilehost::numeric::dtype_of<T>,
                    Tile::tile_elems);
    const auto sum = this->template reduce_rows<reduce_op::sum>(tile, member, slm_base, nbarrier_base);
    host::for_each_element<Tile>([&](int lane, int row, int) { x[lane] = x[lane] / sum[row]; });
  }
};

template <typename In, typename T, gpu_arch kArch, typename Shape>
class softmax_t<softmax_policy_bwd<In, T, kArch>, Shape> : public host::RowExchange<T, Shape> {
 public:
  struct arguments_t {
    host::GlobalBase<In> base;  // The forward pass's result.
    mem_shape_t<> shape;
    T sqrt_dk_inv;
  };

  template <typename Tile>
  void operator()(typename Shape::work_group_t member, Tile& tile, mem_coord_t<> coord, const arguments_t& arguments,
                  std::uint32_t slm_base = 0, std::uint32_t nbarrier_base = 0) const {
    auto& x = tile.reg;
    const T scale = arguments.sqrt_dk_inv;
    const auto forward = host::load_alike<Tile>(arguments.base, arguments.shape, host::corner_of<Shape>(member, coord));
    x *= forward;
    const auto sum = this->template reduce_rows<reduce_op::sum>(tile, member, slm_base, nbarrier_base);
    host::for_each_element<Tile>(
        [&](int lane, int row, int) { x[lane] = (x[lane] - sum[row]) * forward[lane] * scale; });
  }
};

}  // namespace gpu::xetla::group
