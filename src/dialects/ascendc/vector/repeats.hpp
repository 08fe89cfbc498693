// The arguments that say which elements a vector call works on: a count, or a mask, a repeat count and strides.
//
// Parameters that the device keeps in 8 or 16 bits arrive here in 64, so that a value that wraps can be reported.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace tilehost::ascendc {

// In blocks, for the destination and two sources.
struct Strides {
  std::uint16_t block[3] = {1, 1, 1};
  std::uint16_t repeat[3] = {8, 8, 8};
};

// Notes that the stride `name`, at `slot` in the order of Strides, was given as `given`. The first call that is
// affected reports it.
void note_wrap(const char* name, int slot, std::int64_t given, Strides kept);

TILEHOST_ASC_INLINE constexpr void watch_wrap(const char* name, int slot, std::int64_t given, Strides kept) {
  if (given != (slot < 3 ? kept.block[slot] : kept.repeat[slot - 3])) note_wrap(name, slot, given, kept);
}

// The low 8 bits of a repeat count. It reports one that does not fit them.
std::int64_t wrapped_times(const char* call, std::int64_t times);

// The strides of a call that takes its destination's as plain arguments.
template <typename Block, typename Repeat>
TILEHOST_ASC_INLINE constexpr Strides destination_strides(std::int64_t block, std::int64_t repeat) {
  const Strides kept = {{static_cast<Block>(block), 1, 1}, {static_cast<Repeat>(repeat), 8, 8}};
  watch_wrap("dstBlkStride", 0, block, kept);
  watch_wrap("dstRepStride", 3, repeat, kept);
  return kept;
}

// Either form of a mask argument: a number of leading lanes, or an array with a bit for each lane.
struct Mask {
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, std::uint64_t>, int> = 0>
  TILEHOST_ASC_INLINE constexpr Mask(Number lanes) : leading(static_cast<std::uint64_t>(lanes)) {}
  TILEHOST_ASC_INLINE constexpr Mask(const std::uint64_t* words) : bits(words) {}

  const std::uint64_t* bits = nullptr;
  std::uint64_t leading = 0;
};

// Pass it by value.
struct Repeats {
  enum Form : std::uint8_t {
    kCount,     // `times` elements. The mask register is reset afterwards.
    kMasked,    // `mask` goes to the mask register first.
    kRegister,  // The mask register applies as it is.
    kUnmasked,  // Whole repeats, whatever the register holds.
  };

  Form form;
  bool any_times;  // False where the device keeps `times` in 8 bits.
  Strides strides;
  std::int64_t times;
  Mask mask;
};

template <bool kSetsMask = true>
TILEHOST_ASC_INLINE constexpr Repeats counted(std::int64_t count) {
  return {kSetsMask ? Repeats::kCount : Repeats::kRegister, true, {}, kSetsMask ? count : 1, 0};
}

template <bool kSetsMask = true>
TILEHOST_ASC_INLINE constexpr Repeats repeated(Mask mask, std::int64_t times, Strides strides, bool any_times = false) {
  return {kSetsMask ? Repeats::kMasked : Repeats::kRegister, any_times, strides, times, mask};
}

TILEHOST_ASC_INLINE constexpr Repeats unmasked(std::int64_t times, Strides strides = {}) {
  return {Repeats::kUnmasked, false, strides, times, 0};
}

// Adjacent elements, in one register: a count form, or whole repeats with the default strides. Most calls are such.
struct Row {
  std::int32_t count;
  bool in_repeats;
};

template <typename T>
inline constexpr std::int32_t kRepeatLanes = 256 / sizeof(AscendC::PrimT<T>);

// Whether repeats of T make a Row. Most arguments are constants, so the compiler usually knows.
template <typename T, bool kSetsMask>
TILEHOST_ASC_INLINE constexpr bool is_row(Mask mask, std::int64_t times, Strides strides) {
  const int others = (strides.block[0] ^ 1) | (strides.block[1] ^ 1) | (strides.block[2] ^ 1) |
                     (strides.repeat[0] ^ 8) | (strides.repeat[1] ^ 8) | (strides.repeat[2] ^ 8);
  return kSetsMask && mask.leading == kRepeatLanes<T> && times >> 8 == 0 && others == 0;
}

template <typename T>
TILEHOST_ASC_INLINE constexpr Row whole_repeats(std::int64_t times) {
  return {static_cast<std::int32_t>(times * kRepeatLanes<T>), true};
}

template <typename T>
inline constexpr bool kIsReal = kIsOneOf<AscendC::PrimT<T>, half, float>;
template <typename T>
inline constexpr bool kIsNumber = kIsReal<T> || kIsOneOf<AscendC::PrimT<T>, std::int16_t, std::int32_t>;
template <typename T>
inline constexpr bool kFillsLane = sizeof(AscendC::PrimT<T>) == 2 || sizeof(AscendC::PrimT<T>) == 4;

}  // namespace tilehost::ascendc

namespace AscendC {

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline uint64_t MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() {}  // NOLINT(modernize-use-equals-default): braces must not fill the members.
  TILEHOST_ASC_INLINE constexpr BinaryRepeatParams(int64_t dst_block, int64_t src0_block, int64_t src1_block,
                                                   int64_t dst_repeat, int64_t src0_repeat, int64_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {
    if ((dst_block | src0_block | src1_block | dst_repeat | src0_repeat | src1_repeat) >> 8 == 0) return;
    detail::watch_wrap("dstBlkStride", 0, dst_block, strides());
    detail::watch_wrap("src0BlkStride", 1, src0_block, strides());
    detail::watch_wrap("src1BlkStride", 2, src1_block, strides());
    detail::watch_wrap("dstRepStride", 3, dst_repeat, strides());
    detail::watch_wrap("src0RepStride", 4, src0_repeat, strides());
    detail::watch_wrap("src1RepStride", 5, src1_repeat, strides());
  }

  TILEHOST_ASC_INLINE constexpr detail::Strides strides() const {
    return {{dstBlkStride, src0BlkStride, src1BlkStride}, {dstRepStride, src0RepStride, src1RepStride}};
  }

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() {}  // NOLINT(modernize-use-equals-default)
  TILEHOST_ASC_INLINE constexpr UnaryRepeatParams(int64_t dst_block, int64_t src_block, int64_t dst_repeat,
                                                  int64_t src_repeat, bool half_block = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat),
        halfBlock(half_block) {
    if ((dst_block | src_block | dst_repeat | src_repeat) >> 8 == 0) return;
    detail::watch_wrap("dstBlkStride", 0, dst_block, strides());
    detail::watch_wrap("srcBlkStride", 1, src_block, strides());
    detail::watch_wrap("dstRepStride", 3, dst_repeat, strides());
    detail::watch_wrap("srcRepStride", 4, src_repeat, strides());
  }

  TILEHOST_ASC_INLINE constexpr detail::Strides strides() const {
    return {{dstBlkStride, srcBlkStride, 1}, {dstRepStride, srcRepStride, 8}};
  }

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

}  // namespace AscendC
