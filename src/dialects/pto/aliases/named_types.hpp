// Calls that leave out an optional mode and name their operands' types, as in TMATMUL<Acc, Left, Right>(c, a, b).
#pragma once

#include "tilehost/dialects/pto/cube/instructions.hpp"
#include "tilehost/dialects/pto/index/instructions.hpp"

namespace tilehost::pto {

// Never deduced, so an overload that takes one is only chosen by a call that names the type.
template <typename T>
using Named = std::enable_if_t<true, T>;

}  // namespace tilehost::pto

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

#define TILEHOST_WITH_NAMED_TYPES(name)                                       \
  template <typename First, typename... Others, typename... Operands>         \
  PTO_INST RecordEvent name(detail::Named<First>& first, Operands&... rest) { \
    return name(first, rest...);                                              \
  }
TILEHOST_WITH_NAMED_TYPES(TMATMUL)
TILEHOST_WITH_NAMED_TYPES(TMATMUL_ACC)
TILEHOST_WITH_NAMED_TYPES(TMATMUL_BIAS)
TILEHOST_WITH_NAMED_TYPES(TMATMUL_MX)
TILEHOST_WITH_NAMED_TYPES(TGEMV)
TILEHOST_WITH_NAMED_TYPES(TGEMV_ACC)
TILEHOST_WITH_NAMED_TYPES(TGEMV_BIAS)
TILEHOST_WITH_NAMED_TYPES(TGEMV_MX)
TILEHOST_WITH_NAMED_TYPES(MGATHER)
TILEHOST_WITH_NAMED_TYPES(MSCATTER)
#undef TILEHOST_WITH_NAMED_TYPES

template <Coalesce Unit, typename Dst, typename... Others, typename... Operands>
PTO_INST RecordEvent MGATHER(detail::Named<Dst>& dst, Operands&... rest) {
  return MGATHER<Unit>(dst, rest...);
}

template <Coalesce Unit, GatherOOB Stray, typename Dst, typename Table, typename Indices, typename Scratch>
PTO_INST std::enable_if_t<is_global_data_v<Scratch>, RecordEvent> MGATHER(detail::Named<Dst>& dst, Table& table,
                                                                          Indices& indices, Scratch& scratch) {
  return MGATHER<Unit, Stray>(dst, table, indices, scratch);
}

template <Coalesce Unit, typename Table, typename... Others, typename... Operands>
PTO_INST RecordEvent MSCATTER(detail::Named<Table>& table, Operands&... rest) {
  return MSCATTER<Unit>(table, rest...);
}

template <Coalesce Unit, ScatterAtomicOp Atomic, typename Table, typename... Others, typename... Operands>
PTO_INST RecordEvent MSCATTER(detail::Named<Table>& table, Operands&... rest) {
  return MSCATTER<Unit, Atomic>(table, rest...);
}

template <Coalesce Unit, ScatterAtomicOp Atomic, ScatterOOB Stray, typename Table, typename... Others,
          typename... Operands>
PTO_INST RecordEvent MSCATTER(detail::Named<Table>& table, Operands&... rest) {
  return MSCATTER<Unit, Atomic, Stray>(table, rest...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
