// Gathers from, and scatters to, a table in global memory.
#pragma once

#include "tilehost/dialects/pto/index/rules.hpp"

namespace tilehost::pto {

void gather_from_table(TileRef dst, GlobalRef table, TileRef indices, Coalesce unit, GatherOOB stray);
// `scratch` may be null.
void gather_to_matrix(TileRef dst, GlobalRef table, GlobalRef indices, void* scratch, Coalesce unit, GatherOOB stray);
void scatter_to_table(GlobalRef table, TileRef src, TileRef indices, Coalesce unit, ScatterAtomicOp atomic,
                      ScatterOOB stray);

template <bool A5, typename Values, typename Table, typename Indices>
constexpr void check_table_access() {
  static_assert(kSameElements<Values, Table>,
                "MGATHER, MSCATTER: the tile and the table must have the same element type");
  static_assert(kHoldsWords<Indices>, "MGATHER, MSCATTER: indices are 32-bit integers");
  static_assert(Table::layout == Layout::ND || (Table::layout == Layout::NZ && !A5),
                "MGATHER, MSCATTER: the table is ND, or NZ on A2/A3");
  if constexpr (Values::Loc == TileType::Mat) {
    static_assert(is_global_data_v<Indices>, "MGATHER: a Mat destination takes its indices from a global tensor");
    static_assert(is_Nz_layout<Values>::value && Table::layout == Layout::ND,
                  "MGATHER: a Mat destination is NZ, and its table ND");
  } else {
    static_assert(Values::Loc == TileType::Vec && Indices::Loc == TileType::Vec, "MGATHER, MSCATTER: needs Vec tiles");
    static_assert(Values::isBoxedLayout == (Table::layout == Layout::NZ),
                  "MGATHER, MSCATTER: an NZ table goes with an NZ tile");
  }
}

}  // namespace tilehost::pto

namespace pto {

enum class GatherExec : std::uint8_t { Scalar, Simt };

inline namespace TILEHOST_PTO_CHIP {

template <Coalesce Unit = Coalesce::Row, GatherOOB Stray = GatherOOB::Undefined, typename Dst, typename Table,
          typename Indices, typename... Events>
PTO_INST std::enable_if_t<all_events_v<Events...>, RecordEvent> MGATHER(Dst& dst, Table& table, Indices& indices,
                                                                        Events&... events) {
  detail::check_table_access<detail::kIsA5, Dst, Table, Indices>();
  TSYNC(events...);
  if constexpr (Dst::Loc == TileType::Mat) {
    static_assert(Unit == Coalesce::Row, "MGATHER: gathering elements into a Mat tile needs a scratch tensor");
    detail::gather_to_matrix(dst.ref(), table.ref(), indices.ref(), nullptr, Unit, Stray);
  } else {
    detail::gather_from_table(dst.ref(), table.ref(), indices.ref(), Unit, Stray);
  }
  return {};
}

template <Coalesce Unit = Coalesce::Elem, GatherOOB Stray = GatherOOB::Undefined,
          GatherExec Executor = GatherExec::Scalar, typename Dst, typename Table, typename Indices, typename Scratch>
PTO_INST std::enable_if_t<is_global_data_v<Scratch>, RecordEvent> MGATHER(Dst& dst, Table& table, Indices& indices,
                                                                          Scratch& scratch) {
  detail::check_table_access<detail::kIsA5, Dst, Table, Indices>();
  static_assert(Dst::Loc == TileType::Mat, "MGATHER: only a Mat destination takes a scratch tensor");
  static_assert(detail::kSameElements<Dst, Scratch>, "MGATHER: the scratch must have the tile's element type");
  static_assert(detail::kIsA5 || Executor == GatherExec::Scalar, "MGATHER: only A5 has the SIMT executor");
  detail::gather_to_matrix(dst.ref(), table.ref(), indices.ref(), Unit == Coalesce::Elem ? scratch.data() : nullptr,
                           Unit, Stray);
  return {};
}

// The last of several writers always wins, which either ScatterConflict allows.
template <Coalesce Unit = Coalesce::Row, ScatterAtomicOp Atomic = ScatterAtomicOp::None,
          ScatterOOB Stray = ScatterOOB::Undefined, ScatterConflict = ScatterConflict::Last, typename Table,
          typename Src, typename Indices, typename... Events>
PTO_INST RecordEvent MSCATTER(Table& table, Src& src, Indices& indices, Events&... events) {
  using T = typename Src::DType;
  detail::check_table_access<detail::kIsA5, Src, Table, Indices>();
  static_assert(
      Atomic != ScatterAtomicOp::Add || detail::kIsOneOf<T, std::int32_t, half, bfloat16_t, float> ||
          (detail::kIsA5 ? detail::kIsOneOf<T, std::uint32_t> : detail::kIsOneOf<T, std::int8_t, std::int16_t>),
      "MSCATTER: this chip has no atomic add for the element type");
  static_assert(
      Atomic <= ScatterAtomicOp::Add || (detail::kIsA5 && detail::kIsOneOf<T, std::int32_t, std::uint32_t, float>),
      "MSCATTER: atomic max and min need A5 and int32_t, uint32_t or float");
  TSYNC(events...);
  detail::scatter_to_table(table.ref(), src.ref(), indices.ref(), Unit, Atomic, Stray);
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
