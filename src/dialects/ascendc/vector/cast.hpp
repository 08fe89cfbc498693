// Conversions between element types, alone and after arithmetic.
#pragma once

#include "tilehost/dialects/ascendc/vector/arithmetic.hpp"

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
};

inline constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[]);

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

void SetDeqScale(half scale);
void SetDeqScale(float scale, int16_t offset, bool is_signed);

}  // namespace AscendC

namespace tilehost::ascendc {

void cast(LocalRef dst, LocalRef src, AscendC::RoundMode mode, Repeats repeats);
void cast_dequantized(LocalRef dst, LocalRef src, bool per_lane, bool upper_half, Repeats repeats);
void set_dequant_table(LocalRef table, const AscendC::VdeqInfo& info);
// `op` in the sources' type, then a conversion. 32-bit integers are scaled on the way, and kept from going below 0.
void map_and_cast(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Repeats repeats);

template <typename T, typename U, typename To, typename From>
inline constexpr bool kCasts = (kIsOneOf<AscendC::PrimT<T>, To> && kIsOneOf<AscendC::PrimT<U>, From>);
template <typename T, typename U>
inline constexpr bool kHasReluCast =
    kCasts<T, U, half, float> || kCasts<T, U, std::int8_t, half> || kCasts<T, U, std::int8_t, std::int16_t>;
template <typename T, typename U>
inline constexpr bool kHasMulCast = kCasts<T, U, std::int8_t, half> || kCasts<T, U, std::uint8_t, half>;
template <typename T, typename U>
inline constexpr bool kScalesToHalf = kCasts<T, U, half, std::int32_t>;
template <typename T, typename U>
inline constexpr bool kDequantizes =
    kScalesToHalf<T, U> || kCasts<T, U, std::int8_t, std::int16_t> || kCasts<T, U, std::uint8_t, std::int16_t>;

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, typename U>
TILEHOST_ASC_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count) {
  detail::cast(dst.ref(), src.ref(), mode, detail::counted(count));
}
template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, detail::Mask mask,
                              int64_t times, const UnaryRepeatParams& params) {
  detail::cast(dst.ref(), src.ref(), mode, detail::repeated<kSetsMask>(mask, times, params.strides()));
}

template <typename T>
TILEHOST_ASC_INLINE void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info) {
  static_assert(sizeof(PrimT<T>) == 8, "SetDeqScale: the table's elements must be uint64_t");
  detail::set_dequant_table(table.ref(), info);
}

#define TILEHOST_DEQUANTIZING_CAST(Name)                                                                        \
  template <typename T, typename U, bool kPerLane = true, bool kUpperHalf = true>                               \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {         \
    static_assert(detail::kDequantizes<T, U>, #Name " converts int32_t to half, or int16_t to 8-bit integers"); \
    detail::cast_dequantized(dst.ref(), src.ref(), kPerLane, kUpperHalf, detail::counted(count));               \
  }                                                                                                             \
  template <typename T, typename U, bool kSetsMask = true, bool kPerLane = true, bool kUpperHalf = true>        \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, detail::Mask mask,        \
                                int64_t times, const UnaryRepeatParams& params) {                               \
    static_assert(detail::kDequantizes<T, U>, #Name " converts int32_t to half, or int16_t to 8-bit integers"); \
    detail::cast_dequantized(dst.ref(), src.ref(), kPerLane, kUpperHalf,                                        \
                             detail::repeated<kSetsMask>(mask, times, params.strides()));                       \
  }

TILEHOST_DEQUANTIZING_CAST(CastDequant)
TILEHOST_DEQUANTIZING_CAST(CastDeq)
#undef TILEHOST_DEQUANTIZING_CAST

#define TILEHOST_BINARY_CAST(Name, op, rule, types)                                                                \
  template <typename T, typename U>                                                                                \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                                uint32_t count) {                                                                  \
    static_assert(detail::rule<T, U>, #Name " converts " types);                                                   \
    detail::map_and_cast(#Name, detail::MapOp::op, dst.ref(), src0.ref(), src1.ref(), detail::counted(count));     \
  }                                                                                                                \
  template <typename T, typename U, bool kSetsMask = true>                                                         \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                                detail::Mask mask, int64_t times, const BinaryRepeatParams& params) {              \
    static_assert(detail::rule<T, U>, #Name " converts " types);                                                   \
    detail::map_and_cast(#Name, detail::MapOp::op, dst.ref(), src0.ref(), src1.ref(),                              \
                         detail::repeated<kSetsMask>(mask, times, params.strides()));                              \
  }

TILEHOST_BINARY_CAST(AddReluCast, kAddRelu, kHasReluCast, "float to half, or half or int16_t to int8_t")
TILEHOST_BINARY_CAST(SubReluCast, kSubtractRelu, kHasReluCast, "float to half, or half or int16_t to int8_t")
TILEHOST_BINARY_CAST(MulCast, kMultiply, kHasMulCast, "half to int8_t or uint8_t")
TILEHOST_BINARY_CAST(AddDeqRelu, kAdd, kScalesToHalf, "int32_t to half")
#undef TILEHOST_BINARY_CAST

template <bool kSetsMask>
TILEHOST_ASC_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                                    const LocalTensor<int32_t>& src1, detail::Mask mask, int64_t times,
                                    const BinaryRepeatParams& params) {
  AddDeqRelu<half, int32_t, kSetsMask>(dst, src0, src1, mask, times, params);
}

}  // namespace AscendC
