// Instructions of tiles and a scalar.
#pragma once

#include "tilehost/dialects/pto/elementwise/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

#define TILEHOST_PTO_TILE_SCALAR(name, op, a2a3, a5)                                                    \
  template <typename Dst, typename Src, typename... Events>                                             \
  PTO_INST RecordEvent name(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {        \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, a2a3, a5);                                                     \
    detail::require_rows_or_column<Dst, Src>();                                                         \
    TSYNC(events...);                                                                                   \
    detail::map_tile_scalar({#name, detail::MapOp::op}, dst.ref(), src.ref(), detail::bits_of(scalar)); \
    return {};                                                                                          \
  }

TILEHOST_PTO_TILE_SCALAR(TADDS, kAdd, kBasic, kAll)
TILEHOST_PTO_TILE_SCALAR(TSUBS, kSubtract, kBasic, kAll)
TILEHOST_PTO_TILE_SCALAR(TMULS, kMultiply, kBasic, kAll & ~kInt8s)
TILEHOST_PTO_TILE_SCALAR(TMINS, kMin, kBasic, kAll)
TILEHOST_PTO_TILE_SCALAR(TMAXS, kMax, kBasic, kAll)
TILEHOST_PTO_TILE_SCALAR(TLRELU, kLeakyRelu, kFloats, kFloats)
#undef TILEHOST_PTO_TILE_SCALAR

template <auto Precision = DivAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TDIVS(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TDIVS, Dst, kBasic, kWords | kInt64s);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::divide_by_scalar(dst.ref(), src.ref(), detail::bits_of(scalar));
  return {};
}

template <auto Precision = DivAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TDIVS(Dst& dst, typename Dst::DType scalar, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TDIVS, Dst, kBasic, kWords | kInt64s);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::divide_scalar("TDIVS", dst.ref(), detail::bits_of(scalar), src.ref());
  return {};
}

template <auto Precision = FmodSAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TFMODS(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TFMODS, Dst, kF32, kWords | kBF16);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::map_tile_scalar({"TFMODS", detail::MapOp::kRemainder, detail::InnerSync::kBarrierAfter}, dst.ref(), src.ref(),
                          detail::bits_of(scalar));
  return {};
}

template <auto Precision = RemSAlgorithm::DEFAULT, typename Dst, typename Src, typename Tmp, typename... Events>
PTO_INST RecordEvent TREMS(Dst& dst, Src& src, typename Src::DType scalar, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TREMS, Dst, kF32 | kI32, kWords | kInt64s);
  detail::require_rows_or_column<Dst, Src>();
  const detail::TileRef scratch = detail::a2a3_scratch(tmp, 1, dst.GetValidCol());
  TSYNC(events...);
  detail::map_tile_scalar_through(
      {"TREMS", detail::for_width<Dst>(detail::MapOp::kModulo), detail::InnerSync::kBarrierAfter}, dst.ref(), src.ref(),
      detail::bits_of(scalar), scratch);
  return {};
}

template <auto Precision = PowAlgorithm::DEFAULT, typename Dst, typename Src, typename Tmp, typename... Events>
PTO_INST RecordEvent TPOWS(Dst& dst, Src& src, typename Src::DType scalar, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TPOWS, Dst, kF32 | kInts, kUpTo32);
  detail::require_rows_or_column<Dst, Src>();
  static_assert(!detail::kIsA5 || Precision == PowAlgorithm::DEFAULT || !detail::kHoldsIntegers<Dst>,
                "TPOWS: HIGH_PRECISION is for floats only");
  const detail::TileRef scratch =
      detail::kHoldsIntegers<Dst> ? detail::TileRef() : detail::a2a3_scratch(tmp, dst.GetValidRow(), dst.GetValidCol());
  TSYNC(events...);
  detail::map_tile_scalar_through({"TPOWS", detail::MapOp::kPow, detail::InnerSync::kScalarPipe}, dst.ref(), src.ref(),
                                  detail::bits_of(scalar), scratch);
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TANDS(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TANDS, Dst, kInts, kInts);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::map_tile_scalar({"TANDS", detail::MapOp::kAnd, detail::InnerSync::kBarrierInside, detail::kIsA5}, dst.ref(),
                          src.ref(), detail::bits_of(scalar));
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TORS(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TORS, Dst, kInts, kInts);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::map_tile_scalar({"TORS", detail::MapOp::kOr, detail::InnerSync::kBarrierInside, detail::kIsA5}, dst.ref(),
                          src.ref(), detail::bits_of(scalar));
  return {};
}

template <typename Dst, typename Src, typename Tmp, typename... Events>
PTO_INST RecordEvent TXORS(Dst& dst, Src& src, typename Src::DType scalar, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TXORS, Dst, kInts, kInts);
  detail::require_rows_or_column<Dst, Src>();
  const detail::TileRef scratch = detail::a2a3_scratch(tmp, dst.GetValidRow(), dst.GetValidCol());
  TSYNC(events...);
  detail::map_tile_scalar_through({"TXORS", detail::MapOp::kXor, detail::InnerSync::kBarrierInside, detail::kIsA5},
                                  dst.ref(), src.ref(), detail::bits_of(scalar), scratch);
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TSHLS(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSHLS, Dst, kInt16s | kInt32s, kInts | kInt64s);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::map_tile_scalar({"TSHLS", detail::for_width<Dst>(detail::MapOp::kShiftLeft)}, dst.ref(), src.ref(),
                          detail::bits_of(scalar));
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TSHRS(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSHRS, Dst, kInt16s | kInt32s, kInts | kInt64s);
  detail::require_rows_or_column<Dst, Src>();
  TSYNC(events...);
  detail::map_tile_scalar({"TSHRS", detail::for_width<Dst>(detail::MapOp::kShiftRight)}, dst.ref(), src.ref(),
                          detail::bits_of(scalar));
  return {};
}

// dst = src * scalar + dst.
template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TAXPY(Dst& dst, Src& src, typename Src::DType scalar, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TAXPY, Dst, kFloats, kFloats);
  static_assert(detail::holds<Src>(detail::types::kFloats) && sizeof scalar <= sizeof(typename Dst::DType),
                "TAXPY: the source must hold half, or the same type as the destination");
  detail::require_vec<Dst, Src>();
  const auto factor = static_cast<typename Dst::DType>(scalar);
  TSYNC(events...);
  constexpr auto kOp = detail::kIsA5 ? detail::MapOp::kFusedMultiplyAdd : detail::MapOp::kMultiplyAdd;
  detail::map_scalar_onto_dst({"TAXPY", kOp}, dst.ref(), src.ref(), detail::bits_of(factor));
  return {};
}

template <typename Tile, typename... Events>
PTO_INST RecordEvent TADDSC(Tile& dst, Tile& src0, typename Tile::DType scalar, Tile& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TADDSC, Tile, kBasic, kBasic);
  detail::require_rows_alike<Tile>();
  TSYNC(events...);
  detail::map_tile_scalar_tile({"TADDSC", detail::MapOp::kAddAdd}, dst.ref(), src0.ref(), detail::bits_of(scalar),
                               src1.ref());
  return {};
}

template <typename Tile, typename... Events>
PTO_INST RecordEvent TSUBSC(Tile& dst, Tile& src0, typename Tile::DType scalar, Tile& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSUBSC, Tile, kBasic, kBasic);
  detail::require_rows_alike<Tile>();
  TSYNC(events...);
  detail::map_tile_scalar_tile({"TSUBSC", detail::MapOp::kSubtractAdd}, dst.ref(), src0.ref(), detail::bits_of(scalar),
                               src1.ref());
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
