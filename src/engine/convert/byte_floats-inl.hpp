// Floats of 8 and 4 bits from bf16, by table look-ups.
#if defined(TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#undef TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#else
#define TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#endif

#include "tilehost/engine/convert/ranks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

constexpr bool has_byte_tables(DType type) {
  return TILEHOST_AVX2 && size_of(type) == 1 && !numeric::is_integer(type) && type != DType::kF8E8M0;
}

template <DType kType, bool kHasTables = has_byte_tables(kType)>
struct ByteEncoder {
  ByteEncoder(Rounding /*rounding*/, Overflow /*overflow*/) {}
};

#if TILEHOST_AVX2

// Within each run of eight ranks, HiF8's codes differ from them in the same bits.
inline constexpr ByteTable<16> kHif8Flips([](int run) {
  constexpr Binades kBinades = {DType::kHiF8};
  int exponent = kBinades.least();
  while (kBinades.first_rank(exponent) < 8 * run) ++exponent;
  return run == 0 ? 0 : 8 * run ^ numeric::hif8::first_code(exponent);
});

// encode() gives the codes of two vectors of bf16, as packed() orders them.
template <DType kType>
requires(!numeric::is_packed_pair(kType)) class ByteEncoder<kType, true> {
  static constexpr bool kTapered = kType == DType::kHiF8;
  static constexpr int kLargest = Binades{kType}.largest();
  static constexpr int kInfinity = Binades{kType}.infinity();

 public:
  HWY_INLINE ByteEncoder(Rounding rounding, Overflow overflow)
      : ranker_(kTapered && rounding == Rounding::kHalfAway, overflow == Overflow::kSaturate ? kLargest : kInfinity),
        magnitude_(held(Words(), 0x7fff)),
        infinity_(held(Words(), 0x7f80)),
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
      const ByteVec flips = kHif8Flips[hn::And(hn::BitCast(d, runs), unsigned_)];
      const ByteVec signs_unless_zero = hn::And(signs, ranks + unsigned_);
      return if_nan(numeric::hif8::kNaN, with_signs(hn::Xor(ranks, flips), signs_unless_zero));
    } else {
      return with_signs(if_nan(numeric::format_of(kType).nan, ranks), signs);
    }
  }

  // The two halves of that, for numbers.
  HWY_INLINE ByteVec rank(WordVec first_magnitudes, WordVec second_magnitudes) const {
    return ranker_.rank(first_magnitudes, second_magnitudes);
  }

  HWY_INLINE ByteVec with_signs(ByteVec codes, ByteVec signs) const { return hn::OrAnd(codes, signs, sign_); }

 private:
  Ranker<kType> ranker_;
  WordVec magnitude_;
  WordVec infinity_;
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
    if (HWY_LIKELY(has_none(hn::Or(places[0], places[1]), beyond_table_))) {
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
#if TILEHOST_AVX512
    const ByteVec magnitudes = packed(kCodes[first_places], kCodes[second_places]);
#else
    const ByteVec magnitudes = kCodes[packed(first_places, second_places)];
#endif
    return hn::OrAnd(magnitudes, hn::BitCast(Bytes(), lowered), sign_);
  }

 private:
#if TILEHOST_AVX512
  using Table = WordTable<64>;
#else
  using Table = ByteTable<64>;
#endif
  static constexpr Table kCodes{[](int at) {
    return numeric::encode_nearest(kFormat, numeric::float_of((kHalfOfLeast + (at << kDropped)) << 16));
  }};

  WordVec origin_;
  WordVec sign_and_last_;
  WordVec beyond_table_;
  ByteVec sign_;
};

#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
