// The vector unit's mask and saturation settings.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace tilehost::ascendc {

void set_leading_mask(std::uint64_t lanes);
void set_saturation(bool of_floats, bool enabled);
bool saturation(bool of_floats);

}  // namespace tilehost::ascendc

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

TILEHOST_ASC_INLINE void SetMaskCount() { tilehost::ascend::builtins::set_mask_count(); }
TILEHOST_ASC_INLINE void SetMaskNorm() { tilehost::ascend::builtins::set_mask_norm(); }
TILEHOST_ASC_INLINE void ResetMask() { tilehost::ascend::builtins::set_vector_mask(FULL_MASK, FULL_MASK); }

template <typename T, MaskMode = MaskMode::NORMAL>
TILEHOST_ASC_INLINE void SetVectorMask(uint64_t high, uint64_t low) {
  tilehost::ascend::builtins::set_vector_mask(high, low);
}

template <typename T, MaskMode kMode = MaskMode::NORMAL>
TILEHOST_ASC_INLINE void SetVectorMask(int32_t length) {
  if constexpr (kMode == MaskMode::COUNTER) {
    tilehost::ascend::builtins::set_vector_mask(0, length);
  } else {
    detail::set_leading_mask(length);
  }
}

template <SaturationMode kMode>
TILEHOST_ASC_INLINE void SetSaturationFlag(bool enabled) {
  static_assert(kMode == SaturationMode::FLOAT || kMode == SaturationMode::CAST,
                "SetSaturationFlag: dav-2201 has only FLOAT and CAST");
  detail::set_saturation(kMode == SaturationMode::FLOAT, enabled);
}

template <SaturationMode kMode>
TILEHOST_ASC_INLINE bool GetSaturationFlag() {
  static_assert(kMode == SaturationMode::FLOAT || kMode == SaturationMode::CAST,
                "GetSaturationFlag: dav-2201 has only FLOAT and CAST");
  return detail::saturation(kMode == SaturationMode::FLOAT);
}

template <int8_t kFirst, int8_t kLast>
TILEHOST_ASC_INLINE void SetCtrlSpr(int64_t value) {
  static_assert(kFirst == 48 && kLast == 48, "SetCtrlSpr: dav-2201 offers only bit 48");
  detail::set_saturation(true, (value & 1) == 0);
}

template <int8_t kFirst, int8_t kLast>
TILEHOST_ASC_INLINE int64_t GetCtrlSpr() {
  static_assert(kFirst == 48 && kLast == 48, "GetCtrlSpr: dav-2201 offers only bit 48");
  return detail::saturation(true) ? 0 : 1;
}

}  // namespace AscendC
