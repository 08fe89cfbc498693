// Tiles in registers, and their loads and stores.
#pragma once

#include "tilehost/dialects/xetla/core/descriptors.hpp"
#include "tilehost/dialects/xetla/core/math.hpp"
#include "tilehost/dialects/xetla/subgroup/tile_moves.hpp"

namespace gpu::xetla::subgroup {

namespace detail {
template <std::uint32_t kA, std::uint32_t kB>
struct gcd : gcd<kB, kA % kB> {};
template <std::uint32_t kA>
struct gcd<kA, 0> : std::integral_constant<std::uint32_t, kA> {};
}  // namespace detail

template <std::uint32_t kWidth, std::uint32_t kHeight, std::uint32_t kBlockWidth, std::uint32_t kBlockHeight,
          reg_layout kLayout = reg_layout::tiled>
struct tile_desc_t {
  static_assert(kBlockWidth <= kWidth && kBlockHeight <= kHeight, "a block must fit in its tile");
  static_assert(kWidth % kBlockWidth == 0, "a tile is a whole number of blocks wide");
  static_assert(kHeight == 1 || (kBlockWidth & (kBlockWidth - 1)) == 0, "a block's width is a power of two");
  static_assert(kLayout != reg_layout::vnni_tiled_col_major, "reg_layout::vnni_tiled_col_major is not implemented");

  static constexpr std::uint32_t tile_size_x = kWidth;
  static constexpr std::uint32_t tile_size_y = kHeight;
  static constexpr std::uint32_t tile_elems = kWidth * kHeight;
  static constexpr std::uint32_t block_size_x = kBlockWidth;
  static constexpr std::uint32_t block_size_y = kBlockHeight;
  static constexpr std::uint32_t block_elems = kBlockWidth * kBlockHeight;
  static constexpr std::uint32_t num_block_x = kWidth / kBlockWidth;
  static constexpr std::uint32_t num_block_y = kHeight / kBlockHeight;
  static constexpr std::uint32_t num_block = num_block_x * div_round_up(kHeight, kBlockHeight);
  static constexpr std::uint32_t remained_size_y = kHeight % kBlockHeight;
  static constexpr reg_layout register_layout = kLayout;
  static constexpr bool reg_transpose = kLayout == reg_layout::transpose_tiled;
};

template <typename T, typename Desc>
struct tile_t : Desc {
  using dtype = T;
  using tile_desc = Desc;

  xetla_vector<T, Desc::tile_elems> reg;

  tile_t() = default;
  tile_t(native_type_t<T> value) : reg(value) {}
  void init(native_type_t<T> value) { reg = value; }
};

template <typename Desc, mem_space kSpace>
inline constexpr msg_type msg_type_v = Desc::tile_size_y == 1       ? msg_type::block_1d
                                       : kSpace == mem_space::local ? msg_type::scatter
                                                                    : msg_type::block_2d;

}  // namespace gpu::xetla::subgroup

namespace tilehost::xetla {

template <typename Desc>
inline constexpr TileLayout kLayoutOf = {
    Desc::tile_size_x, Desc::tile_size_y,
    Desc::register_layout == reg_layout::linear ? Desc::tile_size_x : Desc::block_size_x,
    Desc::register_layout == reg_layout::linear ? Desc::tile_size_y : Desc::block_size_y,
    Desc::register_layout == reg_layout::vnni_tiled ? BlockOrder::kPackedRows
    : Desc::reg_transpose                           ? BlockOrder::kColumns
                                                    : BlockOrder::kRows};

// Calls `visit(lane, row, column)` for the first of each `kRun` elements, in the order of the registers.
template <typename Tile, int kRun, typename Visit>
[[gnu::always_inline]] inline void for_each_run(Visit visit) {
  constexpr TileLayout kLayout = kLayoutOf<typename Tile::tile_desc>;
  static_assert(kLayout.order == BlockOrder::kRows, "this takes a tile whose reg_layout is tiled or linear");
  int lane = 0;
  for (int top = 0; top < kLayout.height; top += kLayout.block_height) {
    const int bottom = sycl::min(top + kLayout.block_height, kLayout.height);
    for (int left = 0; left < kLayout.width; left += kLayout.block_width) {
      for (int row = top; row < bottom; ++row, lane += kLayout.block_width) {
#pragma GCC unroll 1  // Unrolled first, it would not vectorize.
        for (int column = 0; column < kLayout.block_width; column += kRun) visit(lane + column, row, left + column);
      }
    }
  }
}

template <typename Tile, typename Visit>
[[gnu::always_inline]] inline void for_each_element(Visit visit) {
  for_each_run<Tile, 1>(visit);
}

template <typename T, std::uint32_t kWidth, std::uint32_t kHeight, std::uint32_t kTallest>
struct LargestBlock {
  static constexpr std::uint32_t block_size_x = subgroup::detail::gcd<kWidth, 64 / sizeof(T)>::value;
  static constexpr std::uint32_t block_size_y = sycl::min(kHeight, kTallest);
};

}  // namespace tilehost::xetla

namespace gpu::xetla::subgroup {

template <typename T, std::uint32_t kWidth, std::uint32_t kHeight, gpu_arch, mem_layout = mem_layout::row_major,
          reg_layout = reg_layout::tiled>
struct get_load_block_size_auto : host::LargestBlock<T, kWidth, kHeight, 32> {};

template <typename T, std::uint32_t kWidth, std::uint32_t kHeight, gpu_arch, mem_layout = mem_layout::row_major,
          reg_layout = reg_layout::tiled>
struct get_store_block_size_auto : host::LargestBlock<T, kWidth, kHeight, 8> {};

template <typename Memory, typename Desc, msg_type kMessage, gpu_arch kArch>
class mem_payload_t {
 public:
  static_assert(kMessage != msg_type::atomic_add, "msg_type::atomic_add is not implemented");
  static_assert(kMessage != msg_type::block_2d || !Memory::is_local, "2D block messages reach global memory only");

  using dtype = typename Memory::dtype;
  using mem_desc_t = Memory;
  using tile_desc = Desc;
  static constexpr mem_space memory_space = Memory::space;
  static constexpr mem_layout memory_layout = Memory::layout;
  static constexpr msg_type message_type = kMessage;
  static constexpr gpu_arch arch_tag = kArch;

  mem_payload_t() = default;
  mem_payload_t(const Memory& memory) : memory_(memory) {}
  // These sizes and offsets run along and across the lines of memory, whatever the layout.
  mem_payload_t(typename Memory::base_t base, std::uint32_t width, std::uint32_t height, std::uint32_t pitch, int x = 0,
                int y = 0)
      : memory_(Memory::is_col_major ? Memory(base, {height, width, pitch}, {y, x})
                                     : Memory(base, {width, height, pitch}, {x, y})) {}

  void init(const Memory& memory) { memory_ = memory; }
  void init(typename Memory::base_t base, std::uint32_t width, std::uint32_t height, std::uint32_t pitch, int x = 0,
            int y = 0) {
    *this = {base, width, height, pitch, x, y};
  }

  template <tdesc_update_dir kDirection = tdesc_update_dir::x_dir>
  void update_tdesc(int offset) {
    ((kDirection == tdesc_update_dir::x_dir) != Memory::is_col_major ? memory_.coord.x : memory_.coord.y) += offset;
  }

  host::Surface surface() const { return host::surface_of(memory_, host::edges_of(kMessage)); }

 private:
  Memory memory_;
};

template <cache_hint = cache_hint::cached, cache_hint = cache_hint::cached, typename Tile, typename Payload>
void tile_load(Tile& tile, const Payload& payload) {
  static_assert(std::is_same_v<typename Tile::dtype, typename Payload::dtype>, "tile_load does not convert");
  host::load_tile<host::kLayoutOf<typename Tile::tile_desc>>(tile.reg.data(), payload.surface());
}

template <cache_hint = cache_hint::write_back, cache_hint = cache_hint::write_back, typename Tile, typename Payload>
void tile_store(const Tile& tile, const Payload& payload) {
  static_assert(std::is_same_v<typename Tile::dtype, typename Payload::dtype>, "tile_store does not convert");
  host::store_tile<host::kLayoutOf<typename Tile::tile_desc>>(tile.reg.data(), payload.surface());
}

// A prefetch changes no result and cannot fault, so it needs no address.
template <typename Memory, typename Desc, std::uint32_t kSharers, gpu_arch>
struct prefetch_payload_t {
  prefetch_payload_t() = default;
  prefetch_payload_t(const Memory&, std::uint32_t /*sharer*/ = 0) {}
  void init(const Memory&, std::uint32_t /*sharer*/ = 0) {}
  template <tdesc_update_dir = tdesc_update_dir::x_dir>
  void update_tdesc(int) {}
};

template <cache_hint = cache_hint::cached, cache_hint = cache_hint::cached, typename Payload>
void tile_prefetch(const Payload&) {}

template <typename To, typename From>
void elemwise_cvt(To& to, const From& from) {
  static_assert(To::tile_size_x == From::tile_size_x && To::tile_size_y == From::tile_size_y &&
                    To::block_size_x == From::block_size_x && To::block_size_y == From::block_size_y,
                "elemwise_cvt: the tiles must have the same shape and blocks");
  host::round_lanes(to.reg, from.reg);
}

}  // namespace gpu::xetla::subgroup
