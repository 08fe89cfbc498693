// TSTORE from an Acc tile: converted, or quantized by one packed parameter or by one per column.
#pragma once

#include "tilehost/dialects/pto/cube/acc_transfer.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

template <typename Acc, typename Global, AtomicType Atomic = AtomicType::AtomicNone,
          ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TSTORE(Global& dst, Acc& src, Events&... events) {
  return detail::store_acc<STPhase::Unspecified, Atomic, Relu>("TSTORE", dst, src, detail::kNoTile, events...);
}

template <typename Acc, typename Global, AtomicType Atomic = AtomicType::AtomicNone,
          ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TSTORE(Global& dst, Acc& src, std::uint64_t packed, Events&... events) {
  return detail::store_acc<STPhase::Unspecified, Atomic, Relu>("TSTORE", dst, src, packed, events...);
}

template <STPhase Phase, typename Acc, typename Global, AtomicType Atomic = AtomicType::AtomicNone,
          ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TSTORE(Global& dst, Acc& src, Events&... events) {
  return detail::store_acc<Phase, Atomic, Relu>("TSTORE", dst, src, detail::kNoTile, events...);
}

template <STPhase Phase, typename Acc, typename Global, AtomicType Atomic = AtomicType::AtomicNone,
          ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TSTORE(Global& dst, Acc& src, std::uint64_t packed, Events&... events) {
  return detail::store_acc<Phase, Atomic, Relu>("TSTORE", dst, src, packed, events...);
}

template <typename Acc, typename Global, typename Scaling, AtomicType Atomic = AtomicType::AtomicNone,
          ReluPreMode Relu = ReluPreMode::NoRelu, typename... Events, detail::IfFromAcc<Acc, Events...> = 0>
PTO_INST RecordEvent TSTORE_FP(Global& dst, Acc& src, Scaling& scaling, Events&... events) {
  return detail::store_acc<STPhase::Unspecified, Atomic, Relu>("TSTORE_FP", dst, src, scaling, events...);
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
