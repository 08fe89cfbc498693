// TMATMUL and TGEMV: from zero, from earlier sums, or from a bias. A phase other than Unspecified is a unit flag.
#pragma once

#include "tilehost/dialects/pto/cube/product.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename... Events>
PTO_INST RecordEvent TMATMUL(C& c, A& a, B& b, Events&... events) {
  return detail::multiply<detail::ProductRows::kMatrix, Phase>("TMATMUL", c, detail::kNoTile, a, b, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename... Events,
          detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TMATMUL_ACC(C& c, C& sums, A& a, B& b, Events&... events) {
  return detail::multiply<detail::ProductRows::kMatrix, Phase>("TMATMUL_ACC", c, sums, a, b, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename... Events,
          detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TMATMUL_ACC(C& c, A& a, B& b, Events&... events) {
  return detail::multiply<detail::ProductRows::kMatrix, Phase>("TMATMUL_ACC", c, c, a, b, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename Bias, typename... Events>
PTO_INST RecordEvent TMATMUL_BIAS(C& c, A& a, B& b, Bias& bias, Events&... events) {
  return detail::multiply<detail::ProductRows::kMatrix, Phase>("TMATMUL_BIAS", c, bias, a, b, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename... Events>
PTO_INST RecordEvent TGEMV(C& c, A& a, B& b, Events&... events) {
  return detail::multiply<detail::ProductRows::kVector, Phase>("TGEMV", c, detail::kNoTile, a, b, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename... Events,
          detail::IfEvents<Events...> = 0>
PTO_INST RecordEvent TGEMV_ACC(C& c, C& sums, A& a, B& b, Events&... events) {
  return detail::multiply<detail::ProductRows::kVector, Phase>("TGEMV_ACC", c, sums, a, b, events...);
}

template <AccPhase Phase = AccPhase::Unspecified, typename C, typename A, typename B, typename Bias, typename... Events>
PTO_INST RecordEvent TGEMV_BIAS(C& c, A& a, B& b, Bias& bias, Events&... events) {
  return detail::multiply<detail::ProductRows::kVector, Phase>("TGEMV_BIAS", c, bias, a, b, events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
