// Instructions that spread one value over each row or column.
#pragma once

#include "tilehost/dialects/pto/elementwise/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TROWEXPAND(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TROWEXPAND, Dst, kUpTo32, kAll);
  detail::require_alike<Dst, Src>();
  detail::require_row_major<Dst>();
  TSYNC(events...);
  detail::expand_row_values(dst.ref(), src.ref());
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TCOLEXPAND(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TCOLEXPAND, Dst, kUpTo32, kAll);
  detail::require_alike<Dst, Src>();
  detail::require_row_major<Dst>();
  TSYNC(events...);
  detail::expand_column_values(dst.ref(), src.ref());
  return {};
}

#define TILEHOST_PTO_EXPAND(row_name, column_name, op, a2a3, a5)                                               \
  template <typename Dst, typename Src0, typename Src1, typename... Events,                                    \
            std::enable_if_t<all_events_v<Events...>, int> = 0>                                                \
  PTO_INST RecordEvent row_name(Dst& dst, Src0& src0, Src1& src1, Events&... events) {                         \
    TILEHOST_PTO_REQUIRE_TYPE(row_name, Dst, a2a3, a5);                                                        \
    detail::require_alike<Dst, Src0, Src1>();                                                                  \
    detail::require_row_major<Dst>();                                                                          \
    TSYNC(events...);                                                                                          \
    detail::map_with_row_values({#row_name, detail::MapOp::op}, dst.ref(), src0.ref(), src1.ref(), {});        \
    return {};                                                                                                 \
  }                                                                                                            \
  template <typename Dst, typename Src0, typename Src1, typename Tmp, typename... Events,                      \
            std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>                                                    \
  PTO_INST RecordEvent row_name(Dst& dst, Src0& src0, Src1& src1, Tmp& tmp, Events&... events) {               \
    TILEHOST_PTO_REQUIRE_TYPE(row_name, Dst, a2a3, a5);                                                        \
    detail::require_alike<Dst, Src0, Src1>();                                                                  \
    detail::require_row_major<Dst>();                                                                          \
    TSYNC(events...);                                                                                          \
    detail::map_with_row_values({#row_name, detail::MapOp::op}, dst.ref(), src0.ref(), src1.ref(), tmp.ref()); \
    return {};                                                                                                 \
  }                                                                                                            \
  template <typename Dst, typename Src0, typename Src1, typename... Events>                                    \
  PTO_INST RecordEvent column_name(Dst& dst, Src0& src0, Src1& src1, Events&... events) {                      \
    TILEHOST_PTO_REQUIRE_TYPE(column_name, Dst, a2a3, a5);                                                     \
    detail::require_alike<Dst, Src0, Src1>();                                                                  \
    detail::require_row_major<Dst>();                                                                          \
    TSYNC(events...);                                                                                          \
    detail::map_with_column_values({#column_name, detail::MapOp::op}, dst.ref(), src0.ref(), src1.ref());      \
    return {};                                                                                                 \
  }

TILEHOST_PTO_EXPAND(TROWEXPANDADD, TCOLEXPANDADD, kAdd, kBasic, kUpTo32)
TILEHOST_PTO_EXPAND(TROWEXPANDSUB, TCOLEXPANDSUB, kSubtract, kBasic, kUpTo32)
TILEHOST_PTO_EXPAND(TROWEXPANDMUL, TCOLEXPANDMUL, kMultiply, kBasic, kUpTo32)
TILEHOST_PTO_EXPAND(TROWEXPANDMIN, TCOLEXPANDMIN, kMin, kBasic, kUpTo32)
TILEHOST_PTO_EXPAND(TROWEXPANDMAX, TCOLEXPANDMAX, kMax, kBasic, kUpTo32)
TILEHOST_PTO_EXPAND(TROWEXPANDEXPDIF, TCOLEXPANDEXPDIF, kExpOfDifference, kFloats, kFloats)
#undef TILEHOST_PTO_EXPAND

template <auto Precision = DivAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename... Events,
          std::enable_if_t<all_events_v<Events...>, int> = 0>
PTO_INST RecordEvent TROWEXPANDDIV(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TROWEXPANDDIV, Dst, kFloats, kUpTo32);
  detail::require_alike<Dst, Src0, Src1>();
  detail::require_row_major<Dst>();
  TSYNC(events...);
  detail::map_with_row_values({"TROWEXPANDDIV", detail::MapOp::kDivide}, dst.ref(), src0.ref(), src1.ref(), {});
  return {};
}

template <auto Precision = DivAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename Tmp,
          typename... Events, std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TROWEXPANDDIV(Dst& dst, Src0& src0, Src1& src1, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TROWEXPANDDIV, Dst, kFloats, kUpTo32);
  detail::require_alike<Dst, Src0, Src1>();
  detail::require_row_major<Dst>();
  TSYNC(events...);
  detail::map_with_row_values({"TROWEXPANDDIV", detail::MapOp::kDivide}, dst.ref(), src0.ref(), src1.ref(), tmp.ref());
  return {};
}

template <auto Precision = DivAlgorithm::DEFAULT, typename Dst, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TCOLEXPANDDIV(Dst& dst, Src0& src0, Src1& src1, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TCOLEXPANDDIV, Dst, kFloats, kUpTo32);
  detail::require_alike<Dst, Src0, Src1>();
  detail::require_row_major<Dst>();
  TSYNC(events...);
  detail::map_with_column_values({"TCOLEXPANDDIV", detail::MapOp::kDivide}, dst.ref(), src0.ref(), src1.ref());
  return {};
}

// Inner names that some of the vendor's kernels call.
template <typename... Tiles>
PTO_INST void TCOLEXPAND_IMPL(Tiles&... tiles) {
  TCOLEXPAND(tiles...);
}

template <typename... Tiles>
PTO_INST void TROWEXPANDSUB_IMPL(Tiles&... tiles) {
  TROWEXPANDSUB(tiles...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
