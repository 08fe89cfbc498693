// Products of 8- and 4-bit floats that have one power-of-two scale for every 32 values along k.
#pragma once

#include "tilehost/dialects/ascend/mad.hpp"
#include "tilehost/dialects/pto/cube/product.hpp"

namespace pto {

// The scale buffers are 16 times smaller than the operand buffers, and a tile's scales lie at the matching place.
template <typename T>
PTO_INLINE std::uint64_t GetScaleAddr(T* data) {
  return reinterpret_cast<std::uintptr_t>(data) / tilehost::ascend::kScaleAddressDivisor;
}

inline namespace TILEHOST_PTO_CHIP {

template <typename Scales, typename Data, typename... Events>
PTO_INST RecordEvent TGET_SCALE_ADDR(Scales& scales, Data& data, Events&... events) {
  static_assert(detail::kIsA5 || sizeof(Data) == 0, "TGET_SCALE_ADDR: only A5 has it");
  static_assert(is_tile_data_v<Scales> && is_tile_data_v<Data>, "TGET_SCALE_ADDR: both operands must be tiles");
  TSYNC(events...);
  TASSIGN(scales, GetScaleAddr(data.data()));
  return {};
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename AScales, typename B,
          typename BScales, typename... Events, detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TMATMUL_MX(C& c, A& a, AScales& a_scales, B& b, BScales& b_scales, Events&... events) {
  return detail::multiply_scaled<detail::ProductRows::kMatrix, Phase>("TMATMUL_MX", c, detail::kNoTile, a, a_scales, b,
                                                                      b_scales, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename AScales, typename B,
          typename BScales, typename... Events, detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TMATMUL_MX(C& c, C& sums, A& a, AScales& a_scales, B& b, BScales& b_scales, Events&... events) {
  return detail::multiply_scaled<detail::ProductRows::kMatrix, Phase>("TMATMUL_MX", c, sums, a, a_scales, b, b_scales,
                                                                      events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename AScales, typename B,
          typename BScales, typename Bias, typename... Events,
          std::enable_if_t<A::Loc != TileType::Acc && is_tile_data_v<Bias>, int> = 0>
PTO_INST RecordEvent TMATMUL_MX(C& c, A& a, AScales& a_scales, B& b, BScales& b_scales, Bias& bias, Events&... events) {
  return detail::multiply_scaled<detail::ProductRows::kMatrix, Phase>("TMATMUL_MX", c, bias, a, a_scales, b, b_scales,
                                                                      events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename AScales, typename B,
          typename BScales, typename... Events, detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TGEMV_MX(C& c, A& a, AScales& a_scales, B& b, BScales& b_scales, Events&... events) {
  return detail::multiply_scaled<detail::ProductRows::kVector, Phase>("TGEMV_MX", c, detail::kNoTile, a, a_scales, b,
                                                                      b_scales, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename AScales, typename B,
          typename BScales, typename... Events, detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TGEMV_MX(C& c, C& sums, A& a, AScales& a_scales, B& b, BScales& b_scales, Events&... events) {
  return detail::multiply_scaled<detail::ProductRows::kVector, Phase>("TGEMV_MX", c, sums, a, a_scales, b, b_scales,
                                                                      events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename AScales, typename B,
          typename BScales, typename Bias, typename... Events,
          std::enable_if_t<A::Loc != TileType::Acc && is_tile_data_v<Bias>, int> = 0>
PTO_INST RecordEvent TGEMV_MX(C& c, A& a, AScales& a_scales, B& b, BScales& b_scales, Bias& bias, Events&... events) {
  return detail::multiply_scaled<detail::ProductRows::kVector, Phase>("TGEMV_MX", c, bias, a, a_scales, b, b_scales,
                                                                      events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
