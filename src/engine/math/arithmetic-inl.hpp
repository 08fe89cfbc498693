// Arithmetic on lanes that is exact, and takes more than one machine instruction.
#if defined(TILEHOST_ENGINE_MATH_ARITHMETIC_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATH_ARITHMETIC_INL_HPP
#undef TILEHOST_ENGINE_MATH_ARITHMETIC_INL_HPP
#else
#define TILEHOST_ENGINE_MATH_ARITHMETIC_INL_HPP
#endif

#include <hwy/highway.h>

#include <bit>
#include <cmath>

#include "tilehost/engine/math/lanewise-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

template <typename V>
HWY_INLINE V multiply(V a, V b) {
  if constexpr (sizeof(hn::TFromV<V>) == 1) {
    // The low byte of a product depends on nothing above it.
    const hn::Repartition<std::uint16_t, hn::DFromV<V>> words;
    const auto x = hn::BitCast(words, a);
    const auto y = hn::BitCast(words, b);
    const auto low = hn::Set(words, 0xff);
    return hn::BitCast(hn::DFromV<V>(), hn::OrAnd(hn::ShiftRight<8>(x) * hn::AndNot(low, y), x * y, low));
  } else {
    return a * b;
  }
}

// IEEE 754's maximum or minimum: a NaN wins, and -0 is less than +0.
template <bool kLargest, typename V>
HWY_INLINE V extreme(V a, V b) {
  if constexpr (!kIsFloat<V>) {
    return kLargest ? hn::Max(a, b) : hn::Min(a, b);
  } else {
#if TILEHOST_AVX512
    const __mmask16 ordered = _mm512_cmp_ps_mask(a.raw, b.raw, _CMP_ORD_Q);
    return V{_mm512_mask_range_ps(quiet_nan<V>().raw, ordered, a.raw, b.raw, kLargest ? 5 : 4)};
#else
    const V number = kLargest ? hn::And(hn::Max(a, b), hn::Max(b, a)) : hn::Or(hn::Min(a, b), hn::Min(b, a));
    return hn::IfThenElse(is_either_nan(a, b), quiet_nan<V>(), number);
#endif
  }
}

// The larger of x and 0, by the same rules.
template <typename V>
HWY_INLINE V rectified(V x) {
#if TILEHOST_AVX512
  if constexpr (kIsFloat<V>) {
    // A digit for each class, from the right: two of NaN, 0, 1, both infinities, negative and positive. 0 takes the
    // first operand, 1 the second, and 8 is +0.
    return V{_mm512_fixupimm_ps(quiet_nan<V>().raw, x.raw, _mm512_set1_epi32(0x18181800), 0)};
  }
#elif HWY_ARCH_X86
  // Of two zeros, or with a NaN, the maximum is the second operand. It is +0 where the NaN goes.
  if constexpr (kIsFloat<V>) return hn::Or(hn::Max(x, like(x, 0)), hn::IfThenElseZero(hn::IsNaN(x), quiet_nan<V>()));
#endif
  return extreme<true>(x, like(x, 0));
}

// The lanes hold integers of half their width, or of 51 bits in 64, whose quotient the float of that width gets right
// once truncated. Only as many low bits of each result count.
template <typename V>
HWY_INLINE V divide_as_floats(V a, V b) {
  using Float = hwy::MakeFloat<hn::TFromV<V>>;
  const hn::DFromV<V> d;
  const hn::Rebind<Float, decltype(d)> floats;
  // Around this number, floats are 1 apart, so their bits count like integers.
  const auto origin = hn::Set(floats, sizeof(Float) == 4 ? 0x1.8p23 : 0x1.8p52);
  const auto to_float = [&](V v) HWY_ATTR {
    if constexpr (sizeof(Float) == 4) {
      return hn::ConvertTo(floats, hn::BitCast(hn::RebindToSigned<decltype(d)>(), v));
    } else {
      return hn::BitCast(floats, v + hn::BitCast(d, origin)) - origin;
    }
  };
  return hn::BitCast(d, hn::Trunc(to_float(a) / to_float(b)) + origin);
}

// Each of four bytes goes alone into 32 bits. A signed one goes on top: the scale of that cancels in the quotient.
template <typename V>
HWY_INLINE V byte_quotient(V a, V b) {
  const hn::DFromV<V> d;
  const hn::Repartition<std::uint32_t, decltype(d)> wide;
  constexpr int kPlace = hwy::IsSigned<hn::TFromV<V>>() ? 3 : 0;
  alignas(16) static constexpr std::uint32_t kFirstBytes[] = {0, 0x04040404, 0x08080808, 0x0c0c0c0c};
  const auto moved = [&](auto bytes, int from, int to) HWY_ATTR {
    const auto picks =
        hn::LoadDup128(wide, kFirstBytes) + hn::Set(wide, (0x80808080 ^ 0x80U << 8 * to) | from << 8 * to);
    return hn::TableLookupBytesOr0(hn::BitCast(wide, bytes), picks);
  };
  const auto quotient = [&](int byte) HWY_ATTR {
    const auto x = moved(a, byte, kPlace);
    const auto y = moved(b, byte, kPlace);
#if TILEHOST_AVX2
    // Half of the bytes leave the divider alone. The factor lifts an estimate of 11 bits just past the true quotient.
    if (byte % 2 == 0) {
      using Floats = hn::Vec<hn::Rebind<float, decltype(wide)>>;
      const Floats inverse = hn::ApproximateReciprocal(Floats{TILEHOST_WIDEST(cvtepi32_ps)(y.raw)});
      const Floats estimate = Floats{TILEHOST_WIDEST(cvtepi32_ps)(x.raw)} * like(inverse, 1 + 0x1p-10) * inverse;
      return moved(decltype(x){TILEHOST_WIDEST(cvttps_epi32)(estimate.raw)}, 0, byte);
    }
#endif
    return moved(divide_as_floats(x, y), 0, byte);
  };
  return hn::BitCast(d, hn::Or(hn::Or3(quotient(0), quotient(1), quotient(2)), quotient(3)));
}

#if TILEHOST_AVX512
// Doubles estimate the quotient from below to 48 bits, and then what that left over. The sum is at most 1 short.
template <typename V>
HWY_INLINE V long_quotient(V a, V b) {
  const hn::DFromV<V> d;
  if constexpr (hwy::IsSigned<hn::TFromV<V>>()) {
    const hn::RebindToUnsigned<decltype(d)> sizes;
    const V size = hn::BitCast(d, long_quotient(hn::BitCast(sizes, hn::Abs(a)), hn::BitCast(sizes, hn::Abs(b))));
    return hn::IfThenElse(hn::Xor(a, b) < hn::Zero(d), hn::Neg(size), size);
  } else {
    using Doubles = hn::Vec<hn::Rebind<double, decltype(d)>>;
    const Doubles divisor = {_mm512_cvtepu64_pd(b.raw)};
    const Doubles inverse = like(divisor, 1 - 0x1p-50) / divisor;
    const auto estimate = [&](V dividend) HWY_ATTR {
      return V{_mm512_cvttpd_epu64((Doubles{_mm512_cvtepu64_pd(dividend.raw)} * inverse).raw)};
    };
    const V first = estimate(a);
    const V rest = a - first * b;
    const V second = estimate(rest);
    return hn::IfThenElse(rest - second * b < b, first + second, first + second + like(a, 1));
  }
}
#endif

// Toward zero. Lanes where b is 0 hold anything.
template <typename V>
HWY_INLINE V integer_quotient(V a, V b) {
  using Lane = hn::TFromV<V>;
  if constexpr (sizeof(Lane) == 1) {
    return byte_quotient(a, b);
  } else if constexpr (sizeof(Lane) < 8) {
    return in_wider_lanes(a, b, [](auto x, auto y) HWY_ATTR { return divide_as_floats(x, y); });
  } else {
#if TILEHOST_AVX512
    return long_quotient(a, b);
#else
    // Most are indices and counts.
    constexpr Lane kBelowZero = hwy::IsSigned<Lane>() ? Lane{1} << 50 : 0;
    const V high_bits = hn::And(hn::Or(a + like(a, kBelowZero), b + like(a, kBelowZero)), like(a, ~low_bits(51)));
    if (hn::AllTrue(hn::DFromV<V>(), high_bits == like(a, 0))) {
      return divide_as_floats(a, b) - like(a, std::bit_cast<std::uint64_t>(0x1.8p52));
    }
    return lane_by_lane(a, b, [](Lane x, Lane y) -> Lane {
      if (hwy::IsSigned<Lane>() && y == static_cast<Lane>(-1)) return 0 - static_cast<std::uint64_t>(x);
      return y == 0 ? 0 : x / y;
    });
#endif
  }
}

template <typename V>
HWY_NOINLINE V slow_fmod(V a, V b) {
  return lane_by_lane(a, b, [](float x, float y) { return std::fmod(x, y); });
}

// With the sign of a.
template <typename V>
HWY_INLINE V truncated_remainder(V a, V b) {
  const hn::DFromV<V> d;
  if constexpr (kIsFloat<V>) {
    // A quotient below 2^23 is right or one too large, and either leaves a remainder that f32 holds exactly.
    const V divisor = hn::Abs(b);
    const V quotient = hn::Trunc(hn::Abs(a) / divisor);
    const auto hard = hn::Or(quotient >= like(a, 0x1p23), hn::IsInf(b));
    if (HWY_UNLIKELY(!hn::AllFalse(d, hard))) return slow_fmod(a, b);
    const V rest = fused(hn::Neg(quotient), divisor, hn::Abs(a));
    return hn::CopySign(rest + hn::IfThenElseZero(rest < hn::Zero(d), divisor), a);
  } else {
    return hn::IfThenZeroElse(b == hn::Zero(d), a - multiply(integer_quotient(a, b), b));
  }
}

// With the sign of b.
template <typename V>
HWY_INLINE V floored_remainder(V a, V b) {
  const V rest = truncated_remainder(a, b);
  if constexpr (!hwy::IsSigned<hn::TFromV<V>>()) {
    return rest;
  } else {
    const V zero = like(a, 0);
    const V moved = hn::IfThenElse(hn::AndNot(rest == zero, hn::Xor(rest < zero, b < zero)), rest + b, rest);
    if constexpr (kIsFloat<V>) return hn::CopySign(moved, b);
    return moved;
  }
}

// For lanes of 8 or 16 bits, which x86 cannot shift by a vector before AVX-512.
template <bool kLeft, typename V>
HWY_INLINE V shift_by_products(V a, V count) {
  using Lane = hn::TFromV<V>;
  const hn::DFromV<V> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  if constexpr (!kLeft && hwy::IsSigned<Lane>()) {
    const V sign = hn::VecFromMask(d, a < hn::Zero(d));
    return hn::Xor(sign,
                   hn::BitCast(d, shift_by_products<false>(hn::BitCast(du, hn::Xor(a, sign)), hn::BitCast(du, count))));
  } else {
    constexpr int kBits = 8 * sizeof(Lane);
    // A right shift is a product with the top bit so shifted, less the low bits.
    alignas(16) static constexpr std::uint8_t kBytes[2][16] = {{0x80, 0x40, 0x20, 0x10, 8, 4, 2, 1},
                                                               {1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80}};
    const hn::Repartition<std::uint8_t, decltype(d)> bytes;
    const hn::Repartition<std::uint16_t, decltype(d)> words;
    auto places = hn::Min(hn::BitCast(du, count), hn::Set(du, kBits));
    if constexpr (kBits == 16) places = places * hn::Set(du, 0x101);
    auto index = hn::BitCast(bytes, places);
    if constexpr (kBits == 16) {
      // The bit reaches one of the two bytes 8 places later.
      index = hn::Min(index - hn::BitCast(bytes, hn::Set(words, kLeft ? 0x800 : 8)), hn::Set(bytes, 8));
    }
    const V factor = hn::BitCast(d, hn::TableLookupBytes(hn::LoadDup128(bytes, kBytes[kLeft ? 1 : 0]), index));
    if constexpr (kLeft) {
      return multiply(a, factor);
    } else if constexpr (kBits == 16) {
      return hn::ShiftLeft<1>(hn::MulHigh(a, factor)) + hn::ShiftRight<15>(a * factor);
    } else {
      return in_wider_lanes(a, factor, [](auto x, auto y) HWY_ATTR { return hn::ShiftRight<7>(x * y); });
    }
  }
}

// The count is unsigned, and may pass the width.
template <bool kLeft, typename V>
HWY_INLINE V shift(V a, V count) {
  using Lane = hn::TFromV<V>;
  if constexpr (HWY_ARCH_X86 && !TILEHOST_AVX512 && sizeof(Lane) <= 2) {
    return shift_by_products<kLeft>(a, count);
  } else if constexpr (sizeof(Lane) == 1) {
    return in_wider_lanes(a, count, [](auto x, auto y) HWY_ATTR { return shift<kLeft>(x, y); });
  } else {
    const hn::DFromV<V> d;
    const auto wanted = hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), count);
    const V possible = hn::BitCast(d, hn::Min(wanted, like(wanted, 8 * sizeof(Lane) - 1)));
    if constexpr (kLeft) return hn::IfThenElseZero(possible == count, a << possible);
    if constexpr (hwy::IsSigned<Lane>()) return a >> possible;
    return hn::IfThenElseZero(possible == count, a >> possible);
  }
}

template <typename V>
HWY_INLINE V integer_power(V base, V exponent) {
  const hn::DFromV<V> d;
  const V one = like(base, 1);
  V result = one;
  if constexpr (hwy::IsSigned<hn::TFromV<V>>()) {
    // Only 1 and -1 have negative powers that are not fractions, and for them the parity is enough.
    const auto negative = exponent < hn::Zero(d);
    result = hn::IfThenZeroElse(hn::AndNot(hn::Abs(base) == one, negative), one);
    exponent = hn::IfThenElse(negative, hn::And(exponent, one), exponent);
  }
  for (;; base = multiply(base, base)) {
    result = hn::IfThenElse(hn::TestBit(exponent, one), multiply(result, base), result);
    exponent = hn::ShiftRight<1>(exponent);
    if (hn::AllTrue(d, exponent == hn::Zero(d))) return result;
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
