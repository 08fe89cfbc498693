// TMOV, TEXTRACT and TINSERT from an Acc tile into a Mat tile or, on A5, a vector core's Vec tile.
//
// Each comes converted, quantized by one packed parameter, or quantized by one per column; each of those with or
// without a choice of vector core; and TMOV also with a unit flag.
#pragma once

#include "tilehost/dialects/pto/cube/acc_transfer.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, Events&... events) {
  return detail::move_acc<Relu>("TMOV", {detail::Placing::kMove}, dst, src, detail::kNoTile, events...);
}

template <typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, Events&... events) {
  return detail::move_acc<Relu, Mode>("TMOV", {detail::Placing::kMove}, dst, src, detail::kNoTile, events...);
}

template <typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, std::uint64_t packed, Events&... events) {
  return detail::move_acc<Relu>("TMOV", {detail::Placing::kMove}, dst, src, packed, events...);
}

template <typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, std::uint64_t packed, Events&... events) {
  return detail::move_acc<Relu, Mode>("TMOV", {detail::Placing::kMove}, dst, src, packed, events...);
}

template <typename Dst, typename Acc, typename Scaling, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV_FP(Dst& dst, Acc& src, Scaling& scaling, Events&... events) {
  return detail::move_acc<Relu>("TMOV_FP", {detail::Placing::kMove}, dst, src, scaling, events...);
}

template <typename Dst, typename Acc, typename Scaling, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu,
          typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, Scaling& scaling, Events&... events) {
  return detail::move_acc<Relu, Mode>("TMOV", {detail::Placing::kMove}, dst, src, scaling, events...);
}

template <STPhase Phase, typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, Events&... events) {
  return detail::move_acc<Relu, detail::kFirstVectorCore, Phase>("TMOV", {detail::Placing::kMove}, dst, src,
                                                                 detail::kNoTile, events...);
}

template <STPhase Phase, typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu,
          typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, Events&... events) {
  return detail::move_acc<Relu, Mode, Phase>("TMOV", {detail::Placing::kMove}, dst, src, detail::kNoTile, events...);
}

template <STPhase Phase, typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, std::uint64_t packed, Events&... events) {
  return detail::move_acc<Relu, detail::kFirstVectorCore, Phase>("TMOV", {detail::Placing::kMove}, dst, src, packed,
                                                                 events...);
}

template <STPhase Phase, typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu,
          typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, std::uint64_t packed, Events&... events) {
  return detail::move_acc<Relu, Mode, Phase>("TMOV", {detail::Placing::kMove}, dst, src, packed, events...);
}

template <STPhase Phase, typename Dst, typename Acc, typename Scaling, ReluPreMode Relu = ReluPreMode::NoRelu,
          typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV_FP(Dst& dst, Acc& src, Scaling& scaling, Events&... events) {
  return detail::move_acc<Relu, detail::kFirstVectorCore, Phase>("TMOV_FP", {detail::Placing::kMove}, dst, src, scaling,
                                                                 events...);
}

template <STPhase Phase, typename Dst, typename Acc, typename Scaling, AccToVecMode Mode,
          ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TMOV(Dst& dst, Acc& src, Scaling& scaling, Events&... events) {
  return detail::move_acc<Relu, Mode, Phase>("TMOV", {detail::Placing::kMove}, dst, src, scaling, events...);
}

template <typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TEXTRACT(Dst& dst, Acc& src, std::uint16_t row = 0, std::uint16_t col = 0, Events&... events) {
  return detail::move_acc<Relu>("TEXTRACT", {detail::Placing::kExtract, row, col}, dst, src, detail::kNoTile,
                                events...);
}

template <typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TEXTRACT(Dst& dst, Acc& src, std::uint16_t row, std::uint16_t col, Events&... events) {
  return detail::move_acc<Relu, Mode>("TEXTRACT", {detail::Placing::kExtract, row, col}, dst, src, detail::kNoTile,
                                      events...);
}

template <typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TEXTRACT(Dst& dst, Acc& src, std::uint64_t packed, std::uint16_t row, std::uint16_t col,
                              Events&... events) {
  return detail::move_acc<Relu>("TEXTRACT", {detail::Placing::kExtract, row, col}, dst, src, packed, events...);
}

template <typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TEXTRACT(Dst& dst, Acc& src, std::uint64_t packed, std::uint16_t row, std::uint16_t col,
                              Events&... events) {
  return detail::move_acc<Relu, Mode>("TEXTRACT", {detail::Placing::kExtract, row, col}, dst, src, packed, events...);
}

template <typename Dst, typename Acc, typename Scaling, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TEXTRACT_FP(Dst& dst, Acc& src, Scaling& scaling, std::uint16_t row, std::uint16_t col,
                                 Events&... events) {
  return detail::move_acc<Relu>("TEXTRACT_FP", {detail::Placing::kExtract, row, col}, dst, src, scaling, events...);
}

template <typename Dst, typename Acc, typename Scaling, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu,
          typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TEXTRACT(Dst& dst, Acc& src, Scaling& scaling, std::uint16_t row, std::uint16_t col,
                              Events&... events) {
  return detail::move_acc<Relu, Mode>("TEXTRACT", {detail::Placing::kExtract, row, col}, dst, src, scaling, events...);
}

template <typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TINSERT(Dst& dst, Acc& src, std::uint16_t row, std::uint16_t col, Events&... events) {
  return detail::move_acc<Relu>("TINSERT", {detail::Placing::kInsert, row, col}, dst, src, detail::kNoTile, events...);
}

template <typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TINSERT(Dst& dst, Acc& src, std::uint16_t row, std::uint16_t col, Events&... events) {
  return detail::move_acc<Relu, Mode>("TINSERT", {detail::Placing::kInsert, row, col}, dst, src, detail::kNoTile,
                                      events...);
}

template <typename Dst, typename Acc, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TINSERT(Dst& dst, Acc& src, std::uint64_t packed, std::uint16_t row, std::uint16_t col,
                             Events&... events) {
  return detail::move_acc<Relu>("TINSERT", {detail::Placing::kInsert, row, col}, dst, src, packed, events...);
}

template <typename Dst, typename Acc, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TINSERT(Dst& dst, Acc& src, std::uint64_t packed, std::uint16_t row, std::uint16_t col,
                             Events&... events) {
  return detail::move_acc<Relu, Mode>("TINSERT", {detail::Placing::kInsert, row, col}, dst, src, packed, events...);
}

template <typename Dst, typename Acc, typename Scaling, ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events,
          detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TINSERT_FP(Dst& dst, Acc& src, Scaling& scaling, std::uint16_t row, std::uint16_t col,
                                Events&... events) {
  return detail::move_acc<Relu>("TINSERT_FP", {detail::Placing::kInsert, row, col}, dst, src, scaling, events...);
}

template <typename Dst, typename Acc, typename Scaling, AccToVecMode Mode, ReluPreMode Relu = ReluPreMode::NoRelu,
          typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TINSERT(Dst& dst, Acc& src, Scaling& scaling, std::uint16_t row, std::uint16_t col,
                             Events&... events) {
  return detail::move_acc<Relu, Mode>("TINSERT", {detail::Placing::kInsert, row, col}, dst, src, scaling, events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
