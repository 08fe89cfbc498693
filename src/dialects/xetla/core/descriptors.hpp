// mem_desc_t: a matrix in memory and a corner in it. x is the column, and units are elements.
#pragma once

#include "tilehost/dialects/xetla/core/types.hpp"

namespace gpu::xetla {

template <int kDims = 2>
struct mem_coord_t {
  static_assert(kDims == 2, "memory descriptors have two dimensions");

  int x;
  int y;

  mem_coord_t() = default;
  mem_coord_t(int x, int y) : x(x), y(y) {}
  void init(int column, int row) { *this = {column, row}; }
};

template <int kDims = 2>
struct mem_shape_t {
  static_assert(kDims == 2, "memory descriptors have two dimensions");

  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t stride;

  mem_shape_t() = default;
  mem_shape_t(std::uint32_t x, std::uint32_t y, std::uint32_t stride) : x(x), y(y), stride(stride) {}
  void init(std::uint32_t columns, std::uint32_t rows, std::uint32_t pitch) { *this = {columns, rows, pitch}; }
};

template <typename T, mem_space kSpace>
struct mem_base_t {
  using dtype = T;
  // In shared local memory, an offset in bytes.
  using Address = std::conditional_t<kSpace == mem_space::local, std::uint32_t, T*>;

  Address base;

  mem_base_t() = default;
  mem_base_t(Address base) : base(base) {}
  void init(Address address) { base = address; }
  void update(int elements) { base += elements * (kSpace == mem_space::local ? int{sizeof(T)} : 1); }
};

template <typename T, mem_layout kLayout, mem_space kSpace, std::uint32_t kAlignment = 8, int kDims = 2>
struct mem_desc_t {
  using dtype = T;
  using shape_t = mem_shape_t<kDims>;
  using coord_t = mem_coord_t<kDims>;
  using base_t = mem_base_t<T, kSpace>;
  static constexpr mem_layout layout = kLayout;
  static constexpr mem_space space = kSpace;
  static constexpr int dim = kDims;
  static constexpr std::uint32_t alignment = kAlignment;
  static constexpr std::uint32_t alignment_in_bytes = kAlignment * sizeof(T);
  static constexpr bool is_col_major = kLayout == mem_layout::col_major;
  static constexpr bool is_local = kSpace == mem_space::local;

  shape_t shape;
  coord_t coord;
  base_t base;

  mem_desc_t() = default;
  mem_desc_t(base_t base, shape_t shape, coord_t coord) : shape(shape), coord(coord), base(base) {}
  void init(base_t first, shape_t sizes, coord_t corner) { *this = {first, sizes, corner}; }

  void update_coord(int across, int down) { coord = {coord.x + across, coord.y + down}; }
  void update_coord_x(int across) { coord.x += across; }
  void update_coord_y(int down) { coord.y += down; }
};

namespace kernel {

template <gpu_arch, typename T>
struct block_2d {
  static bool check_tensor(std::uint64_t base, std::uint32_t width, std::uint32_t height, std::uint32_t pitch) {
    return host::is_block_surface(base, width * sizeof(T), height, pitch * sizeof(T));
  }
};

template <gpu_arch, typename T>
struct general_1d {
  static bool check_alignment(T* base, std::uint32_t pitch) {
    return (reinterpret_cast<std::uintptr_t>(base) | pitch * sizeof(T)) % 4 == 0;
  }
};

}  // namespace kernel
}  // namespace gpu::xetla

namespace tilehost::xetla {

template <typename T>
using GlobalMatrix = mem_desc_t<T, mem_layout::row_major, mem_space::global>;

constexpr Edges edges_of(msg_type message) {
  return message == msg_type::block_2d   ? Edges::kBlock2d
         : message == msg_type::block_1d ? Edges::kIgnored
                                         : Edges::kClipped;
}

template <typename Desc>
Surface surface_of(const Desc& desc, Edges edges) {
  return {(std::uintptr_t)desc.base.base,
          desc.shape.x,
          desc.shape.y,
          desc.shape.stride,
          desc.coord.x,
          desc.coord.y,
          kStoredAs<typename Desc::dtype>,
          Desc::is_col_major,
          Desc::is_local,
          Desc::is_local ? Edges::kIgnored : edges};
}

}  // namespace tilehost::xetla
