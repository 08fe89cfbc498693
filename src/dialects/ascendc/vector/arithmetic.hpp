// Element-wise arithmetic and logic, in their count and repeat forms.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"
#include "tilehost/engine/map/op.hpp"

namespace tilehost::ascendc {

using engine::MapOp;

void map_unary(const char* name, MapOp op, LocalRef dst, LocalRef src, Repeats repeats);
void map_binary(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Repeats repeats);
void map_scalar(const char* name, MapOp op, LocalRef dst, LocalRef src, std::uint64_t scalar, Repeats repeats);
void map_unary(const char* name, MapOp op, LocalRef dst, LocalRef src, Row row);
void map_binary(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Row row);
void map_scalar(const char* name, MapOp op, LocalRef dst, LocalRef src, std::uint64_t scalar, Row row);

void shift_right_rounding(LocalRef dst, LocalRef src, std::uint64_t bits, Repeats repeats);
// dst = op(src0, dst, src1).
void scale_destination(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Repeats repeats);
void scale_destination(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Row row);
// dst += src0 * src1, and dst += src * scalar.
void add_product(LocalRef dst, LocalRef src0, LocalRef src1, Repeats repeats);
void add_scaled(LocalRef dst, LocalRef src, std::uint64_t scalar, Repeats repeats);

template <bool kSetsMask>
TILEHOST_ASC_INLINE constexpr auto count_or_register(std::int32_t count) {
  if constexpr (kSetsMask) {
    return Row{count, false};
  } else {
    return counted<false>(count);
  }
}

template <typename T>
inline constexpr bool kIsBits16 = kIsOneOf<AscendC::PrimT<T>, std::int16_t, std::uint16_t>;
template <typename T>
inline constexpr bool kIsBits = kIsBits16<T> || kIsOneOf<AscendC::PrimT<T>, std::int32_t, std::uint32_t>;
template <typename T>
inline constexpr bool kHasRelu = kIsReal<T> || kIsOneOf<AscendC::PrimT<T>, std::int32_t>;
template <typename T>
inline constexpr bool kHasAddRelu = kIsReal<T> || kIsOneOf<AscendC::PrimT<T>, std::int16_t>;
template <typename T, typename U>
inline constexpr bool kAccumulates = (kIsReal<T> && kIsReal<U> &&
                                      sizeof(AscendC::PrimT<T>) >= sizeof(AscendC::PrimT<U>));

}  // namespace tilehost::ascendc

namespace AscendC {

#define TILEHOST_UNARY(Name, op, rule, types)                                                                    \
  template <typename T, bool kSetsMask = true>                                                                   \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, detail::Mask mask,         \
                                int64_t times, const UnaryRepeatParams& params) {                                \
    static_assert(detail::rule<T>, #Name ": elements must be " types);                                           \
    if (detail::is_row<T, kSetsMask>(mask, times, params.strides()))                                             \
      return detail::map_unary(#Name, detail::MapOp::op, dst.ref(), src.ref(), detail::whole_repeats<T>(times)); \
    detail::map_unary(#Name, detail::MapOp::op, dst.ref(), src.ref(),                                            \
                      detail::repeated<kSetsMask>(mask, times, params.strides()));                               \
  }                                                                                                              \
  template <typename T>                                                                                          \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {           \
    static_assert(detail::rule<T>, #Name ": elements must be " types);                                           \
    detail::map_unary(#Name, detail::MapOp::op, dst.ref(), src.ref(), detail::Row{count, false});                \
  }

TILEHOST_UNARY(Exp, kExp, kIsReal, "half or float")
TILEHOST_UNARY(Ln, kLog, kIsReal, "half or float")
TILEHOST_UNARY(Abs, kAbs, kIsReal, "half or float")
TILEHOST_UNARY(Reciprocal, kReciprocal, kIsReal, "half or float")
TILEHOST_UNARY(Sqrt, kSqrt, kIsReal, "half or float")
TILEHOST_UNARY(Rsqrt, kRsqrt, kIsReal, "half or float")
TILEHOST_UNARY(Relu, kRelu, kHasRelu, "half, float or int32_t")
TILEHOST_UNARY(Not, kNot, kIsBits16, "int16_t or uint16_t")
#undef TILEHOST_UNARY

#define TILEHOST_BINARY(Name, function, op, rule, types)                                                           \
  template <typename T, bool kSetsMask = true>                                                                     \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                                detail::Mask mask, int64_t times, const BinaryRepeatParams& params) {              \
    static_assert(detail::rule<T>, #Name ": elements must be " types);                                             \
    if (detail::is_row<T, kSetsMask>(mask, times, params.strides()))                                               \
      return detail::function(#Name, detail::MapOp::op, dst.ref(), src0.ref(), src1.ref(),                         \
                              detail::whole_repeats<T>(times));                                                    \
    detail::function(#Name, detail::MapOp::op, dst.ref(), src0.ref(), src1.ref(),                                  \
                     detail::repeated<kSetsMask>(mask, times, params.strides()));                                  \
  }                                                                                                                \
  template <typename T>                                                                                            \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                                int32_t count) {                                                                   \
    static_assert(detail::rule<T>, #Name ": elements must be " types);                                             \
    detail::function(#Name, detail::MapOp::op, dst.ref(), src0.ref(), src1.ref(), detail::Row{count, false});      \
  }

TILEHOST_BINARY(Add, map_binary, kAdd, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_BINARY(Sub, map_binary, kSubtract, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_BINARY(Mul, map_binary, kMultiply, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_BINARY(Max, map_binary, kMax, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_BINARY(Min, map_binary, kMin, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_BINARY(Div, map_binary, kDivide, kIsReal, "half or float")
TILEHOST_BINARY(And, map_binary, kAnd, kIsBits, "16-bit integers")
TILEHOST_BINARY(Or, map_binary, kOr, kIsBits, "16-bit integers")
TILEHOST_BINARY(AddRelu, map_binary, kAddRelu, kHasAddRelu, "half, float or int16_t")
TILEHOST_BINARY(SubRelu, map_binary, kSubtractRelu, kHasAddRelu, "half, float or int16_t")
TILEHOST_BINARY(FusedMulAdd, scale_destination, kMultiplyAdd, kIsReal, "half or float")
TILEHOST_BINARY(MulAddRelu, scale_destination, kMultiplyAddRelu, kIsReal, "half or float")
TILEHOST_BINARY(FusedMulAddRelu, scale_destination, kMultiplyAddRelu, kIsReal, "half or float")
#undef TILEHOST_BINARY

// The last two overloads are for callers that name the scalar's type too.
#define TILEHOST_WITH_SCALAR(Name, op, rule, types)                                                      \
  template <typename T, bool kSetsMask = true>                                                           \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar,   \
                                detail::Mask mask, int64_t times, const UnaryRepeatParams& params) {     \
    static_assert(detail::rule<T>, #Name ": elements must be " types);                                   \
    if (detail::is_row<T, kSetsMask>(mask, times, params.strides()))                                     \
      return detail::map_scalar(#Name, detail::MapOp::op, dst.ref(), src.ref(), detail::bits_of(scalar), \
                                detail::whole_repeats<T>(times));                                        \
    detail::map_scalar(#Name, detail::MapOp::op, dst.ref(), src.ref(), detail::bits_of(scalar),          \
                       detail::repeated<kSetsMask>(mask, times, params.strides()));                      \
  }                                                                                                      \
  template <typename T, bool kSetsMask = true>                                                           \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar,   \
                                int32_t count) {                                                         \
    static_assert(detail::rule<T>, #Name ": elements must be " types);                                   \
    detail::map_scalar(#Name, detail::MapOp::op, dst.ref(), src.ref(), detail::bits_of(scalar),          \
                       detail::count_or_register<kSetsMask>(count));                                     \
  }                                                                                                      \
  template <typename T, typename U, bool kSetsMask = true>                                               \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> scalar,   \
                                detail::Mask mask, int64_t times, const UnaryRepeatParams& params) {     \
    Name<T, kSetsMask>(dst, src, scalar, mask, times, params);                                           \
  }                                                                                                      \
  template <typename T, typename U, bool kSetsMask = true>                                               \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> scalar,   \
                                int32_t count) {                                                         \
    Name<T, kSetsMask>(dst, src, scalar, count);                                                         \
  }

TILEHOST_WITH_SCALAR(Adds, kAdd, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_WITH_SCALAR(Muls, kMultiply, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_WITH_SCALAR(Maxs, kMax, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_WITH_SCALAR(Mins, kMin, kIsNumber, "half, float, int16_t or int32_t")
TILEHOST_WITH_SCALAR(LeakyRelu, kLeakyRelu, kIsReal, "half or float")
TILEHOST_WITH_SCALAR(ShiftLeft, kShiftLeft, kIsBits, "16- or 32-bit integers")
TILEHOST_WITH_SCALAR(ShiftRight, kShiftRight, kIsBits, "16- or 32-bit integers")
#undef TILEHOST_WITH_SCALAR

template <typename T, bool kSetsMask = true>
TILEHOST_ASC_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> bits,
                                    detail::Mask mask, int64_t times, const UnaryRepeatParams& params, bool rounds) {
  if (!rounds || !std::is_signed_v<PrimT<T>> || bits == 0) {
    return ShiftRight<T, kSetsMask>(dst, src, bits, mask, times, params);
  }
  detail::shift_right_rounding(dst.ref(), src.ref(), detail::bits_of(bits),
                               detail::repeated<kSetsMask>(mask, times, params.strides()));
}
template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> bits,
                                    detail::Mask mask, int64_t times, const UnaryRepeatParams& params, bool rounds) {
  ShiftRight<T, kSetsMask>(dst, src, bits, mask, times, params, rounds);
}

template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                                   detail::Mask mask, int64_t times, const BinaryRepeatParams& params) {
  static_assert(detail::kAccumulates<T, U>, "MulAddDst: elements must be half or float, and dst no narrower");
  detail::add_product(dst.ref(), src0.ref(), src1.ref(), detail::repeated<kSetsMask>(mask, times, params.strides()));
}
template <typename T, typename U>
TILEHOST_ASC_INLINE void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                                   int32_t count) {
  static_assert(detail::kAccumulates<T, U>, "MulAddDst: elements must be half or float, and dst no narrower");
  detail::add_product(dst.ref(), src0.ref(), src1.ref(), detail::counted(count));
}

template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalar, detail::Mask mask,
                              int64_t times, const UnaryRepeatParams& params) {
  static_assert(detail::kAccumulates<T, U>, "Axpy: elements must be half or float, and dst no narrower");
  detail::add_scaled(dst.ref(), src.ref(), detail::bits_of(scalar),
                     detail::repeated<kSetsMask>(mask, times, params.strides()));
}
template <typename T, typename U>
TILEHOST_ASC_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalar, int32_t count) {
  static_assert(detail::kAccumulates<T, U>, "Axpy: elements must be half or float, and dst no narrower");
  detail::add_scaled(dst.ref(), src.ref(), detail::bits_of(scalar), detail::counted(count));
}

}  // namespace AscendC
