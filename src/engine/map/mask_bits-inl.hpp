// The masks of several vectors as the bits of one word.
#if defined(TILEHOST_ENGINE_MAP_MASK_BITS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_MASK_BITS_INL_HPP
#undef TILEHOST_ENGINE_MAP_MASK_BITS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_MASK_BITS_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/engine/map/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// AVX2 reads a mask a byte to a lane, and slowly, so it first packs this many lanes into one vector.
template <typename D>
inline constexpr std::int64_t kPackedLanes =
    TILEHOST_AVX2 && !TILEHOST_AVX512 && sizeof(hn::TFromD<D>) < 8 ? 32 : hn::MaxLanes(D());

// Bit i is lane i of the masks `mask_at(first)`, `mask_at(first + lanes)` and so on.
template <std::int64_t kBits, typename D, typename Function>
HWY_INLINE std::uint64_t bits_of_masks(D d, std::int64_t first, const Function& mask_at) {
  constexpr std::int64_t kLanes = hn::MaxLanes(D());
  if constexpr (kBits > kPackedLanes<D>) {
    const std::uint64_t low = bits_of_masks<kBits / 2>(d, first, mask_at);
    return low | bits_of_masks<kBits / 2>(d, first + kBits / 2, mask_at) << kBits / 2;
  } else if constexpr (kBits == kLanes) {
    return bits_of(d, mask_at(first));
  } else {
#if TILEHOST_AVX2 && !TILEHOST_AVX512
    static_assert(kBits == kPackedLanes<D>);
    const auto at = [&](int k) HWY_ATTR {
      return hn::BitCast(hn::RebindToUnsigned<D>(), hn::VecFromMask(d, mask_at(first + k * kLanes))).raw;
    };
    __m256i bytes;
    if constexpr (kLanes == 16) {
      bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(at(0), at(1)), 0xd8);
    } else {
      bytes = _mm256_packs_epi16(_mm256_packs_epi32(at(0), at(1)), _mm256_packs_epi32(at(2), at(3)));
      bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    }
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(bytes));
#endif
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
