// Affine quantization with a scale and an offset for each row: the integer forms of TQUANT, and TDEQUANT.
#pragma once

#include "tilehost/dialects/pto/convert/rules.hpp"

namespace tilehost::pto {

// `offset` and `tmp` may be absent.
void quantize_rows(TileRef dst, TileRef src, TileRef scale, TileRef offset, TileRef tmp);
void dequantize_rows(TileRef dst, TileRef src, TileRef scale, TileRef offset);

template <QuantType kKind, typename Dst, typename Src, typename Parameters>
PTO_INLINE void quantize_int8(Dst& dst, Src& src, Parameters& scale, Parameters* offset, TileRef tmp) {
  static_assert(kKind == QuantType::INT8_SYM || kKind == QuantType::INT8_ASYM,
                "TQUANT: MX formats take pointers to exponent, maximum and scaling tiles");
  static_assert(kAllPlainVecRows<Dst, Src>, "TQUANT: the source and destination must be row-major Vec tiles");
  static_assert(kTypeOfTile<Src> == DType::kF32 && kTypeOfTile<Parameters> == DType::kF32,
                "TQUANT: the source, scale and offset must be float");
  static_assert(kTypeOfTile<Dst> == (kKind == QuantType::INT8_SYM ? DType::kI8 : DType::kU8),
                "TQUANT: INT8_SYM gives int8_t, and INT8_ASYM gives uint8_t");
  quantize_rows(dst.ref(), src.ref(), scale.ref(), offset != nullptr ? offset->ref() : TileRef(), tmp);
}

}  // namespace tilehost::pto

namespace pto {

template <auto Kind, typename Dst, typename Src, typename Parameters, typename... Events,
          std::enable_if_t<is_tile_data_v<Parameters>, int> = 0>
PTO_INST RecordEvent TQUANT(Dst& dst, Src& src, Parameters& scale, decltype(&scale) offset = nullptr,
                            Events&... events) {
  TSYNC(events...);
  detail::quantize_int8<Kind>(dst, src, scale, offset, {});
  return {};
}

template <auto Kind, typename Dst, typename Src, typename Parameters, typename Tmp, typename... Events,
          std::enable_if_t<is_tile_data_v<Parameters> && is_tile_data_v<Tmp>, int> = 0>
PTO_INST RecordEvent TQUANT(Dst& dst, Src& src, Parameters& scale, Tmp& tmp, decltype(&scale) offset = nullptr,
                            Events&... events) {
  TSYNC(events...);
  detail::quantize_int8<Kind>(dst, src, scale, offset, tmp.ref());
  return {};
}

template <typename Dst, typename Src, typename Parameters, typename... Events>
PTO_INST RecordEvent TDEQUANT(Dst& dst, Src& src, Parameters& scale, Parameters& offset, Events&... events) {
  using detail::DType, detail::kTypeOfTile;
  static_assert(detail::kAllPlainVecRows<Dst, Src>, "TDEQUANT: the source and destination must be row-major Vec tiles");
  static_assert(detail::is_any_of(kTypeOfTile<Src>, DType::kI8, DType::kI16),
                "TDEQUANT: the source must be int8_t or int16_t");
  static_assert(kTypeOfTile<Dst> == DType::kF32 && kTypeOfTile<Parameters> == DType::kF32,
                "TDEQUANT: the destination, scale and offset must be float");
  TSYNC(events...);
  detail::dequantize_rows(dst.ref(), src.ref(), scale.ref(), offset.ref());
  return {};
}

}  // namespace pto
