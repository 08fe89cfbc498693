// Between global memory and tiles.
#pragma once

#include "tilehost/dialects/pto/move/rules.hpp"

namespace tilehost::pto {

using device::WordPair;

struct GlobalStart {
  void* data;
  std::uint64_t type_and_layout;
};

// These take a tensor in registers, with a pair of extent and stride for each dimension. A struct would be copied by
// wider loads than the stores that made it, and such a load waits for every earlier store, even the last instruction's.
void load_in_pieces(TileRef tile, const char* name, GlobalStart start, WordPair d0, WordPair d1, WordPair d2,
                    WordPair d3, WordPair d4);
void store_in_pieces(TileRef tile, AtomicType atomic, const char* name, GlobalStart start, WordPair d0, WordPair d1,
                     WordPair d2, WordPair d3, WordPair d4);

template <auto Call, typename... Leading>
PTO_INLINE void call_in_pieces(GlobalRef tensor, Leading... leading) {
  Call(leading...,
       {tensor.data, static_cast<std::uint64_t>(tensor.type) | static_cast<std::uint64_t>(tensor.layout) << 8},
       WordPair{tensor.shape[0], tensor.stride[0]}, WordPair{tensor.shape[1], tensor.stride[1]},
       WordPair{tensor.shape[2], tensor.stride[2]}, WordPair{tensor.shape[3], tensor.stride[3]},
       WordPair{tensor.shape[4], tensor.stride[4]});
}

// The shapes and strides of 4-bit tensors count values, so their tiles come as `pair_ref()`.
PTO_INLINE void load_tile(TileRef tile, GlobalRef tensor, const char* name = "TLOAD") {
  call_in_pieces<load_in_pieces>(tensor, tile, name);
}
PTO_INLINE void store_tile(GlobalRef tensor, TileRef tile, AtomicType atomic = AtomicType::AtomicNone,
                           const char* name = "TSTORE") {
  call_in_pieces<store_in_pieces>(tensor, tile, atomic, name);
}
void load_conv_tile(ConvRef tile, GlobalRef tensor);
void store_conv_tile(GlobalRef tensor, ConvRef tile, AtomicType atomic);
void prefetch_tile(TileRef tile, GlobalRef tensor);

// Whether a transfer keeps the order of the elements. A single row or column has only one.
constexpr bool is_same_order(const TileLayout& tile, Layout tensor) {
  if (tile.boxed()) return tensor == Layout::NZ && !tile.row_major && tile.box == SLayout::RowMajor;
  if (tensor != Layout::ND && tensor != Layout::DN) return false;
  return tile.row_major == (tensor == Layout::ND) || tile.rows == 1 || tile.cols == 1;
}

// What a load into L1 can also do.
constexpr bool is_fractal_load(const TileLayout& tile, Layout tensor, bool a5) {
  const bool rows = tile.box == SLayout::RowMajor;
  if (!tile.boxed()) return false;
  if (tensor == Layout::ND) return rows && (!tile.row_major || a5);
  if (tensor == Layout::DN) return rows ? a5 && !tile.row_major : tile.row_major;
  if (!a5 || tile.row_major != rows) return false;
  return rows ? tensor >= Layout::MX_A_ND && tensor <= Layout::MX_A_ZZ
              : tensor >= Layout::MX_B_ND && tensor <= Layout::MX_B_NN;
}

constexpr bool is_conv_load(Layout tile, Layout tensor, bool a5) {
  const bool flat = tile == Layout::NC1HWC0 || tile == Layout::FRACTAL_Z;
  const bool deep = tile == Layout::NDC1HWC0 || tile == Layout::FRACTAL_Z_3D;
  if (tile == tensor) return flat || deep;
  return a5 && (tensor == Layout::NCDHW ? deep : flat && (tensor == Layout::NCHW || tensor == Layout::NHWC));
}

}  // namespace tilehost::pto

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename TileData, typename GlobalData, typename... Events>
PTO_INST RecordEvent TLOAD(TileData& dst, GlobalData& src, Events&... events) {
  static_assert(detail::kIsIn<TileData, TileType::Vec, TileType::Mat>, "TLOAD: the tile must be a Vec or Mat tile");
  static_assert(detail::kShareSize<TileData, GlobalData>, "TLOAD: tile and tensor elements must have one size");
  TSYNC(events...);
  if constexpr (is_conv_tile_v<TileData>) {
    static_assert(detail::is_conv_load(TileData::layout, GlobalData::layout, detail::kIsA5),
                  "TLOAD: this chip cannot load that tensor layout into this ConvTile");
    detail::load_conv_tile(dst.ref(), src.ref());
  } else {
    static_assert(detail::is_same_order(TileData::kLayout, GlobalData::layout) ||
                      (TileData::Loc == TileType::Mat &&
                       detail::is_fractal_load(TileData::kLayout, GlobalData::layout, detail::kIsA5)),
                  "TLOAD: layouts must match (ND, DN or NZ); only a Mat tile can turn ND into NZ or DN into ZN");
    static_assert(sizeof(typename TileData::DType) < 8 || !TileData::isBoxedLayout,
                  "TLOAD: 64-bit elements cannot be loaded into fractals");
    static_assert(
        detail::kIsA5 || TileData::Rows <= (TileData::Loc == TileType::Vec ? 4095 : 16384) || !TileData::isRowMajor,
        "TLOAD: a Vec tile has at most 4095 rows, and a Mat tile 16384");
    detail::load_tile(dst.pair_ref(), src.ref());
  }
  return {};
}

template <typename TileData, typename GlobalData, AtomicType Atomic, typename... Events, detail::IfNotAcc<TileData> = 0>
PTO_INST RecordEvent TSTORE(GlobalData& dst, TileData& src, Events&... events) {
  static_assert(TileData::Loc == TileType::Vec || (TileData::Loc == TileType::Mat && !detail::kIsA5),
                "TSTORE: the tile must be a Vec or Acc tile, or on A2/A3 a Mat tile");
  static_assert(detail::kShareSize<TileData, GlobalData>, "TSTORE: tile and tensor elements must have one size");
  static_assert(
      Atomic == AtomicType::AtomicNone || detail::kIsOneOf<typename GlobalData::DType, std::int8_t, std::int16_t,
                                                           std::int32_t, half, bfloat16_t, float>,
      "TSTORE: an atomic add needs int8_t, int16_t, int32_t, half, bfloat16_t or float");
  TSYNC(events...);
  if constexpr (is_conv_tile_v<TileData>) {
    static_assert(TileData::layout == GlobalData::layout, "TSTORE: a ConvTile and its tensor must have one layout");
    detail::store_conv_tile(dst.ref(), src.ref(), Atomic);
  } else {
    static_assert(detail::is_same_order(TileData::kLayout, GlobalData::layout),
                  "TSTORE: layouts must match (ND, DN or NZ), unless the tile is a single row or column");
    detail::store_tile(dst.ref(), src.pair_ref(), Atomic);
  }
  return {};
}

template <typename TileData, typename GlobalData, typename... Events, detail::IfNotAcc<TileData> = 0>
PTO_INST RecordEvent TSTORE(GlobalData& dst, TileData& src, Events&... events) {
  return TSTORE<TileData, GlobalData, AtomicType::AtomicNone>(dst, src, events...);
}

// A phase only means something to the accumulator.
template <STPhase Phase, typename TileData, typename GlobalData, AtomicType Atomic = AtomicType::AtomicNone,
          typename... Events, detail::IfNotAcc<TileData> = 0>
PTO_INST RecordEvent TSTORE(GlobalData& dst, TileData& src, Events&... events) {
  return TSTORE<TileData, GlobalData, Atomic>(dst, src, events...);
}

}  // namespace TILEHOST_PTO_CHIP

template <typename TileData, typename GlobalData>
PTO_INST RecordEvent TPREFETCH(TileData& dst, GlobalData& src) {
  static_assert(detail::kIsIn<TileData, TileType::Vec, TileType::Mat>, "TPREFETCH: the tile must be a Vec or Mat tile");
  detail::prefetch_tile(dst.pair_ref(), src.ref());
  return {};
}

}  // namespace pto
