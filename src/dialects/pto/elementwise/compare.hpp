// Comparison and selection. In a mask tile, column j of a row is bit j % 8 of that row's byte j / 8.
#pragma once

#include "tilehost/dialects/pto/elementwise/calls.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename Mask, typename Src0, typename Src1, typename... Events>
PTO_INST RecordEvent TCMP(Mask& mask, Src0& src0, Src1& src1, CmpMode mode, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TCMP, Src0, kFloats | kI32, kAll);
  detail::require_rows_alike<Src0, Src1>();
  detail::require_rows_alike<Mask>();
  TSYNC(events...);
  detail::compare_tiles(mode, mask.ref(), src0.ref(), src1.ref());
  return {};
}

template <typename Mask, typename Src, typename... Events>
PTO_INST RecordEvent TCMPS(Mask& mask, Src& src, typename Src::DType scalar, CmpMode mode, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TCMPS, Src, kFloats | kI32 | kInt16s, kAll);
  detail::require_rows_alike<Src>();
  detail::require_rows_alike<Mask>();
  TSYNC(events...);
  detail::compare_with_scalar(mode, mask.ref(), src.ref(), detail::bits_of(scalar));
  return {};
}

// Compares with the first element of src1.
template <typename Mask, typename Src0, typename Src1, typename... Events,
          std::enable_if_t<is_tile_data_v<Src1>, int> = 0>
PTO_INST RecordEvent TCMPS(Mask& mask, Src0& src0, Src1& src1, CmpMode mode, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TCMPS, Src0, kFloats | kI32 | kInt16s, kAll);
  detail::require_alike<Src0, Src1>();
  detail::require_row_major<Src0>();
  detail::require_rows_alike<Mask>();
  TSYNC(events...);
  detail::compare_with_first(mode, mask.ref(), src0.ref(), src1.ref());
  return {};
}

template <typename Tile, typename Mask, typename Tmp, typename... Events>
PTO_INST RecordEvent TSEL(Tile& dst, Mask& mask, Tile& if_set, Tile& if_clear, Tmp& tmp, Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSEL, Tile, kWords | kBF16, kAll);
  detail::require_rows_alike<Tile>();
  detail::require_rows_alike<Mask>();
  TSYNC(events...);
  detail::select_tiles(dst.ref(), mask.ref(), if_set.ref(), if_clear.ref(), tmp.ref());
  return {};
}

template <typename Dst, typename Mask, typename Src, typename Tmp, typename... Events>
PTO_INST RecordEvent TSELS(Dst& dst, Mask& mask, Src& if_set, Tmp& tmp, typename Src::DType if_clear,
                           Events&... events) {
  TILEHOST_PTO_REQUIRE_TYPE(TSELS, Dst, kWords | kBF16, kAll);
  detail::require_rows_alike<Dst, Src>();
  detail::require_rows_alike<Mask>();
  TSYNC(events...);
  detail::select_or_scalar(dst.ref(), mask.ref(), if_set.ref(), detail::bits_of(if_clear), tmp.ref());
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
