// Sums and extremes of pairs, blocks, repeats and whole tensors.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace tilehost::ascendc {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

// What gives one result.
enum class Group : std::uint8_t { kPair, kBlock, kRepeat };

// The destination's repeat stride counts the results of whole repeats.
void reduce_groups(const char* name, ReduceType type, Group group, ReduceOrder order, LocalRef dst, LocalRef src,
                   Repeats repeats);
// `count_form` sums the repeats in order, and not as a tree.
void reduce_all(ReduceType type, LocalRef dst, LocalRef src, LocalRef tmp, bool count_form, bool with_index,
                Repeats repeats);

std::uint32_t last_sum(bool auto_sync);
// With its index in the upper half.
std::uint64_t last_extreme(bool auto_sync);

TILEHOST_ASC_INLINE constexpr Strides reduction_strides(std::int64_t dst_repeat, std::int64_t src_block,
                                                        std::int64_t src_repeat) {
  const Strides kept = {{1, static_cast<std::uint16_t>(src_block), 1},
                        {static_cast<std::uint16_t>(dst_repeat), static_cast<std::uint16_t>(src_repeat), 8}};
  watch_wrap("srcBlkStride", 1, src_block, kept);
  watch_wrap("dstRepStride", 3, dst_repeat, kept);
  watch_wrap("srcRepStride", 4, src_repeat, kept);
  return kept;
}

template <bool kSetsMask, typename T, typename U>
TILEHOST_ASC_INLINE void reduce_tensor(const char* name, ReduceType type, Group group,
                                       const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                                       Mask mask, std::int64_t times, Strides strides,
                                       ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
  static_assert(kIsReal<T> && kIsOneOf<AscendC::PrimT<U>, AscendC::PrimT<T>>,
                "a reduction's elements must be all half or all float");
  reduce_groups(name, type, group, order, dst.ref(), src.ref(), repeated<kSetsMask>(mask, times, strides));
}

}  // namespace tilehost::ascendc

namespace AscendC {

template <ReduceType kType, typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, detail::Mask mask,
                                      int32_t times, int32_t dst_repeat, int32_t src_block, int32_t src_repeat,
                                      ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
  detail::reduce_tensor<kSetsMask>("ReduceRepeat", kType, detail::Group::kRepeat, dst, src, mask, times,
                                   detail::reduction_strides(dst_repeat, src_block, src_repeat), order);
}

template <ReduceType kType, typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, detail::Mask mask,
                                         int32_t times, int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {
  detail::reduce_tensor<kSetsMask>("ReduceDataBlock", kType, detail::Group::kBlock, dst, src, mask, times,
                                   detail::reduction_strides(dst_repeat, src_block, src_repeat));
}

template <ReduceType kType, typename T, typename U, bool kSetsMask = true>
TILEHOST_ASC_INLINE void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, detail::Mask mask,
                                        int32_t times, int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {
  static_assert(kType == ReduceType::SUM, "ReducePairElem: only SUM exists");
  detail::reduce_tensor<kSetsMask>("ReducePairElem", kType, detail::Group::kPair, dst, src, mask, times,
                                   detail::reduction_strides(dst_repeat, src_block, src_repeat));
}

// The older names.
#define TILEHOST_WHOLE_REDUCE(Name, type)                                                                    \
  template <typename T, bool kSetsMask = true>                                                               \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, detail::Mask mask,     \
                                int32_t times, int32_t dst_repeat, int32_t src_block, int32_t src_repeat,    \
                                ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                        \
    detail::reduce_tensor<kSetsMask>(#Name, ReduceType::type, detail::Group::kRepeat, dst, src, mask, times, \
                                     detail::reduction_strides(dst_repeat, src_block, src_repeat), order);   \
  }

TILEHOST_WHOLE_REDUCE(WholeReduceSum, SUM)
TILEHOST_WHOLE_REDUCE(WholeReduceMax, MAX)
TILEHOST_WHOLE_REDUCE(WholeReduceMin, MIN)
#undef TILEHOST_WHOLE_REDUCE

// These take the repeat count before the mask.
#define TILEHOST_PARTIAL_REDUCE(Name, type, group)                                                              \
  template <typename T, bool kSetsMask = true>                                                                  \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t times,            \
                                detail::Mask mask, int32_t dst_repeat, int32_t src_block, int32_t src_repeat) { \
    detail::reduce_tensor<kSetsMask>(#Name, ReduceType::type, detail::Group::group, dst, src, mask, times,      \
                                     detail::reduction_strides(dst_repeat, src_block, src_repeat));             \
  }

TILEHOST_PARTIAL_REDUCE(BlockReduceSum, SUM, kBlock)
TILEHOST_PARTIAL_REDUCE(BlockReduceMax, MAX, kBlock)
TILEHOST_PARTIAL_REDUCE(BlockReduceMin, MIN, kBlock)
TILEHOST_PARTIAL_REDUCE(PairReduceSum, SUM, kPair)
#undef TILEHOST_PARTIAL_REDUCE

template <typename T, bool kSetsMask = true>
TILEHOST_ASC_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t times,
                                         int32_t mask, int32_t /*dst_block*/, int32_t src_block, int32_t dst_repeat,
                                         int32_t src_repeat) {
  detail::reduce_tensor<kSetsMask>("RepeatReduceSum", ReduceType::SUM, detail::Group::kRepeat, dst, src, mask, times,
                                   detail::reduction_strides(dst_repeat, src_block, src_repeat));
}

template <typename T, bool kSetsMask = true>
TILEHOST_ASC_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                                   int32_t count) {
  static_assert(detail::kIsReal<T>, "ReduceSum: elements must be half or float");
  detail::reduce_all(ReduceType::SUM, dst.ref(), src.ref(), tmp.ref(), true, false, detail::counted<kSetsMask>(count));
}
template <typename T>
TILEHOST_ASC_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                                   detail::Mask mask, int32_t times, int32_t src_repeat) {
  static_assert(detail::kIsReal<T>, "ReduceSum: elements must be half or float");
  detail::reduce_all(ReduceType::SUM, dst.ref(), src.ref(), tmp.ref(), false, false,
                     detail::repeated(mask, times, detail::reduction_strides(1, 1, src_repeat), true));
}

#define TILEHOST_EXTREME(Name, type)                                                                                 \
  template <typename T>                                                                                              \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,     \
                                int32_t count, bool with_index = false) {                                            \
    static_assert(detail::kIsReal<T>, #Name ": elements must be half or float");                                     \
    detail::reduce_all(ReduceType::type, dst.ref(), src.ref(), tmp.ref(), true, with_index, detail::counted(count)); \
  }                                                                                                                  \
  template <typename T>                                                                                              \
  TILEHOST_ASC_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,     \
                                detail::Mask mask, int32_t times, int32_t src_repeat, bool with_index = false) {     \
    static_assert(detail::kIsReal<T>, #Name ": elements must be half or float");                                     \
    detail::reduce_all(ReduceType::type, dst.ref(), src.ref(), tmp.ref(), false, with_index,                         \
                       detail::repeated(mask, times, detail::reduction_strides(1, 1, src_repeat), true));            \
  }

TILEHOST_EXTREME(ReduceMax, MAX)
TILEHOST_EXTREME(ReduceMin, MIN)
#undef TILEHOST_EXTREME

template <typename T>
TILEHOST_ASC_INLINE T GetReduceRepeatSumSpr() {
  static_assert(detail::kIsReal<T>, "a sum is half or float");
  return detail::from_bits<T>(detail::last_sum(detail::kAutoSync));
}
template <typename T>
TILEHOST_ASC_INLINE T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

// `index` receives an integer's bits.
template <typename T>
TILEHOST_ASC_INLINE void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  static_assert(detail::kIsReal<T>, "an extreme is half or float");
  const uint64_t both = detail::last_extreme(detail::kAutoSync);
  value = detail::from_bits<T>(both);
  index = detail::from_bits<T>(both >> 32);
}
template <typename T>
TILEHOST_ASC_INLINE void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC
