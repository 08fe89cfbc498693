// The MX forms of TQUANT.
#pragma once

#include "tilehost/dialects/pto/convert/rules.hpp"

namespace tilehost::pto {

enum class MxExponents : std::uint8_t { kAlongRows, kDownColumns, kDownColumnsInPairs };

// `zigzag` may be absent.
void quantize_microscaled(TileRef dst, TileRef src, TileRef exponents, TileRef maxima, TileRef scaling, TileRef zigzag,
                          MxQuantAlg algorithm, MxExponents order);

constexpr bool gives_fp4(MxQuantAlg algorithm) {
  return algorithm == MxQuantAlg::OcpMxFp4E2M1 || algorithm == MxQuantAlg::NvMxFp4E2M1;
}

template <QuantType kKind, QuantScaleAlg kScale>
constexpr MxQuantAlg mx_algorithm() {
  static_assert(kKind == QuantType::MXFP8 || kKind == QuantType::MXFP4_E2M1,
                "TQUANT: the integer formats take a scale tile, not exponent, maximum and scaling tiles");
  if (kKind == QuantType::MXFP8)
    return kScale == QuantScaleAlg::OCP ? MxQuantAlg::OcpMxFp8E4M3 : MxQuantAlg::NvMxFp8E4M3;
  return kScale == QuantScaleAlg::OCP ? MxQuantAlg::OcpMxFp4E2M1 : MxQuantAlg::NvMxFp4E2M1;
}

template <bool kA5, MxQuantAlg kAlgorithm, typename Dst, typename Src, typename Exp, typename Max, typename Scaling>
PTO_INLINE void quantize_mx(Dst& dst, Src& src, Exp* exponents, Max* maxima, Scaling* scaling, MxExponents order,
                            TileRef zigzag = {}) {
  constexpr DType kFrom = kTypeOfTile<Src>;
  static_assert(kAlgorithm != MxQuantAlg::Hif4,
                "TQUANT: HiF4 belongs to the A6 chip, which tilehost does not implement");
  static_assert(kA5, "TQUANT: MX formats need an A5");
  static_assert(kAllPlainVecRows<Src>, "TQUANT: the source must be a row-major Vec tile");
  static_assert(is_any_of(kFrom, DType::kF16, DType::kBF16) || (kFrom == DType::kF32 && !gives_fp4(kAlgorithm)),
                "TQUANT: the source must be half or bfloat16_t, or float for MXFP8");
  static_assert(Dst::kLayout.element_size() == 1 && Exp::kLayout.element_size() == 1,
                "TQUANT: the destination and the exponents must have one-byte elements");
  quantize_microscaled(dst.ref(), src.ref(), exponents->ref(), maxima->ref(), scaling->ref(), zigzag, kAlgorithm,
                       order);
}

}  // namespace tilehost::pto

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <auto Kind, typename Dst, typename Src, typename Exp, typename Max, typename Scaling,
          auto Scale = QuantScaleAlg::OCP, typename... Events>
PTO_INST RecordEvent TQUANT(Dst& dst, Src& src, Exp* exponents, Max* maxima, Scaling* scaling, Events&... events) {
  TSYNC(events...);
  detail::quantize_mx<detail::kIsA5, detail::mx_algorithm<Kind, Scale>()>(dst, src, exponents, maxima, scaling,
                                                                          detail::MxExponents::kAlongRows);
  return {};
}

template <auto Kind, auto Store, typename Dst, typename Src, typename Exp, typename Max, typename Scaling,
          typename... Events, std::enable_if_t<std::is_same_v<decltype(Store), VecStoreMode>, int> = 0>
PTO_INST RecordEvent TQUANT(Dst& dst, Src& src, Exp* exponents, Max* maxima, Scaling* scaling, Exp* zigzag,
                            Events&... events) {
  TSYNC(events...);
  detail::quantize_mx<detail::kIsA5, detail::mx_algorithm<Kind, QuantScaleAlg::OCP>()>(
      dst, src, exponents, maxima, scaling, detail::MxExponents::kAlongRows,
      Store == VecStoreMode::NZ ? zigzag->ref() : detail::TileRef());
  return {};
}

template <int Axis, auto Algorithm, bool Interleave, typename Dst, typename Src, typename Exp, typename Max,
          typename Scaling, typename... Events>
PTO_INST RecordEvent TQUANT(Dst& dst, Src& src, Exp* exponents, Max* maxima, Scaling* scaling, Events&... events) {
  using detail::MxExponents;
  static_assert(Axis == 0 || Axis == 1, "TQUANT: the group axis must be 0 or 1");
  static_assert(!Interleave || (Axis == 0 && Src::Rows % 64 == 0),
                "TQUANT: interleaving needs group axis 0 and a multiple of 64 rows");
  constexpr MxExponents kOrder = Axis == 1    ? MxExponents::kAlongRows
                                 : Interleave ? MxExponents::kDownColumnsInPairs
                                              : MxExponents::kDownColumns;
  TSYNC(events...);
  detail::quantize_mx<detail::kIsA5, Algorithm>(dst, src, exponents, maxima, scaling, kOrder);
  return {};
}

template <int Axis, auto Algorithm, typename Dst, typename Src, typename Exp, typename Max, typename Scaling,
          typename... Events>
PTO_INST RecordEvent TQUANT(Dst& dst, Src& src, Exp* exponents, Max* maxima, Scaling* scaling, Events&... events) {
  return TQUANT<Axis, Algorithm, false>(dst, src, exponents, maxima, scaling, events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
