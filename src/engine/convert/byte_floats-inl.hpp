// Floats of 8 and 4 bits by AVX-512's table look-ups, which work on twice as many lanes as f32 arithmetic would.
#if defined(TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#undef TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#else
#define TILEHOST_ENGINE_CONVERT_BYTE_FLOATS_INL
#endif

#include <algorithm>

#include "tilehost/engine/convert/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

constexpr bool has_byte_tables(DType type) {
  return TILEHOST_AVX512 && size_of(type) == 1 && !numeric::is_integer(type) && type != DType::kF8E8M0;
}

template <DType kType, bool kHasTables = has_byte_tables(kType)>
struct ByteEncoder {
  explicit ByteEncoder(const Pass& /*pass*/) {}
};

#if TILEHOST_AVX512

using Words = hn::ScalableTag<std::uint16_t>;
using WordVec = hn::Vec<Words>;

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
    infinity = largest + (numeric::is_packed_pair(type) ? 0 : 1 << dropped.entries[(largest >> 7) % 64]);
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

inline constexpr WordTable<128> kHif8ByRank = [] {
  WordTable<128> table;
  const auto& magnitudes = kMagnitudes<DType::kHiF8>.entries;
  for (int code = 0; code < 128; ++code) {
    table.entries[std::ranges::count_if(magnitudes, [&](int other) { return other < magnitudes[code]; })] = code;
  }
  return table;
}();

// Rounds to odd, which a later rounding to fewer bits cannot tell from the exact values.
HWY_INLINE WordVec to_odd_bf16(FloatVec first, FloatVec second) {
  const Words d;
  const WordVec low = hn::ConcatEven(d, hn::BitCast(d, second), hn::BitCast(d, first));
  return hn::Or(hn::ConcatOdd(d, hn::BitCast(d, second), hn::BitCast(d, first)), hn::Min(low, hn::Set(d, 1)));
}

HWY_INLINE void store_bytes(WordVec first, WordVec second, std::byte* to) {
  const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  _mm512_storeu_si512(to, _mm512_maskz_permutexvar_epi64(0xff, order, _mm512_packus_epi16(first.raw, second.raw)));
}

// Rounds to nearest even, or for HiF8 also half away from zero.
template <DType kType>
class ByteEncoder<kType, true> {
 public:
  HWY_INLINE explicit ByteEncoder(const Pass& pass) {
    const bool half_away = kTapered && pass.rounding == Rounding::kHalfAway;
    addend_ = half_away ? kRanking<kType, kTapered>.addend : kNearest.addend;
    tie_breaker_ = hn::Set(Words(), half_away ? 0 : 1);
    saturates_ = pass.overflow == Overflow::kSaturate;
    high_ = hn::Set(Words(), saturates_ ? kNearest.largest : kNearest.infinity);
  }

  HWY_INLINE WordVec encode(WordVec bf16) const {
    const Words d;
    const WordVec magnitude = hn::And(bf16, hn::Set(d, 0x7fff));
    const WordVec bits = hn::Min(hn::Max(magnitude, hn::Set(d, kNearest.vanishing)), high_);
    const WordVec field = hn::ShiftRight<7>(bits);
    const WordVec dropped = kNearest.dropped[field];
    const WordVec rank = (bits + addend_[field] + hn::And(bits >> dropped, tie_breaker_)) >> dropped;
    const auto is_nan = hn::Gt(magnitude, hn::Set(d, 0x7f80));
    constexpr numeric::FloatFormat kFormat = numeric::format_of(kType);
    constexpr int kBits = kTapered ? 8 : kFormat.bits;
    const auto with_sign = [&](WordVec code) HWY_ATTR {
      return hn::OrAnd(code, hn::ShiftRight<16 - kBits>(bf16), hn::Set(d, 1 << (kBits - 1)));
    };
    if constexpr (kTapered) {
      const WordVec number = hn::IfThenElseZero(hn::Ne(rank, hn::Zero(d)), with_sign(kHif8ByRank[rank]));
      return hn::IfThenElse(is_nan, hn::Set(d, numeric::hif8::kNaN), number);
    } else if constexpr (kFormat.nan == 0) {
      return hn::IfThenZeroElse(is_nan, with_sign(rank));
    } else {
      // Where overflow gives the NaN, so does a NaN.
      if (kFormat.nan == kFormat.infinity && !saturates_) return with_sign(rank);
      return with_sign(hn::IfThenElse(is_nan, hn::Set(d, kFormat.nan), rank));
    }
  }

 private:
  static constexpr bool kTapered = kType == DType::kHiF8;
  static constexpr const Ranking& kNearest = kRanking<kType, false>;

  WordTable<64> addend_;
  WordVec tie_breaker_;
  WordVec high_;
  bool saturates_;
};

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
