// Floats of 8 and 4 bits by AVX-512's table look-ups, which work on twice as many lanes as f32 arithmetic would.
#if defined(TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#undef TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#else
#define TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#endif

#include <algorithm>
#include <array>

#include "tilehost/engine/convert/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

constexpr bool has_byte_tables(DType type) {
  return TILEHOST_AVX512 && size_of(type) == 1 && !numeric::is_integer(type) && type != DType::kF8E8M0;
}

template <DType kType, bool kHasTables = has_byte_tables(kType)>
struct ByteEncoder {
  ByteEncoder(Rounding /*rounding*/, Overflow /*overflow*/) {}
};

#if TILEHOST_AVX512

using Words = hn::ScalableTag<std::uint16_t>;
using WordVec = hn::Vec<Words>;
using Bytes = hn::ScalableTag<std::uint8_t>;
using ByteVec = hn::Vec<Bytes>;

template <int kCount>
struct alignas(64) WordTable {
  std::uint16_t entries[kCount] = {};

  // By the low bits of each index.
  HWY_INLINE WordVec operator[](WordVec index) const {
    const auto part = [&](const std::uint16_t* first) HWY_ATTR {
      return WordVec{
          _mm512_permutex2var_epi16(hn::Load(Words(), first).raw, index.raw, hn::Load(Words(), first + 32).raw)};
    };
    if constexpr (kCount == 64) {
      return part(entries);
    } else {
      return hn::IfThenElse(hn::TestBit(index, hn::Set(Words(), 64)), part(entries + 64), part(entries));
    }
  }
};

// A format's magnitudes are numbered in order. That of a bf16 is (bits + addend + tie-breaker) >> dropped, where both
// tables go by the exponent field.
struct Ranking {
  WordTable<64> dropped;
  WordTable<64> addend;
  int vanishing = 0;  // A bf16 that rounds to 0, with the least exponent in the tables.
  int largest = 0;
  int infinity = 0;  // What would follow the largest.

  constexpr Ranking(DType type, bool half_away) {
    const numeric::FloatFormat format = numeric::format_of(type);
    const bool tapered = type == DType::kHiF8;
    const int least = tapered ? numeric::hif8::kMinExponent : format.min_exponent() - format.mantissa_bits;
    vanishing = (least - 2 + 127) << 7;
    for (int exponent = least - 2, first = 0; exponent < least + 62; ++exponent) {
      const int kept = tapered ? numeric::hif8::mantissa_bits(exponent) : format.mantissa_bits;
      const int width = std::clamp(exponent - least, 0, kept);
      const int field = exponent + 127;
      int increment = (0x40 >> width) - (half_away ? 0 : 1);
      if (width == 0) {
        increment = exponent >= least ? 0x40 : exponent == least - 2 ? 0 : half_away ? 0x80 : 0x7f;
        // With no mantissa left, the tie-breaker is a bit of the exponent.
        if (!half_away) increment -= field & 1;
      }
      dropped.entries[field % 64] = 7 - width;
      addend.entries[field % 64] = static_cast<std::uint16_t>((first << (7 - width)) - (field << 7) + increment);
      if (exponent >= least - 1) first += 1 << width;
    }
    largest = static_cast<int>(numeric::bits_of(numeric::largest_finite(type)) >> 16);
    infinity = largest + (1 << dropped.entries[(largest >> 7) % 64]);
  }
};

template <DType kType, bool kHalfAway>
inline constexpr Ranking kRanking(kType, kHalfAway);

// The bf16 of each code without a sign.
template <DType kType>
inline constexpr WordTable<128> kMagnitudes = [] {
  WordTable<128> table;
  for (int code = 0; code < 128; ++code) table.entries[code] = numeric::bits_of(numeric::decode(kType, code)) >> 16;
  return table;
}();

// Within each run of eight ranks, HiF8's codes differ from them in the same bits.
alignas(16) inline constexpr auto kHif8Flips = [] {
  std::array<std::uint8_t, 16> flips = {};
  const auto& magnitudes = kMagnitudes<DType::kHiF8>.entries;
  for (int code = 0; code < 128; ++code) {
    const auto rank = std::ranges::count_if(magnitudes, [&](int other) { return other < magnitudes[code]; });
    flips[rank / 8] = rank ^ code;
  }
  return flips;
}();

// Rounds to odd, which a later rounding to fewer bits cannot tell from the exact values.
HWY_INLINE WordVec to_odd_bf16(FloatVec first, FloatVec second) {
  const Words d;
  const WordVec low = hn::ConcatEven(d, hn::BitCast(d, second), hn::BitCast(d, first));
  return hn::Or(hn::ConcatOdd(d, hn::BitCast(d, second), hn::BitCast(d, first)), hn::Min(low, hn::Set(d, 1)));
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
HWY_INLINE ByteVec packed(WordVec first, WordVec second) { return {_mm512_packus_epi16(first.raw, second.raw)}; }

HWY_INLINE ByteVec in_order(ByteVec bytes) {
  return {_mm512_maskz_permutexvar_epi64(0xff, _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), bytes.raw)};
}

// Each top bit is the sign of a lane.
HWY_INLINE ByteVec packed_signs(WordVec first, WordVec second) { return {_mm512_packs_epi16(first.raw, second.raw)}; }

HWY_INLINE WordVec magnitude_of(WordVec bf16) { return hn::And(bf16, hn::Set(Words(), 0x7fff)); }

HWY_INLINE auto packed_nans(WordVec first, WordVec second) {
  const auto excess = [](WordVec bf16)
                          HWY_ATTR { return hn::SaturatedSub(magnitude_of(bf16), hn::Set(Words(), 0x7f80)); };
  return hn::Ne(packed(excess(first), excess(second)), hn::Zero(Bytes()));
}

// encode() gives the codes of 64 bf16 values, as packed() orders them. It rounds to nearest even, or for HiF8 also
// half away from zero.
template <DType kType>
requires(!numeric::is_packed_pair(kType)) class ByteEncoder<kType, true> {
  static constexpr bool kTapered = kType == DType::kHiF8;
  static constexpr const Ranking& kNearest = kRanking<kType, false>;

 public:
  HWY_INLINE ByteEncoder(Rounding rounding, Overflow overflow)
      : half_away_(kTapered && rounding == Rounding::kHalfAway),
        addend_(half_away_ ? kRanking<kType, kTapered>.addend : kNearest.addend),
        low_(held(Words(), kNearest.vanishing)),
        high_(held(Words(), overflow == Overflow::kSaturate ? kNearest.largest : kNearest.infinity)),
        magnitude_(held(Words(), 0x7fff)),
        infinity_(held(Words(), 0x7f80)),
        one_(held(Words(), 1)),
        sign_(held(Bytes(), 0x80)),
        unsigned_(held(Bytes(), 0x7f)) {}

  HWY_INLINE ByteVec encode(WordVec first, WordVec second) const {
    const Bytes d;
    const WordVec sizes[] = {hn::And(first, magnitude_), hn::And(second, magnitude_)};
    const ByteVec ranks = rank(sizes[0], sizes[1]);
    const ByteVec signs = packed_signs(first, second);
    const bool ordinary = hn::AllFalse(Words(), hn::Gt(hn::Max(sizes[0], sizes[1]), infinity_));
    const auto if_nan = [&](std::uint8_t code, ByteVec otherwise) HWY_ATTR {
      return HWY_LIKELY(ordinary) ? otherwise : hn::IfThenElse(packed_nans(first, second), hn::Set(d, code), otherwise);
    };
    if constexpr (kTapered) {
      const WordVec runs = hn::ShiftRight<3>(hn::BitCast(Words(), ranks));
      const ByteVec flips =
          hn::TableLookupBytes(hn::LoadDup128(d, kHif8Flips.data()), hn::And(hn::BitCast(d, runs), unsigned_));
      const ByteVec signs_unless_zero = hn::And(signs, ranks + unsigned_);
      return if_nan(numeric::hif8::kNaN, with_signs(hn::Xor(ranks, flips), signs_unless_zero));
    } else {
      return with_signs(if_nan(numeric::format_of(kType).nan, ranks), signs);
    }
  }

  // The two halves of that, for numbers.
  HWY_INLINE ByteVec rank(WordVec first_magnitudes, WordVec second_magnitudes) const {
    const auto both = [&](bool to_even) HWY_ATTR {
      return packed(rank(first_magnitudes, to_even), rank(second_magnitudes, to_even));
    };
    return kTapered && half_away_ ? both(false) : both(true);
  }

  HWY_INLINE ByteVec with_signs(ByteVec codes, ByteVec signs) const { return hn::OrAnd(codes, signs, sign_); }

 private:
  HWY_INLINE WordVec rank(WordVec magnitude, bool to_even) const {
    const WordVec bits = hn::Min(hn::Max(magnitude, low_), high_);
    const WordVec field = hn::ShiftRight<7>(bits);
    const WordVec dropped = kNearest.dropped[field];
    const WordVec sum = bits + addend_[field];
    return (to_even ? sum + hn::And(bits >> dropped, one_) : sum) >> dropped;
  }

  bool half_away_;
  WordTable<64> addend_;
  WordVec low_;
  WordVec high_;
  WordVec magnitude_;
  WordVec infinity_;
  WordVec one_;
  ByteVec sign_;
  ByteVec unsigned_;
};

// A 4-bit format is small enough for one table, of its magnitudes with two more bits that are rounded to odd.
template <DType kType>
requires(numeric::is_packed_pair(kType)) class ByteEncoder<kType, true> {
  static constexpr numeric::FloatFormat kFormat = numeric::format_of(kType);
  static constexpr int kDropped = 5 - kFormat.mantissa_bits;
  static constexpr int kHalfOfLeast = (127 + kFormat.min_exponent() - kFormat.mantissa_bits - 1) << 7;

 public:
  // The negative bf16 that the table starts with.
  static constexpr int kOrigin = 0x8000 + kHalfOfLeast;

  HWY_INLINE ByteEncoder(Rounding /*rounding*/, Overflow /*overflow*/)
      : origin_(held(Words(), kOrigin)),
        sign_and_last_(held(Words(), 0x8000 + (1 << kDropped))),
        beyond_table_(held(Words(), ~63)),
        sign_(held(Bytes(), 8)) {}

  HWY_INLINE ByteVec encode(WordVec first, WordVec second) const {
    const WordVec places[] = {place(first, origin_), place(second, origin_)};
    const ByteVec signs = packed_signs(first, second);
    if (HWY_LIKELY(_mm512_test_epi16_mask(hn::Or(places[0], places[1]).raw, beyond_table_.raw) == 0)) {
      return codes(places[0], places[1], signs);
    }
    const WordVec last = hn::Not(beyond_table_);
    return hn::IfThenZeroElse(packed_nans(first, second),
                              codes(hn::Min(places[0], last), hn::Min(places[1], last), signs));
  }

  // The two halves of that, for numbers within the table. Negating flips the sign, and also the last kept bit if a
  // dropped one is set.
  HWY_INLINE WordVec place(WordVec bf16, WordVec origin) const {
    const WordVec negative_odd = hn::OrAnd(bf16, hn::Zero(Words()) - bf16, sign_and_last_);
    return hn::ShiftRight<kDropped>(hn::SaturatedSub(negative_odd, origin));
  }

  HWY_INLINE ByteVec codes(WordVec first_places, WordVec second_places, ByteVec signs) const {
    const WordVec lowered = hn::ShiftRight<4>(hn::BitCast(Words(), signs));
    return hn::OrAnd(packed(kCodes[first_places], kCodes[second_places]), hn::BitCast(Bytes(), lowered), sign_);
  }

 private:
  static constexpr WordTable<64> kCodes = [] {
    WordTable<64> table;
    for (int at = 0; at < 64; ++at) {
      table.entries[at] = numeric::encode_nearest(kFormat, numeric::float_of((kHalfOfLeast + (at << kDropped)) << 16));
    }
    return table;
  }();

  WordVec origin_;
  WordVec sign_and_last_;
  WordVec beyond_table_;
  ByteVec sign_;
};

// Stores the first `count` of an encoder's codes; with `in_pairs`, an even number and two to a byte.
template <typename Count>
HWY_INLINE void store_codes(ByteVec codes, bool in_pairs, std::byte* to, Count count) {
  if (!in_pairs) return lanes::store(in_order(codes), Bytes(), to, count);
  const WordVec pairs = {_mm512_maddubs_epi16(codes.raw, _mm512_set1_epi16(0x1001))};
  const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 0, 0, 0, 0, 0, 0, 0, 0);
  const hn::Half<Bytes> half;
  const ByteVec bytes = {_mm512_maskz_permutexvar_epi32(0xffff, order, packed(pairs, pairs).raw)};
  if constexpr (std::is_same_v<Count, std::size_t>) count /= 2;
  lanes::store(hn::LowerHalf(half, bytes), half, to, count);
}

// Two vectors of an 8-bit format.
template <DType kType>
HWY_INLINE void decode_bytes(WordVec codes, FloatVec& lower, FloatVec& upper) {
  const Words d;
  WordVec bf16 = hn::OrAnd(kMagnitudes<kType>[codes], hn::ShiftLeft<8>(codes), hn::Set(d, 0x8000));
  if constexpr (kType == DType::kHiF8) {
    bf16 = hn::IfThenElse(hn::Eq(codes, hn::Set(d, numeric::hif8::kNaN)), hn::Set(d, 0x7fc0), bf16);
  }
  const auto upper_halves_from = [&](int first) HWY_ATTR {
    const IntVec index = hn::ShiftLeft<16>(hn::Iota(Ints(), first));
    return hn::BitCast(Floats(), WordVec{_mm512_maskz_permutexvar_epi16(0xaaaaaaaa, index.raw, bf16.raw)});
  };
  lower = upper_halves_from(0);
  upper = upper_halves_from(16);
}

#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
