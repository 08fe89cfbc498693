// Calls that fill or copy lanes unchanged: Duplicate, Brcb, CreateVecIndex and Copy.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace tilehost::ascendc {

void duplicate(LocalRef dst, std::uint64_t bits, Repeats repeats);
void broadcast_to_blocks(LocalRef dst, LocalRef src, Repeats repeats);
void create_index(LocalRef dst, std::uint64_t first, Repeats repeats);
void copy_lanes(LocalRef dst, LocalRef src, Repeats repeats);

}  // namespace tilehost::ascendc

namespace AscendC {

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() {}  // NOLINT(modernize-use-equals-default)
  TILEHOST_ASC_INLINE constexpr BrcbRepeatParams(int64_t block, int64_t repeat)
      : dstRepStride(repeat), dstBlkStride(block) {
    detail::destination_strides<uint16_t, uint16_t>(block, repeat);
  }

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

struct CopyRepeatParams {
  constexpr CopyRepeatParams() {}  // NOLINT(modernize-use-equals-default)
  TILEHOST_ASC_INLINE constexpr CopyRepeatParams(int64_t dst_block, int64_t src_block, int64_t dst_repeat,
                                                 int64_t src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {
    if ((dst_block | src_block | dst_repeat | src_repeat) >> 16 == 0) return;
    detail::watch_wrap("dstStride", 0, dst_block, strides());
    detail::watch_wrap("srcStride", 1, src_block, strides());
    detail::watch_wrap("dstRepeatSize", 3, dst_repeat, strides());
    detail::watch_wrap("srcRepeatSize", 4, src_repeat, strides());
  }

  TILEHOST_ASC_INLINE constexpr detail::Strides strides() const {
    return {{dstStride, srcStride, 1}, {dstRepeatSize, srcRepeatSize, 8}};
  }

  uint16_t dstStride = 0;
  uint16_t srcStride = 0;
  uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
  uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <typename T>
TILEHOST_ASC_INLINE void Duplicate(const LocalTensor<T>& dst, PrimT<T> value, int32_t count) {
  static_assert(detail::kFillsLane<T>, "Duplicate: elements must have 2 or 4 bytes");
  detail::duplicate(dst.ref(), detail::bits_of(value), detail::counted(count));
}
template <typename T, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Duplicate(const LocalTensor<T>& dst, PrimT<T> value, detail::Mask mask, int64_t times,
                                   int64_t block_stride, int64_t repeat_stride) {
  static_assert(detail::kFillsLane<T>, "Duplicate: elements must have 2 or 4 bytes");
  const detail::Strides strides = detail::destination_strides<uint16_t, uint8_t>(block_stride, repeat_stride);
  detail::duplicate(dst.ref(), detail::bits_of(value), detail::repeated<kSetsMask>(mask, times, strides));
}

template <typename T>
TILEHOST_ASC_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t times,
                              const BrcbRepeatParams& params) {
  static_assert(detail::kFillsLane<T>, "Brcb: elements must have 2 or 4 bytes");
  const detail::Strides strides = {{params.dstBlkStride, 1, 1}, {params.dstRepStride, 8, 8}};
  detail::broadcast_to_blocks(dst.ref(), src.ref(), detail::unmasked(times, strides));
}

template <typename T>
TILEHOST_ASC_INLINE void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> first, uint32_t count) {
  static_assert(detail::kIsNumber<T>, "CreateVecIndex: elements must be half, float, int16_t or int32_t");
  detail::create_index(dst.ref(), detail::bits_of(first), detail::counted(count));
}
template <typename T>
TILEHOST_ASC_INLINE void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> first, detail::Mask mask, int64_t times,
                                        int64_t block_stride, int64_t repeat_stride) {
  static_assert(detail::kIsNumber<T>, "CreateVecIndex: elements must be half, float, int16_t or int32_t");
  const detail::Strides strides = detail::destination_strides<uint16_t, uint8_t>(block_stride, repeat_stride);
  detail::create_index(dst.ref(), detail::bits_of(first), detail::repeated(mask, times, strides));
}

template <typename T, bool kSetsMask = true>
TILEHOST_ASC_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, detail::Mask mask, int64_t times,
                              const CopyRepeatParams& params) {
  static_assert(detail::kFillsLane<T>, "Copy: elements must have 2 or 4 bytes");
  detail::copy_lanes(dst.ref(), src.ref(), detail::repeated<kSetsMask>(mask, times, params.strides()));
}

}  // namespace AscendC
