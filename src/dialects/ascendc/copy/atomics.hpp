// Turning atomic stores on and off.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

namespace tilehost::ascendc {

enum class Combine : std::uint8_t { kAsBefore, kAdd, kMax, kMin };
void enable_atomic_stores(DType type, Combine how);

template <typename T>
TILEHOST_ASC_INLINE void enable_atomic_stores(Combine how) {
  static_assert(kIsOneOf<T, std::int8_t, std::int16_t, half, bfloat16_t, std::int32_t, float>,
                "atomic stores take int8_t, int16_t, half, bfloat16_t, int32_t or float");
  enable_atomic_stores(dtype_of<T>, how);
}

void set_scalar_atomic_type(std::uint16_t type);

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T>
void SetAtomicAdd() {
  detail::enable_atomic_stores<T>(detail::Combine::kAdd);
}
template <typename T>
void SetAtomicMax() {
  detail::enable_atomic_stores<T>(detail::Combine::kMax);
}
template <typename T>
void SetAtomicMin() {
  detail::enable_atomic_stores<T>(detail::Combine::kMin);
}
template <typename T>
void SetAtomicType() {
  detail::enable_atomic_stores<T>(detail::Combine::kAsBefore);
}
inline void DisableDmaAtomic() { set_atomic_none(); }
inline void SetAtomicNone() { DisableDmaAtomic(); }

// The setting of the scalar unit's own atomic store, which no call of this chip's API issues.
enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };
template <AtomicDtype kType, AtomicOp>
void SetStoreAtomicConfig() {
  detail::set_scalar_atomic_type(static_cast<uint16_t>(kType));
}
void GetStoreAtomicConfig(uint16_t& type, uint16_t& op);

}  // namespace AscendC
