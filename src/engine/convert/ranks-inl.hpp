// Rounds magnitudes to those of an 8-bit float format.
#if defined(TILEHOST_ENGINE_CONVERT_RANKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_RANKS_INL
#undef TILEHOST_ENGINE_CONVERT_RANKS_INL
#else
#define TILEHOST_ENGINE_CONVERT_RANKS_INL
#endif

#include <algorithm>

#include "tilehost/engine/convert/tables-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

// The binades of an 8-bit format. Its magnitudes are numbered in order, and that number is their rank.
struct Binades {
  DType type;

  // The exponent of the least magnitude but 0.
  constexpr int least() const {
    const numeric::FloatFormat format = numeric::format_of(type);
    return type == DType::kHiF8 ? numeric::hif8::kMinExponent : format.min_exponent() - format.mantissa_bits;
  }
  constexpr int mantissa_bits(int exponent) const {
    const int most =
        type == DType::kHiF8 ? numeric::hif8::mantissa_bits(exponent) : numeric::format_of(type).mantissa_bits;
    return std::clamp(exponent - least(), 0, most);
  }
  // How many magnitudes are below the binade.
  constexpr int first_rank(int exponent) const {
    int rank = 0;
    for (int lower = least() - 1; lower < exponent; ++lower) rank += 1 << mantissa_bits(lower);
    return rank;
  }

  // Three bf16: one that rounds to 0 like all its binade, the largest magnitude, and what would follow that.
  constexpr int vanishing() const { return (least() - 2 + 127) << 7; }
  constexpr int largest() const { return static_cast<int>(numeric::bits_of(numeric::largest_finite(type)) >> 16); }
  constexpr int infinity() const { return largest() + (0x80 >> mantissa_bits((largest() >> 7) - 127)); }
};

// rank() packs the ranks of two vectors of bf16 magnitudes. It rounds to nearest even, or for HiF8 also half away from
// zero.
template <DType kType>
class Ranker;

#if TILEHOST_AVX512

// The rank of a bf16 is (bits + addend + tie-breaker) >> dropped, where both tables go by the exponent field.
struct Ranking {
  WordTable<64> dropped;
  WordTable<64> addend;

  constexpr Ranking(Binades binades, bool half_away) {
    const int least = binades.least();
    for (int exponent = least - 2; exponent < least + 62; ++exponent) {
      const int width = binades.mantissa_bits(exponent);
      const int field = exponent + 127;
      int increment = (0x40 >> width) - (half_away ? 0 : 1);
      if (width == 0) {
        increment = exponent >= least ? 0x40 : exponent == least - 2 ? 0 : half_away ? 0x80 : 0x7f;
        // With no mantissa left, the tie-breaker is a bit of the exponent.
        if (!half_away) increment -= field & 1;
      }
      dropped.entries[field % 64] = 7 - width;
      addend.entries[field % 64] =
          static_cast<std::uint16_t>((binades.first_rank(exponent) << (7 - width)) - (field << 7) + increment);
    }
  }
};

template <DType kType, bool kHalfAway>
inline constexpr Ranking kRanking({kType}, kHalfAway);

template <DType kType>
class Ranker {
  static constexpr bool kTapered = kType == DType::kHiF8;
  static constexpr const Ranking& kNearest = kRanking<kType, false>;
  static constexpr int kVanishing = Binades{kType}.vanishing();

 public:
  // Larger magnitudes count as `high`.
  HWY_INLINE Ranker(bool half_away, int high)
      : half_away_(half_away),
        addend_(half_away_ ? kRanking<kType, kTapered>.addend : kNearest.addend),
        low_(held(Words(), kVanishing)),
        high_(held(Words(), high)),
        one_(held(Words(), 1)) {}

  HWY_INLINE ByteVec rank(WordVec first_magnitudes, WordVec second_magnitudes) const {
    const auto both = [&](bool to_even) HWY_ATTR {
      return packed(rank(first_magnitudes, to_even), rank(second_magnitudes, to_even));
    };
    return kTapered && half_away_ ? both(false) : both(true);
  }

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
  WordVec one_;
};

#elif TILEHOST_AVX2

// With no shift of words by a vector, a product brings the significand to 256 times its steps in the binade.
template <DType kType>
class Ranker {
  static constexpr Binades kBinades = {kType};
  static constexpr bool kTapered = kType == DType::kHiF8;
  static constexpr int kMantissaBits = numeric::format_of(kType).mantissa_bits;
  // The tables start with this exponent. Only a tapered format needs them beyond its first normal binade.
  static constexpr int kFirst = kBinades.least() - 2;
  static constexpr int kVanishing = kBinades.vanishing();
  static constexpr ByteTable<kTapered ? 48 : 16> kFactors{
      [](int at) { return at < 2 ? at : 2 << kBinades.mantissa_bits(kFirst + at); }};
  static constexpr ByteTable<48> kOrigins{[](int at) {
    return at < 2 ? 0 : kBinades.first_rank(kFirst + at) - (1 << kBinades.mantissa_bits(kFirst + at));
  }};

 public:
  // Larger magnitudes count as `high`.
  HWY_INLINE Ranker(bool half_away, int high) : half_away_(half_away), high_(held(Words(), high)) {}

  HWY_INLINE ByteVec rank(WordVec first_magnitudes, WordVec second_magnitudes) const {
    const Words d;
    const WordVec first = hn::Min(first_magnitudes, high_);
    const WordVec second = hn::Min(second_magnitudes, high_);
    const ByteVec fields = packed(hn::ShiftRight<7>(first), hn::ShiftRight<7>(second));
    const ByteVec binade = hn::SaturatedSub(fields, hn::Set(Bytes(), kVanishing >> 7));
    const ByteVec kind = kTapered ? binade : hn::Min(binade, hn::Set(Bytes(), kMantissaBits + 2));
    const ByteVec origins = kTapered
                                ? kOrigins[binade]
                                : hn::BitCast(Bytes(), hn::ShiftLeft<kMantissaBits % 8>(hn::BitCast(d, binade - kind)));
    const ByteVec factors = kFactors[kind];
    const WordVec leading_one = hn::Set(d, 0x80);
    const WordVec products[] = {
        paired_products(hn::Or(first, leading_one), hn::ZipLower(d, factors, hn::Zero(Bytes()))),
        paired_products(hn::Or(second, leading_one), hn::ZipUpper(d, factors, hn::Zero(Bytes())))};
    const auto steps = [&](WordVec less) HWY_ATTR {
      return packed(rounded_product(products[0] - less, leading_one), rounded_product(products[1] - less, leading_one));
    };
    const ByteVec ties_up = steps(hn::Zero(d));
    if (kTapered && half_away_) return origins + ties_up;
    return origins + hn::Max(hn::And(ties_up, hn::Set(Bytes(), 0xfe)), steps(hn::Set(d, 1)));
  }

 private:
  bool half_away_;
  WordVec high_;
};

#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
