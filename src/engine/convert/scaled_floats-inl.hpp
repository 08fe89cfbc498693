// Divides by the scales of MX and encodes, in one step on the bits of bf16.
#if defined(TILEHOST_ENGINE_CONVERT_SCALED_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_SCALED_FLOATS_INL
#undef TILEHOST_ENGINE_CONVERT_SCALED_FLOATS_INL
#else
#define TILEHOST_ENGINE_CONVERT_SCALED_FLOATS_INL
#endif

#include "tilehost/engine/convert/byte_floats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

// Below a scale of 2 to this power, an origin would not fit, or a subnormal source would matter.
inline constexpr int kLeastScale = -95;

#if TILEHOST_AVX2

// encode() is like ByteEncoder's, saturating, for finite values whose scale brings them to the format's top binade or
// below. A lane's origin is kOrigin plus 128 times the exponent of its scale.
template <DType kType>
class ScaledEncoder;

template <>
class ScaledEncoder<DType::kF4E2M1x2> {
 public:
  static constexpr int kOrigin = ByteEncoder<DType::kF4E2M1x2>::kOrigin;

  HWY_INLINE ScaledEncoder() : table_(Rounding::kNearestEven, Overflow::kSaturate) {}

  HWY_INLINE ByteVec encode(WordVec first, WordVec first_origin, WordVec second, WordVec second_origin) const {
    return table_.codes(table_.place(first, first_origin), table_.place(second, second_origin),
                        packed_signs(first, second));
  }

 private:
  ByteEncoder<DType::kF4E2M1x2> table_;
};

// A scale leaves few results subnormal, and the others need no tables.
template <>
class ScaledEncoder<DType::kF8E4M3> {
  static constexpr numeric::FloatFormat kFormat = numeric::format_of(DType::kF8E4M3);
  static constexpr int kDropped = 7 - kFormat.mantissa_bits;
  static constexpr int kBinade = 1 << kFormat.mantissa_bits;
  // Added to a code, this makes packing saturate at the largest.
  static constexpr int kLift = 255 - static_cast<int>(kFormat.largest);
  // How many codes it would take for the numbers from half of the least to be normal.
  static constexpr int kSubnormalSpan = (kFormat.mantissa_bits + 1) * kBinade;

 public:
  static constexpr int kOrigin = 0x8000 + ((127 - kFormat.bias) << 7) - (kLift << kDropped) - ((1 << kDropped) / 2 - 1);

  HWY_INLINE ScaledEncoder()
      : tables_(Rounding::kNearestEven, Overflow::kSaturate),
        step_(held(Words(), 0x8000 >> kDropped)),
        sign_and_last_(held(Words(), 0x8001)),
        lift_(held(Bytes(), kLift)),
        first_subnormal_(held(Bytes(), kLift + kBinade - kSubnormalSpan)),
        subnormal_span_(held(Bytes(), kSubnormalSpan)) {}

  HWY_INLINE ByteVec encode(WordVec first, WordVec first_origin, WordVec second, WordVec second_origin) const {
    const ByteVec lifted = packed(as_normal(first, first_origin), as_normal(second, second_origin));
    ByteVec ranks = hn::SaturatedSub(lifted, lift_);
    if (HWY_UNLIKELY(!hn::AllFalse(Bytes(), hn::Lt(lifted - first_subnormal_, subnormal_span_)))) {
      const auto scaled = [](WordVec bf16, WordVec origin) HWY_ATTR {
        return hn::SaturatedSub(magnitude_of(bf16) + hn::Set(Words(), kOrigin - 0x8000), magnitude_of(origin));
      };
      ranks = tables_.rank(scaled(first, first_origin), scaled(second, second_origin));
    }
    return tables_.with_signs(ranks, packed_signs(first, second));
  }

 private:
  // The origin rounds ties down. Rounded up instead, a number keeps its sign, and a tie after an odd code gives an even
  // one; so the complement of that both sets the sign and pushes such a tie over.
  HWY_INLINE WordVec as_normal(WordVec bf16, WordVec origin) const {
    const WordVec ties_up = rounded_product(bf16, step_);
#if TILEHOST_AVX512
    constexpr int kThirdOrSecondWithoutFirst = 0xae;
    const WordVec pushed = {
        _mm512_ternarylogic_epi32(ties_up.raw, sign_and_last_.raw, bf16.raw, kThirdOrSecondWithoutFirst)};
#else
    const WordVec pushed = hn::Or(bf16, hn::AndNot(ties_up, sign_and_last_));
#endif
    return hn::ShiftRight<kDropped>(hn::SaturatedSub(pushed, origin));
  }

  ByteEncoder<DType::kF8E4M3> tables_;
  WordVec step_;
  WordVec sign_and_last_;
  ByteVec lift_;
  ByteVec first_subnormal_;
  ByteVec subnormal_span_;
};

#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
