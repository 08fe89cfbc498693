// Floats of 8 bits to f32, a whole vector of bytes at a time.
#if defined(TILEHOST_ENGINE_CONVERT_BYTE_DECODERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_BYTE_DECODERS_INL
#undef TILEHOST_ENGINE_CONVERT_BYTE_DECODERS_INL
#else
#define TILEHOST_ENGINE_CONVERT_BYTE_DECODERS_INL
#endif

#include "tilehost/engine/convert/tables-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

#if TILEHOST_AVX2

template <DType kType>
constexpr int bf16_of(int code) {
  return static_cast<int>(numeric::bits_of(numeric::decode(kType, code)) >> 16);
}

// decode_bytes() fills four vectors. False if it cannot do these codes.
#if TILEHOST_AVX512

template <DType kType>
inline constexpr WordTable<128> kMagnitudes(bf16_of<kType>);

template <DType kType>
HWY_INLINE void decode_words(WordVec codes, FloatVec& lower, FloatVec& upper) {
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

template <DType kType>
HWY_INLINE bool decode_bytes(const std::byte* from, FloatVec (&values)[4]) {
  decode_words<kType>(lanes::load_widened<std::uint8_t>(Words(), from), values[0], values[1]);
  decode_words<kType>(lanes::load_widened<std::uint8_t>(Words(), from + hn::Lanes(Words())), values[2], values[3]);
  return true;
}

#else

// The top byte of an f16 is an e5m2, and an e4m3 is an f16 with another bias.
template <DType kType>
HWY_INLINE bool decode_bytes(const std::byte* from, FloatVec (&values)[4]) {
  const Words d;
  const auto decode = [&](const std::byte* first, FloatVec& lower, FloatVec& upper) HWY_ATTR {
    const WordVec codes = lanes::load_widened<std::int8_t>(d, first);
    WordVec halves = hn::ShiftLeft<8>(codes);
    if constexpr (kType == DType::kF8E4M3) {
      const auto is_nan = hn::Or(halves, hn::Set(d, 0x8000)) == hn::Set(d, 0xff00);
      halves = hn::Xor(hn::And(hn::ShiftLeft<7>(codes), hn::Set(d, 0xbfff)),
                       hn::IfThenElseZero(is_nan, hn::Set(d, 0x3f80 ^ 0x7e00)));
    }
    const auto widened = [](auto half) HWY_ATTR {
      const FloatVec value = lanes::widen_f16(Floats(), half);
      return kType == DType::kF8E4M3 ? value * hn::Set(Floats(), 256) : value;
    };
    lower = widened(hn::LowerHalf(hn::Half<Words>(), halves));
    upper = widened(hn::UpperHalf(hn::Half<Words>(), halves));
  };
  decode(from, values[0], values[1]);
  decode(from + hn::Lanes(d), values[2], values[3]);
  return true;
}

// Each run of eight codes of HiF8 is evenly spaced as bf16, once the bits that count down are flipped.
struct Hif8Run {
  int flips = 0;
  int step;
  int first;

  constexpr explicit Hif8Run(int run) {
    const auto at = [&](int place) { return bf16_of<DType::kHiF8>(8 * run + (place ^ flips)); };
    for (const int bit : {1, 2, 4}) flips ^= at(bit) < at(0) ? bit : 0;
    step = at(2) - at(1);
    first = at(1) - step;
  }
};

template <>
HWY_INLINE bool decode_bytes<DType::kHiF8>(const std::byte* from, FloatVec (&values)[4]) {
  static constexpr ByteTable<16> kFlips([](int run) { return Hif8Run(run).flips; });
  static constexpr ByteTable<16> kHalfSteps([](int run) { return Hif8Run(run).step / 2; });
  static constexpr ByteTable<16> kExponents([](int run) { return Hif8Run(run).first >> 7; });
  const Bytes d;
  const Words dw;
  // In the order that widening twice undoes.
  const ByteVec codes = {
      _mm256_permutevar8x32_epi32(lanes::load(d, from).raw, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7))};
  const ByteVec signs = hn::And(codes, hn::Set(d, 0x80));
  if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Or(codes == hn::Set(d, numeric::hif8::kNaN),
                                           hn::Xor(codes, signs) == hn::Set(d, numeric::hif8::kInfinity)))))
    return false;
  const ByteVec runs = hn::And(hn::BitCast(d, hn::ShiftRight<3>(hn::BitCast(dw, codes))), hn::Set(d, 15));
  const ByteVec places = hn::And(hn::Xor(codes, kFlips[runs]), hn::Set(d, 7));
  const ByteVec exponents = hn::IfThenZeroElse(codes == hn::Zero(d), kExponents[runs]);
  const ByteVec half_steps = kHalfSteps[runs];
  const auto decode = [&](const auto& zip, FloatVec& lower, FloatVec& upper) HWY_ATTR {
    const WordVec half = paired_products(zip(half_steps, exponents), zip(places, hn::Set(d, 64)));
    const WordVec bf16 = hn::Or(half + half, zip(hn::Zero(d), signs));
    lower = hn::BitCast(Floats(), hn::InterleaveLower(dw, hn::Zero(dw), bf16));
    upper = hn::BitCast(Floats(), hn::InterleaveUpper(dw, hn::Zero(dw), bf16));
  };
  decode([&](ByteVec low, ByteVec high) HWY_ATTR { return hn::ZipLower(dw, low, high); }, values[0], values[1]);
  decode([&](ByteVec low, ByteVec high) HWY_ATTR { return hn::ZipUpper(dw, low, high); }, values[2], values[3]);
  return true;
}

#endif
#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
