// Arithmetic on scalars.
#pragma once

#include "tilehost/dialects/ascendc/core/std.hpp"

namespace AscendC {

// A divisor of 0 gives 0.
constexpr int32_t CeilDivision(int32_t value, int32_t divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}
constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t Ceil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t multiple) { return DivCeil(value, multiple) * multiple; }

template <int kBit>
constexpr int64_t GetBitCount(uint64_t value) {
  static_assert(kBit == 0 || kBit == 1, "GetBitCount: a bit is 0 or 1");
  return kBit == 1 ? bcnt1(value) : bcnt0(value);
}
// The position of the lowest such bit, or -1.
template <int kBit>
constexpr int64_t GetSFFValue(uint64_t value) {
  static_assert(kBit == 0 || kBit == 1, "GetSFFValue: a bit is 0 or 1");
  return kBit == 1 ? sff1(value) : sff0(value);
}
constexpr int64_t CountLeadingZero(uint64_t value) { return clz(value); }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) { return sflbits(value); }

template <typename From, typename To, auto kMode>
constexpr To Cast(From value) {
  using Mode = decltype(kMode);
  using tilehost::numeric::Rounding;
  static_assert(detail::kIsOneOf<From, float> && detail::kIsOneOf<To, half, int32_t>,
                "Cast: a scalar converts from float to half or int32_t");
  constexpr Rounding kRounding = kMode == Mode::CAST_FLOOR   ? Rounding::kDown
                                 : kMode == Mode::CAST_CEIL  ? Rounding::kUp
                                 : kMode == Mode::CAST_ROUND ? Rounding::kHalfAway
                                 : kMode == Mode::CAST_TRUNC ? Rounding::kTowardZero
                                 : kMode == Mode::CAST_ODD   ? Rounding::kOdd
                                                             : Rounding::kNearestEven;
  const auto exact = tilehost::numeric::exact(value);
  if constexpr (std::is_integral_v<To>) {
    return tilehost::numeric::round_to_integer<To>(exact, {kRounding});
  } else {
    return To::from_bits(tilehost::numeric::encode(To::kDType, exact, {kRounding}));
  }
}
constexpr bfloat16_t Cast(const float& value) { return value; }
constexpr float Cast(const bfloat16_t& value) { return value; }

// The older names.
template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}
template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
template <typename From, typename To, auto kMode>
constexpr To ScalarCast(From value) {
  return Cast<From, To, kMode>(value);
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }
constexpr float ToFloat(bfloat16_t value) { return value; }

}  // namespace AscendC

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
