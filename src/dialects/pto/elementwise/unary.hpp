// Instructions of one tile.
#pragma once

#include "tilehost/dialects/pto/elementwise/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

#define TILEHOST_PTO_UNARY(name, op, a2a3, a5)                           \
  template <typename Dst, typename Src, typename... Events>              \
  PTO_INST RecordEvent name(Dst& dst, Src& src, Events&... events) {     \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, a2a3, a5);                      \
    detail::require_rows_alike<Dst, Src>();                              \
    TSYNC(events...);                                                    \
    detail::map_tiles({#name, detail::MapOp::op}, dst.ref(), src.ref()); \
    return {};                                                           \
  }

TILEHOST_PTO_UNARY(TABS, kAbs, kFloats, kBasic | kI8)
TILEHOST_PTO_UNARY(TNEG, kNegate, kBasic, kWords | kBF16)
TILEHOST_PTO_UNARY(TNOT, kNot, kInts, kInts)
TILEHOST_PTO_UNARY(TRELU, kRelu, kFloats | kI32, kFloats | kI32)
#undef TILEHOST_PTO_UNARY

// Both precisions give the same result, here and in the other instructions that offer a choice.
template <auto Precision = ExpAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TEXP(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TEXP, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src>();
  TSYNC(events...);
  detail::map_tiles({"TEXP", detail::MapOp::kExp}, dst.ref(), src.ref());
  return {};
}

template <auto Precision = LogAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TLOG(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TLOG, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src>();
  TSYNC(events...);
  detail::map_tiles({"TLOG", detail::MapOp::kLog}, dst.ref(), src.ref());
  return {};
}

template <auto Precision = SqrtAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TSQRT(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSQRT, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src>();
  TSYNC(events...);
  detail::map_tiles({"TSQRT", detail::MapOp::kSqrt}, dst.ref(), src.ref());
  return {};
}

template <auto Precision = RsqrtAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TRSQRT(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TRSQRT, Dst, kFloats, kFloats);
  detail::require_rows_alike<Dst, Src>();
  TSYNC(events...);
  detail::map_tiles({"TRSQRT", detail::MapOp::kRsqrt}, dst.ref(), src.ref());
  return {};
}

template <auto Precision = RsqrtAlgorithm::DEFAULT, typename Dst, typename Src, typename Tmp, typename... Events,
          std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TRSQRT(Dst& dst, Src& src, Tmp& /*tmp*/, Events&... events) {
  TSYNC(events...);
  if constexpr (!detail::kIsA5) pipe_barrier(PIPE_V);
  return TRSQRT(dst, src);
}

template <auto Precision = RecipAlgorithm::DEFAULT, typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TRECIP(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TRECIP, Dst, kBasic, kBasic);
  detail::require_rows_alike<Dst, Src>();
  TSYNC(events...);
  detail::divide_scalar("TRECIP", dst.ref(), detail::bits_of(static_cast<typename Dst::DType>(1)), src.ref());
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
