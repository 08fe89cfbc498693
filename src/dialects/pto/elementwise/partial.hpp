// Instructions whose sources may be valid over only part of the destination.
#pragma once

#include "tilehost/dialects/pto/elementwise/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

#define TILEHOST_PTO_PART(name, op, a2a3, a5)                                               \
  template <typename Dst, typename Src0, typename Src1, typename... Events>                 \
  PTO_INST RecordEvent name(Dst& dst, Src0& src0, Src1& src1, Events&... events) {          \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, a2a3, a5);                                         \
    detail::require_alike<Dst, Src0, Src1>();                                               \
    if constexpr (!detail::kIsA5) detail::require_row_major<Dst, Src0, Src1>();             \
    TSYNC(events...);                                                                       \
    detail::map_valid_parts({#name, detail::MapOp::op}, dst.ref(), src0.ref(), src1.ref()); \
    return {};                                                                              \
  }

TILEHOST_PTO_PART(TPARTADD, kAdd, kBasic, kAll)
TILEHOST_PTO_PART(TPARTMUL, kMultiply, kBasic, kUpTo32)
TILEHOST_PTO_PART(TPARTMIN, kMin, kBasic, kAll)
TILEHOST_PTO_PART(TPARTMAX, kMax, kBasic, kAll)
#undef TILEHOST_PTO_PART

#define TILEHOST_PTO_PART_ARG(name, op)                                                                            \
  template <typename Dst, typename Src0, typename Src1, typename DstIndex, typename Src0Index, typename Src1Index, \
            typename... Events>                                                                                    \
  PTO_INST RecordEvent name(Dst& dst, Src0& src0, Src1& src1, DstIndex& dst_index, Src0Index& src0_index,          \
                            Src1Index& src1_index, Events&... events) {                                            \
    TILEHOST_PTO_REQUIRE_TYPE(name, Dst, kFloats, kFloats);                                                        \
    detail::require_alike<Dst, Src0, Src1>();                                                                      \
    detail::require_alike<DstIndex, Src0Index, Src1Index>();                                                       \
    static_assert(detail::holds<DstIndex>(detail::types::kInt16s | detail::types::kInt32s) &&                      \
                      sizeof(typename DstIndex::DType) >= sizeof(typename Dst::DType),                             \
                  #name ": an index is a 16-bit or 32-bit integer, no narrower than its value");                   \
    TSYNC(events...);                                                                                              \
    detail::choose_valid_parts({#name, detail::MapOp::op}, dst.ref(), src0.ref(), src1.ref(), dst_index.ref(),     \
                               src0_index.ref(), src1_index.ref());                                                \
    return {};                                                                                                     \
  }

TILEHOST_PTO_PART_ARG(TPARTARGMIN, kMin)
TILEHOST_PTO_PART_ARG(TPARTARGMAX, kMax)
#undef TILEHOST_PTO_PART_ARG

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
