// What the vector instructions share: which tiles and element types each chip takes, and how a call is described.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/dialects/pto/core/instructions.hpp"
#include "tilehost/engine/map/op.hpp"

namespace tilehost::pto {

using engine::MapOp;

namespace types {

using Set = std::uint32_t;

constexpr Set of(DType type) { return Set{1} << static_cast<int>(type); }

inline constexpr Set kF32 = of(DType::kF32);
inline constexpr Set kBF16 = of(DType::kBF16);
inline constexpr Set kI8 = of(DType::kI8);
inline constexpr Set kI16 = of(DType::kI16);
inline constexpr Set kI32 = of(DType::kI32);
inline constexpr Set kInt8s = kI8 | of(DType::kU8);
inline constexpr Set kInt16s = kI16 | of(DType::kU16);
inline constexpr Set kInt32s = kI32 | of(DType::kU32);
inline constexpr Set kInt64s = of(DType::kI64) | of(DType::kU64);
inline constexpr Set kInts = kInt8s | kInt16s | kInt32s;
inline constexpr Set kFloats = kF32 | of(DType::kF16);
inline constexpr Set kBasic = kFloats | kI16 | kI32;
inline constexpr Set kWords = kFloats | kInt16s | kInt32s;
inline constexpr Set kUpTo32 = kFloats | kBF16 | kInts;
inline constexpr Set kAll = kUpTo32 | kInt64s;

static constexpr Set for_this_chip(Set a2a3, Set a5) { return kIsA5 ? a5 : a2a3; }

}  // namespace types

template <typename Tile>
constexpr bool holds(types::Set allowed) {
  return (allowed & types::of(Tile::kLayout.type)) != 0;
}

template <typename... Tiles>
constexpr void require_vec() {
  static_assert(((Tiles::Loc == TileType::Vec) && ...), "a vector instruction takes only Vec tiles");
}

template <typename Tile, typename... Others>
constexpr void require_alike() {
  require_vec<Tile, Others...>();
  static_assert(((Tile::kLayout.type == Others::kLayout.type) && ...), "the tiles must have the same element type");
}

template <typename... Tiles>
constexpr void require_row_major() {
  static_assert((Tiles::isRowMajor && ...), "this instruction takes only row-major tiles");
}

template <typename... Tiles>
constexpr void require_rows_alike() {
  require_alike<Tiles...>();
  require_row_major<Tiles...>();
}

// An instruction with a scalar also takes the column-major results of row reductions.
template <typename Dst, typename Src>
constexpr void require_rows_or_column() {
  require_alike<Dst, Src>();
  static_assert((Dst::isRowMajor || Dst::Cols == 1) && (Src::isRowMajor || Src::Cols == 1),
                "this instruction takes row-major tiles, or single columns");
}

// The ordering that an instruction brings with it on A2/A3, where it is several vector operations.
enum class InnerSync : std::uint8_t {
  kNone,
  kBarrierInside,  // Earlier vector work is done before the instruction is, but the instruction is not waited for.
  kBarrierAfter,
  kScalarPipe,  // Part of it is scalar code, which waits for the vector pipe and is waited for in turn.
};

// Fits two registers.
struct VectorCall {
  const char* name;
  MapOp op = {};
  InnerSync sync = InnerSync::kNone;
  bool in_place = true;  // Whether the destination may be a source.
};

// A5 works in registers, and leaves a tmp tile alone.
template <typename Tmp>
static PTO_INLINE TileRef a2a3_scratch(const Tmp& tmp, std::int64_t rows, std::int64_t cols) {
  require_vec<Tmp>();
  return kIsA5 ? TileRef() : tmp.ref().with_shape(rows, cols);
}

template <typename Tile>
inline constexpr bool kHoldsIntegers = numeric::is_integer(Tile::kLayout.type);

// A5 builds its 64-bit instructions from others, with a truncating remainder and shift counts modulo 64.
template <typename Tile>
constexpr MapOp for_width(MapOp op) {
  if (Tile::kLayout.element_size() < 8) return op;
  if (op == MapOp::kModulo) return MapOp::kRemainder;
  return op == MapOp::kShiftLeft ? MapOp::kShiftLeftModulo : MapOp::kShiftRightModulo;
}

}  // namespace tilehost::pto

// Inside an instruction template: `tile` must hold a type from the set for the chip being compiled for.
#define TILEHOST_PTO_REQUIRE_TYPE(name, tile, a2a3, a5)                                           \
  {                                                                                               \
    using namespace ::tilehost::pto::types;                                                       \
    static_assert(::tilehost::pto::holds<tile>(for_this_chip(a2a3, a5)),                          \
                  #name ": this chip does not have the instruction for the tile's element type"); \
  }
