// Calls that pick elements: by byte offset, by block offset, or by a pattern of bits.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace AscendC {

struct GatherRepeatParams {
  constexpr GatherRepeatParams() {}  // NOLINT(modernize-use-equals-default)
  TILEHOST_ASC_INLINE constexpr GatherRepeatParams(int64_t block, int64_t repeat)
      : dstRepStride(static_cast<uint8_t>(repeat)), dstBlkStride(block) {
    detail::destination_strides<uint8_t, uint8_t>(block, repeat);
  }

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
inline constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;

struct GatherMaskParams {
  constexpr GatherMaskParams() {}  // NOLINT(modernize-use-equals-default)
  TILEHOST_ASC_INLINE constexpr GatherMaskParams(int64_t src_block, uint16_t times, int64_t src_repeat,
                                                 int64_t pattern_repeat)
      : src0BlockStride(src_block), repeatTimes(times), src0RepeatStride(src_repeat), src1RepeatStride(pattern_repeat) {
    detail::watch_wrap("src0BlockStride", 1, src_block, strides());
    detail::watch_wrap("src0RepeatStride", 4, src_repeat, strides());
    detail::watch_wrap("src1RepeatStride", 5, pattern_repeat, strides());
  }

  TILEHOST_ASC_INLINE constexpr detail::Strides strides() const {
    return {{1, src0BlockStride, 1}, {8, src0RepeatStride, src1RepeatStride}};
  }

  uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

}  // namespace AscendC

namespace tilehost::ascendc {

void gather(LocalRef dst, LocalRef table, LocalRef offsets, Repeats repeats);
void gather_blocks(LocalRef dst, LocalRef table, LocalRef offsets, Repeats repeats);

// Each returns how many elements it kept. With `counts`, a repeat has `length` elements.
std::uint64_t keep_periodic(LocalRef dst, LocalRef src, int pattern, bool counts, std::uint32_t length,
                            AscendC::GatherMaskParams params);
std::uint64_t keep_marked(LocalRef dst, LocalRef src, LocalRef pattern, bool counts, std::uint32_t length,
                          AscendC::GatherMaskParams params);

// Each repeat of `dst` is a sum of `terms` gathered repeats, with a weight for each of them or for each block.
void interpolate(LocalRef dst, LocalRef table, LocalRef offsets, LocalRef weights, LocalRef tmp, int terms,
                 bool weighs_blocks, Repeats repeats);

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T>
TILEHOST_ASC_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  static_assert(detail::kFillsLane<T>, "Gather: elements must have 2 or 4 bytes");
  detail::gather(dst.ref(), src.ref().from(base), offsets.ref(), detail::counted(count));
}
template <typename T>
TILEHOST_ASC_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const LocalTensor<uint32_t>& offsets, uint32_t base, detail::Mask mask, int64_t times,
                                int64_t repeat_stride) {
  static_assert(detail::kFillsLane<T>, "Gather: elements must have 2 or 4 bytes");
  detail::gather(dst.ref(), src.ref().from(base), offsets.ref(),
                 detail::repeated(mask, times, detail::destination_strides<uint16_t, uint16_t>(1, repeat_stride)));
}

template <typename T>
TILEHOST_ASC_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 const LocalTensor<uint32_t>& offsets, int64_t times,
                                 const GatherRepeatParams& params) {
  static_assert(detail::kFillsLane<T>, "Gatherb: elements must have 2 or 4 bytes");
  const detail::Strides strides = {{params.dstBlkStride, 1, 1}, {params.dstRepStride, 8, 8}};
  detail::gather_blocks(dst.ref(), src.ref(), offsets.ref(), detail::unmasked(times, strides));
}

template <typename T, typename U, GatherMaskMode = defaultGatherMaskMode>
TILEHOST_ASC_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                                    bool counts, uint32_t length, const GatherMaskParams& params, uint64_t& kept) {
  static_assert(detail::kFillsLane<T>, "GatherMask: elements must have 2 or 4 bytes");
  kept = detail::keep_marked(dst.ref(), src.ref(), pattern.ref(), counts, length, params);
}
template <typename T, GatherMaskMode = defaultGatherMaskMode>
TILEHOST_ASC_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts,
                                    uint32_t length, const GatherMaskParams& params, uint64_t& kept) {
  static_assert(detail::kFillsLane<T>, "GatherMask: elements must have 2 or 4 bytes");
  kept = detail::keep_periodic(dst.ref(), src.ref(), pattern, counts, length, params);
}

template <typename T>
TILEHOST_ASC_INLINE void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                               const LocalTensor<uint32_t>& offsets, const LocalTensor<T>& weights,
                                               detail::Mask mask, uint8_t terms, bool weighs_blocks,
                                               int64_t block_stride, uint16_t row_elements, int64_t rows,
                                               const LocalTensor<uint8_t>& tmp) {
  static_assert(detail::kIsOneOf<PrimT<T>, half>, "BilinearInterpolation: elements must be half");
  const detail::Strides strides = detail::destination_strides<uint16_t, uint16_t>(block_stride, row_elements / 16);
  detail::interpolate(dst.ref(), src.ref(), offsets.ref(), weights.ref(), tmp.ref(), terms, weighs_blocks,
                      detail::repeated(mask, rows, strides));
}

}  // namespace AscendC
