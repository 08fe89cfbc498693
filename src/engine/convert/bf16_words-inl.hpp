// Floats as bf16 in 16-bit lanes, which are twice as many as f32 arithmetic has: as results, or on their way to bytes.
#if defined(TILEHOST_ENGINE_CONVERT_BF16_WORDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_BF16_WORDS_INL
#undef TILEHOST_ENGINE_CONVERT_BF16_WORDS_INL
#else
#define TILEHOST_ENGINE_CONVERT_BF16_WORDS_INL
#endif

#include <algorithm>

#include "tilehost/engine/convert/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

#if TILEHOST_AVX2

using Words = hn::ScalableTag<std::uint16_t>;
using WordVec = hn::Vec<Words>;
using Bytes = hn::ScalableTag<std::uint8_t>;
using ByteVec = hn::Vec<Bytes>;

// `join(high, low)` of the two halves of each float.
template <typename Join>
HWY_INLINE WordVec from_halves(FloatVec first, FloatVec second, const Join& join) {
#if TILEHOST_AVX512
  const Words d;
  const WordVec words[] = {hn::BitCast(d, first), hn::BitCast(d, second)};
  return join(hn::ConcatOdd(d, words[1], words[0]), hn::ConcatEven(d, words[1], words[0]));
#else
  const auto lows_then_highs = [](FloatVec v) HWY_ATTR {
    const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    return _mm256_shuffle_epi8(_mm256_castps_si256(v.raw), _mm256_broadcastsi128_si256(order));
  };
  const __m256i parts[] = {lows_then_highs(first), lows_then_highs(second)};
  const WordVec low = {_mm256_unpacklo_epi64(parts[0], parts[1])};
  const WordVec high = {_mm256_unpackhi_epi64(parts[0], parts[1])};
  return {_mm256_permute4x64_epi64(join(high, low).raw, 0xd8)};
#endif
}

// Rounds to odd, which a later rounding to fewer bits cannot tell from the exact values.
HWY_INLINE WordVec to_odd_bf16(FloatVec first, FloatVec second) {
  return from_halves(first, second, [](WordVec high, WordVec low) HWY_ATTR {
    return hn::Or(high, hn::Min(low, hn::Set(Words(), 1)));
  });
}

// Rounds to nearest even. Neither has a NaN.
HWY_INLINE WordVec to_nearest_bf16(FloatVec first, FloatVec second) {
  return from_halves(first, second, [](WordVec high, WordVec low) HWY_ATTR {
    const Words d;
    // An average keeps the carry of its sum, as its top bit.
    const WordVec halved = hn::AverageRound(low, hn::Or(hn::And(high, hn::Set(d, 1)), hn::Set(d, 0x7ffe)));
    return high + hn::ShiftRight<15>(halved);
  });
}

// Those of `count` elements that are in the vector from `first` on.
template <class D, typename Count>
HWY_INLINE Count part_of(D d, Count count, std::size_t first) {
  if constexpr (std::is_same_v<Count, std::size_t>) return std::min(std::max(count, first) - first, hn::Lanes(d));
  return count;
}

// A vector of them, rounded to odd.
template <DType kFrom, typename Count>
HWY_INLINE WordVec load_bf16(const std::byte* from, std::size_t first, Count count) {
  if constexpr (kFrom == DType::kBF16) {
    return lanes::load(Words(), from + 2 * first, part_of(Words(), count, first));
  } else {
    const auto floats = [&](std::size_t at) HWY_ATTR {
      return load_floats<kFrom>(from + at * size_of(kFrom), part_of(Floats(), count, at));
    };
    return to_odd_bf16(floats(first), floats(first + hn::Lanes(Floats())));
  }
}

// Calls `finish(first, second, at, count)` for each two vectors of a row. The steps after rounding are a long chain, so
// they run beside the rounding of the next two.
template <DType kFrom, typename Finish>
HWY_INLINE void for_each_bf16_pair(const std::byte* from, std::int64_t length, const Finish& finish) {
  constexpr std::int64_t kHalf = hn::MaxLanes(Words());
  constexpr bool kAhead = kFrom != DType::kBF16;
  const auto load = [from](std::int64_t at, std::size_t first, auto count)
                        HWY_ATTR { return load_bf16<kFrom>(from + at * size_of(kFrom), first, count); };
  std::int64_t at = 0;
  WordVec next[] = {hn::Zero(Words()), hn::Zero(Words())};
  const auto load_next = [&](std::int64_t start) HWY_ATTR {
    next[0] = load(start, 0, lanes::kAllLanes);
    next[1] = load(start, kHalf, lanes::kAllLanes);
  };
  if (kAhead && length >= 2 * kHalf) load_next(0);
  for (; at + 2 * kHalf <= length; at += 2 * kHalf) {
    if (!kAhead) load_next(at);
    const WordVec now[] = {next[0], next[1]};
    if (kAhead && HWY_LIKELY(at + 4 * kHalf <= length)) load_next(at + 2 * kHalf);
    finish(now[0], now[1], at, lanes::kAllLanes);
  }
  const auto left = static_cast<std::size_t>(length - at);
  if (HWY_UNLIKELY(left != 0)) finish(load(at, 0, left), load(at, kHalf, left), at, left);
}

// A constant that stays in its register. GCC would make it again in every round of a loop with branches.
template <class D>
HWY_INLINE hn::Vec<D> held(D d, int value) {
  hn::Vec<D> constant = hn::Set(d, static_cast<hn::TFromD<D>>(value));
  asm("" : "+v"(constant.raw));
  return constant;
}

// Packing takes eight lanes from each vector in turn, and in_order() undoes that.
HWY_INLINE ByteVec packed(WordVec first, WordVec second) {
  return {TILEHOST_WIDEST(packus_epi16)(first.raw, second.raw)};
}

HWY_INLINE ByteVec in_order(ByteVec bytes) {
#if TILEHOST_AVX512
  return {_mm512_maskz_permutexvar_epi64(0xff, _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), bytes.raw)};
#else
  return {_mm256_permute4x64_epi64(bytes.raw, 0xd8)};
#endif
}

// Each top bit is the sign of a lane.
HWY_INLINE ByteVec packed_signs(WordVec first, WordVec second) {
  return {TILEHOST_WIDEST(packs_epi16)(first.raw, second.raw)};
}

// The product over 2^15, with ties rounded up.
HWY_INLINE WordVec rounded_product(WordVec a, WordVec b) { return {TILEHOST_WIDEST(mulhrs_epi16)(a.raw, b.raw)}; }

// Each lane is the sum of two products of bytes. Those of `small` are below 128.
HWY_INLINE WordVec paired_products(WordVec any, WordVec small) {
  return {TILEHOST_WIDEST(maddubs_epi16)(any.raw, small.raw)};
}

HWY_INLINE bool has_none(WordVec words, WordVec bits) {
#if TILEHOST_AVX512
  return _mm512_test_epi16_mask(words.raw, bits.raw) == 0;
#else
  return _mm256_testz_si256(words.raw, bits.raw) != 0;
#endif
}

HWY_INLINE WordVec magnitude_of(WordVec bf16) { return hn::And(bf16, hn::Set(Words(), 0x7fff)); }

HWY_INLINE auto packed_nans(WordVec first, WordVec second) {
  const auto excess = [](WordVec bf16)
                          HWY_ATTR { return hn::SaturatedSub(magnitude_of(bf16), hn::Set(Words(), 0x7f80)); };
  return hn::Ne(packed(excess(first), excess(second)), hn::Zero(Bytes()));
}

// Undoes two packings.
HWY_INLINE ByteVec quads_in_order(ByteVec bytes) {
#if TILEHOST_AVX512
  const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return {_mm512_maskz_permutexvar_epi32(0xffff, order, bytes.raw)};
#else
  return {_mm256_permutevar8x32_epi32(bytes.raw, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
#endif
}

// Stores the first `count` of an encoder's codes; with `in_pairs`, an even number and two to a byte.
template <typename Count>
HWY_INLINE void store_codes(ByteVec codes, bool in_pairs, std::byte* to, Count count) {
  if (!in_pairs) return lanes::store(in_order(codes), Bytes(), to, count);
  const WordVec pairs = paired_products(hn::BitCast(Words(), codes), hn::Set(Words(), 0x1001));
  const hn::Half<Bytes> half;
  const ByteVec bytes = quads_in_order(packed(pairs, pairs));
  if constexpr (std::is_same_v<Count, std::size_t>) count /= 2;
  lanes::store(hn::LowerHalf(half, bytes), half, to, count);
}

#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
