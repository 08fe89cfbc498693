// Softmax along the rows of a work-group's tile.
#pragma once

#include "tilehost/dialects/xetla/core/raw_memory.hpp"
#include "tilehost/dialects/xetla/group/tile_shape.hpp"
#include "tilehost/dialects/xetla/subgroup/tile_ops.hpp"
#include "tilehost/numeric/host_register.hpp"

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
  using Rows = Vector<T, kRows>;

  // The last of a team to arrive calls `work(parts)` for them all, while their tiles are in the cache. The store and
  // the barrier stand for the device's exchange.
  template <typename Part, typename Work>
  static void as_team(Part& part, work_group_t member, std::uint32_t slm_base, std::uint32_t nbarrier_base, Work work) {
    Part* parts[kSharers] = {&part};
    if constexpr (kSharers > 1) {
      const std::uint32_t id = member.get_id();
      xetla_store_local<T, kRows>(slm_base + id * kSlotBytes, Rows(0));
      if (!gather_at_barrier(nbarrier_base + id / kSharers, kSharers, id % kSharers, &part,
                             reinterpret_cast<void**>(parts)))
        return;
    }
    work(parts);
  }

  template <reduce_op kOp, typename Part>
  static Rows reduce_rows(Part* const (&parts)[kSharers]) {
    using Tile = std::remove_reference_t<decltype(parts[0]->tile)>;
    static_assert(std::is_same_v<typename Tile::dtype, T>, "softmax_t: the tile must have the policy's dtype_acc");
    Vector<T, kRows* Tile::block_size_x> partial = kOp == reduce_op::sum ? 0.0F : -__builtin_inff();
    for (const Part* part : parts) {
      join_blocks<kOp>(partial.data(), part->tile);
      fetch_meanwhile();
    }
    return fold_rows<kOp, Tile::block_size_x>(partial);
  }

  template <typename Part>
  static void hand_out_sums(Part* const (&parts)[kSharers]) {
    const Rows sum = reduce_rows<reduce_op::sum>(parts);
    for (Part* part : parts) part->sum = sum;
  }

 private:
  // A maximum so far is never a NaN, which spares a test.
  template <reduce_op kOp>
  [[gnu::always_inline]] static T joined(T so_far, T value) {
    return kOp == reduce_op::sum ? static_cast<T>(so_far + value) : so_far < value ? value : so_far;
  }

  static constexpr int kHostLanes = numeric::kHostRegisterBytes / sizeof(float);

  // Folds the rows in two registers. The compiler does not find these shuffles by itself, and compares a wider
  // vector lane by lane.
  template <reduce_op kOp, int kHalf, int... kLane>
  [[gnu::always_inline]] static void fold_short_rows(float* lower, const float* rows,
                                                     std::integer_sequence<int, kLane...>) {
    using Floats [[gnu::vector_size(numeric::kHostRegisterBytes), gnu::may_alias]] = float;
    const Floats* in = reinterpret_cast<const Floats*>(rows);
    const Floats left = __builtin_shufflevector(in[0], in[1], (kLane + kLane / kHalf * kHalf)...);
    const Floats right = __builtin_shufflevector(in[0], in[1], (kLane + kLane / kHalf * kHalf + kHalf)...);
    *reinterpret_cast<Floats*>(lower) = kOp == reduce_op::sum ? left + right : left < right ? right : left;
  }

  // The upper half of each row joins the lower, until one column is left.
  template <reduce_op kOp, int kWidth>
  [[gnu::always_inline]] static Vector<T, kRows> fold_rows(const Vector<T, kRows * kWidth>& rows) {
    if constexpr (kWidth == 1) {
      return rows;
    } else if constexpr (std::is_same_v<T, float> && 2 * kHostLanes % kWidth == 0 &&
                         kRows * kWidth % (2 * kHostLanes) == 0) {
      Vector<T, kRows * kWidth / 2> lower;
#pragma GCC unroll 8
      for (std::uint32_t lane = 0; lane < kRows * kWidth; lane += 2 * kHostLanes) {
        fold_short_rows<kOp, kWidth / 2>(&lower[lane / 2], &rows[lane], std::make_integer_sequence<int, kHostLanes>());
      }
      return fold_rows<kOp, kWidth / 2>(lower);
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

  // Joins the blocks of each row, from left to right, to that row of `partial`, which is one block wide.
  template <reduce_op kOp, typename Tile>
  static void join_blocks(T* __restrict partial, const Tile& tile) {
    constexpr TileLayout kLayout = kLayoutOf<typename Tile::tile_desc>;
    constexpr int kWidth = Tile::block_size_x;
    for (int top = 0; top < kLayout.height; top += kLayout.block_height) {
      const int height = sycl::min(kLayout.block_height, kLayout.height - top);
      const int across = kLayout.block_width == kWidth ? height * kWidth : kWidth;
      for (int row = 0; row < height; ++row, partial += kWidth) {
        const T* const first = &tile.reg[top * kLayout.width + row * kLayout.block_width];
#pragma GCC unroll 1  // Unrolled first, it would not vectorize.
        for (int i = 0; i < kWidth; ++i) {
#pragma GCC unroll 16
          for (int block = 0; block < kLayout.width / kWidth; ++block) {
            partial[i] = joined<kOp>(partial[i], first[block * across + i]);
          }
        }
      }
    }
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
    struct {
      Tile& tile;
      T scale;
      typename softmax_t::Rows sum;
    } own = {tile, arguments.sqrt_dk_inv, {}};
    this->as_team(own, member, slm_base, nbarrier_base, [this](const auto& parts) {
      const auto most = this->template reduce_rows<reduce_op::max>(parts);
      for (const auto* part : parts) {
        auto& x = part->tile.reg;
        const T scale = part->scale;
        host::for_each_element<Tile>([&](int lane, int row, int) { x[lane] = (x[lane] - most[row]) * scale; });
        host::fetch_meanwhile();
        host::map_lanes(tilehost::engine::MapOp::kExp, x.data(), x.data(), tilehost::numeric::dtype_of<T>,
                        Tile::tile_elems);
        host::fetch_meanwhile();
      }
      this->hand_out_sums(parts);
    });
    // Each scales for itself, while the last one's store is on its way to memory.
    float shares[Shape::sg_tile_size_y];
    for (std::uint32_t row = 0; row < Shape::sg_tile_size_y; ++row) shares[row] = 1 / static_cast<float>(own.sum[row]);
    host::for_each_element<Tile>([&](int lane, int row, int) {
      tile.reg[lane] = static_cast<T>(static_cast<float>(tile.reg[lane]) * shares[row]);
    });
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
    struct {
      Tile& tile;
      typename softmax_t::Rows sum;
    } own = {tile, {}};
    this->as_team(own, member, slm_base, nbarrier_base, [this](const auto& parts) { this->hand_out_sums(parts); });
    host::for_each_element<Tile>(
        [&](int lane, int row, int) { x[lane] = (x[lane] - own.sum[row]) * forward[lane] * scale; });
  }
};

}  // namespace gpu::xetla::group
