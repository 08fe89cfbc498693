// Comparisons, which give a bit for each lane, and selection by such bits.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace tilehost::ascendc {

void compare(LocalRef dst, LocalRef src0, LocalRef src1, AscendC::CMPMODE mode, Repeats repeats);
void compare_scalar(const char* name, LocalRef dst, LocalRef src, std::uint64_t scalar, AscendC::CMPMODE mode,
                    Repeats repeats);
void compare_to_register(LocalRef src0, LocalRef src1, AscendC::CMPMODE mode, Repeats repeats);
void store_compare_mask(LocalRef dst);
void load_compare_mask(LocalRef src);

void select(LocalRef dst, LocalRef bits, LocalRef src0, LocalRef src1, AscendC::SELMODE mode, Repeats repeats);
// Without a scalar, the compare register holds it.
void select_scalar(LocalRef dst, LocalRef bits, LocalRef src, bool has_scalar, std::uint64_t scalar, Repeats repeats);
// The compare register holds the bits, or their address.
void select_by_register(LocalRef dst, LocalRef src0, LocalRef src1, AscendC::SELMODE mode, Repeats repeats);

template <typename T>
inline constexpr bool kCompares = kIsReal<T> || kIsOneOf<AscendC::PrimT<T>, std::int32_t>;

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, typename U>
TILEHOST_ASC_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                                 CMPMODE mode, uint32_t count) {
  static_assert(detail::kCompares<T>, "Compare: elements must be half, float or int32_t");
  detail::compare(dst.ref(), src0.ref(), src1.ref(), mode, detail::counted(count));
}
// This chip ignores the mask.
template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                                 CMPMODE mode, detail::Mask /*mask*/, int64_t times, const BinaryRepeatParams& params) {
  static_assert(detail::kCompares<T>, "Compare: elements must be half, float or int32_t");
  detail::compare(dst.ref(), src0.ref(), src1.ref(), mode, detail::unmasked(times, params.strides()));
}
template <typename T, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
                                 detail::Mask mask, const BinaryRepeatParams& params) {
  static_assert(detail::kIsReal<T>, "Compare: elements must be half or float");
  detail::compare_to_register(src0.ref(), src1.ref(), mode, detail::repeated<kSetsMask>(mask, 1, params.strides()));
}

#define TILEHOST_COMPARE_SCALAR(Name)                                                                                \
  template <typename T, typename U>                                                                                  \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE mode, \
                                uint32_t count) {                                                                    \
    static_assert(detail::kCompares<T>, #Name ": elements must be half, float or int32_t");                          \
    detail::compare_scalar(#Name, dst.ref(), src.ref(), detail::bits_of(scalar), mode, detail::counted(count));      \
  }                                                                                                                  \
  template <typename T, typename U, bool kSetsMask = true>                                                           \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE mode, \
                                detail::Mask /*mask*/, int64_t times, const UnaryRepeatParams& params) {             \
    static_assert(detail::kCompares<T>, #Name ": elements must be half, float or int32_t");                          \
    detail::compare_scalar(#Name, dst.ref(), src.ref(), detail::bits_of(scalar), mode,                               \
                           detail::unmasked(times, params.strides()));                                               \
  }

TILEHOST_COMPARE_SCALAR(Compares)
TILEHOST_COMPARE_SCALAR(CompareScalar)
#undef TILEHOST_COMPARE_SCALAR

template <typename T>
TILEHOST_ASC_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  detail::store_compare_mask(dst.ref());
}
template <typename T>
TILEHOST_ASC_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  detail::load_compare_mask(src.ref());
}

template <typename T, typename U>
TILEHOST_ASC_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                                const LocalTensor<T>& src1, SELMODE mode, uint32_t count) {
  static_assert(detail::kIsReal<T>, "Select: elements must be half or float");
  detail::select(dst.ref(), bits.ref(), src0.ref(), src1.ref(), mode, detail::counted(count));
}
template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                                const LocalTensor<T>& src1, SELMODE mode, detail::Mask mask, int64_t times,
                                const BinaryRepeatParams& params) {
  static_assert(detail::kIsReal<T>, "Select: elements must be half or float");
  detail::select(dst.ref(), bits.ref(), src0.ref(), src1.ref(), mode, detail::repeated(mask, times, params.strides()));
}
template <typename T, SELMODE kMode>
TILEHOST_ASC_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                                int64_t times, const BinaryRepeatParams& params) {
  static_assert(detail::kIsReal<T>, "Select: elements must be half or float");
  static_assert(kMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "Select: this form chooses between two tensors");
  detail::select_by_register(dst.ref(), src0.ref(), src1.ref(), kMode,
                             detail::repeated<false>(0, times, params.strides()));
}

template <typename T, typename U>
TILEHOST_ASC_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src,
                                PrimT<T> scalar, SELMODE /*mode*/, uint32_t count) {
  static_assert(detail::kIsReal<T>, "Select: elements must be half or float");
  detail::select_scalar(dst.ref(), bits.ref(), src.ref(), true, detail::bits_of(scalar), detail::counted(count));
}
template <typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src,
                                PrimT<T> scalar, SELMODE /*mode*/, detail::Mask mask, int64_t times,
                                const BinaryRepeatParams& params) {
  static_assert(detail::kIsReal<T>, "Select: elements must be half or float");
  detail::select_scalar(dst.ref(), bits.ref(), src.ref(), true, detail::bits_of(scalar),
                        detail::repeated(mask, times, params.strides()));
}
template <typename T, typename U>
TILEHOST_ASC_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src,
                                int64_t times, const BinaryRepeatParams& params) {
  static_assert(detail::kIsReal<T>, "Select: elements must be half or float");
  detail::select_scalar(dst.ref(), bits.ref(), src.ref(), false, 0,
                        detail::repeated<false>(0, times, params.strides()));
}

}  // namespace AscendC
