// Instructions of two or three tiles.
#pragma once

#include "tilehost/dialects/pto/elementwise/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

#define TILEHOST_PTO_TILE_TILE(name, op, a2a3, a5)                                    \
  template <typename Dst, typename Src0, typename Src1, typename... Events>           \
  PTO_INST RecordEvent name(Dst& dst, Src0& src0, Src1& src1, Events&... events) {    \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, a2a3, a5);                                   \
    detail::require_rows_alike<Dst, Src0, Src1>();                                    \
    TSYNC(events...);                                                                 \
    detail::map_tiles({#name, detail::MapOp::op}, dst.ref(), src0.ref(), src1.ref()); \
    return {};                                                                        \
  }

TILEHOST_PTO_TILE_TILE(TADD, kAdd, kBasic, kAll)
TILEHOST_PTO_TILE_TILE(TSUB, kSubtract, kBasic, kAll)
TILEHOST_PTO_TILE_TILE(TMUL, kMultiply, kBasic, kAll & ~kInt8s)
TILEHOST_PTO_TILE_TILE(TMIN, kMin, kBasic, kAll)
TILEHOST_PTO_TILE_TILE(TMAX, kMax, kBasic, kAll)
TILEHOST_PTO_TILE_TILE(TAND, kAnd, kUpTo32, kUpTo32)
TILEHOST_PTO_TILE_TILE(TOR, kOr, kUpTo32, kUpTo32)
TILEHOST_PTO_TILE_TILE(TSUBRELU, kSubtractRelu, kFloats, kFloats)
#undef TILEHOST_PTO_TILE_TILE

template <auto Precision = DivAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TDIV(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TDIV, Dst, kFloats, kWords | kInt64s);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_tiles({"TDIV", detail::MapOp::kDivide}, dst.ref(), src0.ref(), src1.ref());
  return {};
}

template <auto Precision = FmodAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TFMOD(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TFMOD, Dst, kWords, kWords | kInt64s);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_tiles({"TFMOD", detail::MapOp::kRemainder, detail::InnerSync::kBarrierAfter}, dst.ref(), src0.ref(),
                    src1.ref());
  return {};
}

template <auto Precision = RemAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename Tmp,
          typename... Events>
PTO_INST RecordEvent TREM(Dst& dst, Src0& src0, Src1& src1, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TREM, Dst, kF32 | kI32, kWords | kInt64s);
  detail::require_rows_alike<Dst, Src0, Src1>();
  const detail::TileRef scratch = detail::a2a3_scratch(tmp, 1, dst.GetValidCol());
  TSYNC(events...);
  detail::map_tiles_through({"TREM", detail::for_width<Dst>(detail::MapOp::kModulo), detail::InnerSync::kBarrierAfter},
                            dst.ref(), src0.ref(), src1.ref(), scratch);
  return {};
}

template <auto Precision = PowAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename Tmp,
          typename... Events>
PTO_INST RecordEvent TPOW(Dst& dst, Src0& src0, Src1& src1, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TPOW, Dst, kF32 | kInts, kUpTo32);
  detail::require_rows_alike<Dst, Src0, Src1>();
  static_assert(!detail::kIsA5 || Precision == PowAlgorithm::DEFAULT || !detail::kHoldsIntegers<Dst>,
                "TPOW: HIGH_PRECISION is for floats only");
  const detail::TileRef scratch =
      detail::kHoldsIntegers<Dst> ? detail::TileRef() : detail::a2a3_scratch(tmp, dst.GetValidRow(), dst.GetValidCol());
  TSYNC(events...);
  detail::map_tiles_through({"TPOW", detail::MapOp::kPow, detail::InnerSync::kScalarPipe}, dst.ref(), src0.ref(),
                            src1.ref(), scratch);
  return {};
}

template <typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TSHL(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSHL, Dst, kInts, kInts | kInt64s);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_tiles({"TSHL", detail::for_width<Dst>(detail::MapOp::kShiftLeft), detail::InnerSync::kScalarPipe},
                    dst.ref(), src0.ref(), src1.ref());
  return {};
}

template <typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TSHR(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSHR, Dst, kInts, kInts | kInt64s);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_tiles({"TSHR", detail::for_width<Dst>(detail::MapOp::kShiftRight), detail::InnerSync::kScalarPipe},
                    dst.ref(), src0.ref(), src1.ref());
  return {};
}

template <typename Dst, typename Src0, typename Src1, typename Tmp, typename... Events>
PTO_INST RecordEvent TXOR(Dst& dst, Src0& src0, Src1& src1, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TXOR, Dst, kInts, kInts);
  detail::require_rows_alike<Dst, Src0, Src1>();
  const detail::TileRef scratch = detail::a2a3_scratch(tmp, dst.GetValidRow(), dst.GetValidCol());
  TSYNC(events...);
  detail::map_tiles_through({"TXOR", detail::MapOp::kXor, detail::InnerSync::kBarrierInside, detail::kIsA5}, dst.ref(),
                            src0.ref(), src1.ref(), scratch);
  return {};
}

template <typename Dst, typename Src0, typename Src1, typename Tmp, typename... Events>
PTO_INST RecordEvent TPRELU(Dst& dst, Src0& src0, Src1& src1, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TPRELU, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src0, Src1>();
  static_assert(detail::kIsA5 || sizeof(typename Tmp::DType) == 1, "TPRELU: tmp must hold uint8_t");
  const detail::TileRef scratch = detail::a2a3_scratch(tmp, dst.GetValidRow(), (dst.GetValidCol() + 7) / 8);
  TSYNC(events...);
  detail::map_tiles_through({"TPRELU", detail::MapOp::kLeakyRelu, detail::InnerSync::kBarrierInside, detail::kIsA5},
                            dst.ref(), src0.ref(), src1.ref(), scratch);
  return {};
}

// dst = src0 * dst + src1.
template <typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TFUSEDMULADD(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TFUSEDMULADD, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_scaling_dst({"TFUSEDMULADD", detail::MapOp::kMultiplyAdd}, dst.ref(), src0.ref(), src1.ref());
  return {};
}

template <typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TFUSEDMULADDRELU(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TFUSEDMULADDRELU, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_scaling_dst({"TFUSEDMULADDRELU", detail::MapOp::kMultiplyAddRelu}, dst.ref(), src0.ref(), src1.ref());
  return {};
}

// dst = src0 * src1 + dst.
template <typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TMULADDDST(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TMULADDDST, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src0, Src1>();
  TSYNC(events...);
  detail::map_onto_dst({"TMULADDDST", detail::MapOp::kMultiplyAdd}, dst.ref(), src0.ref(), src1.ref());
  return {};
}

template <typename Tile, typename... Events>
PTO_INST RecordEvent TADDC(Tile& dst, Tile& src0, Tile& src1, Tile& src2, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TADDC, Tile, kBasic, kAll);
  detail::require_rows_alike<Tile>();
  TSYNC(events...);
  detail::map_tiles({"TADDC", detail::MapOp::kAddAdd}, dst.ref(), src0.ref(), src1.ref(), src2.ref());
  return {};
}

template <typename Tile, typename... Events>
PTO_INST RecordEvent TSUBC(Tile& dst, Tile& src0, Tile& src1, Tile& src2, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSUBC, Tile, kBasic, kAll);
  detail::require_rows_alike<Tile>();
  TSYNC(events...);
  detail::map_tiles({"TSUBC", detail::MapOp::kSubtractAdd}, dst.ref(), src0.ref(), src1.ref(), src2.ref());
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
