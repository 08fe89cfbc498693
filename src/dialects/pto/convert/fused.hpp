// A sum or difference, then ReLU and a narrowing conversion: TADDRELUCONV, TSUBRELUCONV and TADDDEQRELU.
#pragma once

#include "tilehost/dialects/pto/convert/rules.hpp"

namespace tilehost::pto {

void add_relu_convert(TileRef dst, TileRef a, TileRef b);
void subtract_relu_convert(TileRef dst, TileRef a, TileRef b);
void add_dequantize_relu(TileRef dst, TileRef a, TileRef b, float scale, TileRef tmp);

template <typename Dst, typename A, typename B>
constexpr void check_relu_convert() {
  constexpr DType kTo = kTypeOfTile<Dst>;
  constexpr DType kFrom = kTypeOfTile<A>;
  static_assert(kAllPlainVecRows<Dst, A, B>, "TADDRELUCONV, TSUBRELUCONV: the tiles must be row-major Vec tiles");
  static_assert(kFrom == kTypeOfTile<B>, "TADDRELUCONV, TSUBRELUCONV: the sources must have one type");
  static_assert(
      kFrom == DType::kF32 ? kTo == DType::kF16 : is_any_of(kFrom, DType::kF16, DType::kI16) && kTo == DType::kI8,
      "TADDRELUCONV, TSUBRELUCONV: convert float to half, or half or int16_t to int8_t");
}

}  // namespace tilehost::pto

namespace pto {

template <typename Dst, typename A, typename B, typename... Events>
PTO_INST RecordEvent TADDRELUCONV(Dst& dst, A& a, B& b, Events&... events) {
  detail::check_relu_convert<Dst, A, B>();
  TSYNC(events...);
  detail::add_relu_convert(dst.ref(), a.ref(), b.ref());
  return {};
}

template <typename Dst, typename A, typename B, typename... Events>
PTO_INST RecordEvent TSUBRELUCONV(Dst& dst, A& a, B& b, Events&... events) {
  detail::check_relu_convert<Dst, A, B>();
  TSYNC(events...);
  detail::subtract_relu_convert(dst.ref(), a.ref(), b.ref());
  return {};
}

template <typename Dst, typename A, typename B, typename Tmp, typename... Events>
PTO_INST RecordEvent TADDDEQRELU(Dst& dst, A& a, B& b, float scale, Tmp& tmp, Events&... events) {
  using detail::DType, detail::kTypeOfTile;
  static_assert(detail::kAllPlainVecRows<Dst, A, B, Tmp>, "TADDDEQRELU: the tiles must be row-major Vec tiles");
  static_assert(kTypeOfTile<Dst> == DType::kF16, "TADDDEQRELU: the destination must be half");
  static_assert(kTypeOfTile<A> == DType::kI32 && kTypeOfTile<B> == DType::kI32 && kTypeOfTile<Tmp> == DType::kI32,
                "TADDDEQRELU: the sources and the temporary must be int32_t");
  TSYNC(events...);
  detail::add_dequantize_relu(dst.ref(), a.ref(), b.ref(), scale, tmp.ref());
  return {};
}

}  // namespace pto
