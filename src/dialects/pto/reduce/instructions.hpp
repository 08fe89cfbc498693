// Reductions of each row or column of a Vec tile.
#pragma once

#include "tilehost/dialects/pto/reduce/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

#define TILEHOST_PTO_ROW_REDUCE(name, op, a2a3, a5)                                                        \
  template <typename Dst, typename Src, typename Tmp, typename... Events>                                  \
  PTO_INST RecordEvent name(Dst& dst, Src& src, Tmp& tmp, Events&... events) {                             \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, a2a3, a5);                                                        \
    detail::require_alike<Dst, Src>();                                                                     \
    detail::require_plain_rows<Src>();                                                                     \
    static_assert(Dst::isRowMajor || Dst::Cols == 1, #name ": a column-major destination has one column"); \
    TSYNC(events...);                                                                                      \
    detail::reduce_each_row({#name, detail::Reduction::op}, dst.ref(), src.ref(), tmp.ref());              \
    return {};                                                                                             \
  }

TILEHOST_PTO_ROW_REDUCE(TROWSUM, kSum, kBasic, kBasic | kInt64s)
TILEHOST_PTO_ROW_REDUCE(TROWPROD, kProduct, kBasic, kBasic)
TILEHOST_PTO_ROW_REDUCE(TROWMIN, kMin, kBasic, kBasic | kInt8s | kInt64s)
TILEHOST_PTO_ROW_REDUCE(TROWMAX, kMax, kBasic, kBasic | kInt8s | kInt64s)
#undef TILEHOST_PTO_ROW_REDUCE

#define TILEHOST_PTO_COLUMN_REDUCE(name, op, a2a3, a5)                                                          \
  template <typename Dst, typename Src, typename... Events, std::enable_if_t<all_events_v<Events...>, int> = 0> \
  PTO_INST RecordEvent name(Dst& dst, Src& src, Events&... events) {                                            \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, a2a3, a5);                                                             \
    detail::require_alike<Dst, Src>();                                                                          \
    detail::require_plain_rows<Dst, Src>();                                                                     \
    TSYNC(events...);                                                                                           \
    detail::reduce_each_column({#name, detail::Reduction::op}, dst.ref(), src.ref());                           \
    return {};                                                                                                  \
  }

TILEHOST_PTO_COLUMN_REDUCE(TCOLSUM, kSum, kBasic, kAll)
TILEHOST_PTO_COLUMN_REDUCE(TCOLPROD, kProduct, kBasic, kWords | kBF16)
TILEHOST_PTO_COLUMN_REDUCE(TCOLMIN, kMin, kBasic, kAll)
TILEHOST_PTO_COLUMN_REDUCE(TCOLMAX, kMax, kBasic, kAll)
#undef TILEHOST_PTO_COLUMN_REDUCE

template <typename Dst, typename Src, typename Tmp, typename... Events, std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TCOLSUM(Dst& dst, Src& src, Tmp& tmp, bool pairwise, Events&... events) {
  if (!pairwise) return TCOLSUM(dst, src, events...);
  detail::require_vec<Tmp>();
  TSYNC(events...);
  detail::sum_columns_pairwise(dst.ref(), src.ref(), tmp.ref());
  return {};
}

#define TILEHOST_PTO_ARG_REDUCE(name, op, find, a2a3, a5)                                         \
  template <typename Index, typename Src, typename Tmp, typename... Events,                       \
            std::enable_if_t<all_events_v<Events...>, int> = 0>                                   \
  PTO_INST RecordEvent name(Index& index, Src& src, Tmp& tmp, Events&... events) {                \
    TILEHOST_PTO_REQUIRE_TYPE(name, Src, a2a3, a5);                                               \
    detail::require_indices<Index, Src, false>();                                                 \
    TSYNC(events...);                                                                             \
    detail::find({#name, detail::Reduction::op}, index.ref(), {}, src.ref(), tmp.ref());          \
    return {};                                                                                    \
  }                                                                                               \
  template <typename Value, typename Index, typename Src, typename Tmp, typename... Events,       \
            std::enable_if_t<is_tile_data_v<Tmp>, int> = 0>                                       \
  PTO_INST RecordEvent name(Value& value, Index& index, Src& src, Tmp& tmp, Events&... events) {  \
    TILEHOST_PTO_REQUIRE_TYPE(name, Src, a2a3, a5);                                               \
    detail::require_alike<Value, Src>();                                                          \
    detail::require_indices<Index, Src, true>();                                                  \
    TSYNC(events...);                                                                             \
    detail::find({#name, detail::Reduction::op}, index.ref(), value.ref(), src.ref(), tmp.ref()); \
    return {};                                                                                    \
  }

TILEHOST_PTO_ARG_REDUCE(TROWARGMIN, kMin, find_in_each_row, kBasic, kWords | kBF16)
TILEHOST_PTO_ARG_REDUCE(TROWARGMAX, kMax, find_in_each_row, kBasic, kWords | kBF16)
TILEHOST_PTO_ARG_REDUCE(TCOLARGMIN, kMin, find_in_each_column, kFloats | kInt16s | kInt32s, kFloats | kInts)
TILEHOST_PTO_ARG_REDUCE(TCOLARGMAX, kMax, find_in_each_column, kFloats | kInt16s | kInt32s, kFloats | kInts)
#undef TILEHOST_PTO_ARG_REDUCE

// The sums fill the first half of each row, and zeros the rest. An odd last element is dropped.
template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TPAIRREDUCESUM(Dst& dst, Src& src, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TPAIRREDUCESUM, Dst, kFloats, kFloats);
  detail::require_alike<Dst, Src>();
  detail::require_plain_rows<Dst, Src>();
  TSYNC(events...);
  detail::sum_adjacent_pairs(dst.ref(), src.ref());
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
