// Taking floats apart, classifying them and putting them together.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"

namespace tilehost::tpc {

template <typename T>
struct Fields {
  static constexpr int kMantissaBits =
      std::is_same_v<T, float> ? 23 : numeric::format_of(numeric::dtype_of<T>).mantissa_bits;
  static constexpr std::uint32_t kMantissa = (1U << kMantissaBits) - 1;
  static constexpr std::uint32_t kExponent = kSignBit<T> - 1 - kMantissa;
  static constexpr int kBias = kExponent >> kMantissaBits >> 1;

  TILEHOST_LANES static int biased_exponent(T value) { return (bits_of(value) & kExponent) >> kMantissaBits; }
};

struct ExtractExponent {
  template <typename T>
  TILEHOST_LANES static int lane(int switches, T value) {
    refuse_if((switches & SW_PRE_LOG) != 0, "SW_PRE_LOG");
    return Fields<T>::biased_exponent(value) - ((switches & SW_BIASED) != 0 ? 0 : Fields<T>::kBias);
  }
};

struct FormNumber {
  template <typename T, typename Exponent>
  TILEHOST_LANES static T lane(int switches, Exponent exponent, T sign, T mantissa) {
    using F = Fields<T>;
    refuse_if(switches >= 1 << 13, "the special-function switches of form_fp_num");
    const bool is_number = !kIsFloat<Exponent> || (switches & SW_EXP_IS_NUM) != 0;
    const std::uint32_t field = is_number ? bits_of(exponent) & 0xff : bits_of(exponent) >> F::kMantissaBits;
    const std::uint32_t biased = field + ((switches & SW_ADD_BIAS) != 0 ? F::kBias : 0);
    std::uint32_t sign_bit =
        (switches & SW_SIGN_LSB) != 0 ? (bits_of(sign) & 1) * kSignBit<T> : bits_of(sign) & kSignBit<T>;
    if ((switches & SW_FORCE_SIGN0) != 0) sign_bit = 0;
    if ((switches & SW_FORCE_SIGN1) != 0) sign_bit = kSignBit<T>;
    return from_bits<T>(sign_bit | (biased << F::kMantissaBits & F::kExponent) | (bits_of(mantissa) & F::kMantissa));
  }
};

// The bit that each class sets in a 16- or 32-bit result. An 8-bit result has one zero and one NaN.
enum FloatClass : int {
  kMinusInfinity,
  kMinusNormal,
  kMinusSubnormal,
  kMinusZero,
  kPlusZero,
  kPlusSubnormal,
  kPlusNormal,
  kPlusInfinity,
  kSignallingNaN,
  kQuietNaN,
};

struct Classify {
  template <typename T>
  TILEHOST_LANES static T of(T value, bool infinite, bool zero) {
    using F = Fields<T>;
    const int from_zero = infinite ? 3 : zero ? 0 : F::biased_exponent(value) == 0 ? 1 : 2;
    int found = (bits_of(value) & kSignBit<T>) != 0 ? kMinusZero - from_zero : kPlusZero + from_zero;
    if (is_nan(value)) found = (bits_of(value) >> (F::kMantissaBits - 1) & 1) != 0 ? kQuietNaN : kSignallingNaN;
    if (sizeof(T) == 1) found -= static_cast<int>(found >= kPlusZero) + static_cast<int>(found == kQuietNaN);
    return from_bits<T>(1U << found);
  }

  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T value) {
    return of(value, __builtin_isinf(static_cast<float>(value)) != 0, value == 0.0F);
  }

  // With limits, beyond which a value counts as infinite or as zero.
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T value, T high, T low) {
    return of(value, __builtin_fabsf(value) >= high,
              Fields<T>::biased_exponent(value) <= Fields<T>::biased_exponent(low));
  }
};

// Where the classes of the operands settle a function's result, that result; elsewhere `income`.
struct SpecialCase {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T first, T second, T income) {
    refuse_if((switches & 7) == SW_POW, "calc_fp_special with SW_POW");
    constexpr float kInfinity = __builtin_inff();
    constexpr float kNaN = __builtin_nanf("");
    const float a = stand_in(bits_of(first));
    const float b = stand_in(bits_of(second));
    const bool zero = a == 0;
    const bool infinite = __builtin_fabsf(a) == kInfinity;
    const bool ordinary = !zero && !infinite && !is_nan(a);
    const bool negative = a < 0;
    switch (switches & 7) {
      case SW_RECIP:
        return pick<T>(ordinary, income, 1 / a);
      case SW_RSQRT:
        return pick<T>(ordinary && !negative, income, negative ? kNaN : 1 / a);
      case SW_SQRT:
        return pick<T>(ordinary && !negative, income, negative ? kNaN : a);
      case SW_LOG:
        return pick<T>(ordinary && !negative, income, negative ? kNaN : zero ? -kInfinity : a);
      case SW_EXP:
        return pick<T>(ordinary, income, zero ? 1 : negative ? 0 : a);
      case SW_TANH:
        return pick<T>(ordinary, income, infinite ? __builtin_copysignf(1, a) : a);
      default:
        return pick<T>(ordinary && __builtin_fabsf(b) == 1, income, a / b);
    }
  }

 private:
  // A member of the class. Subnormals count as zero.
  TILEHOST_LANES static float stand_in(std::uint32_t classes) {
    const auto is = [classes](int one, int other) { return (classes & (1U << one | 1U << other)) != 0; };
    const float magnitude = is(kMinusInfinity, kPlusInfinity) ? __builtin_inff()
                            : is(kMinusNormal, kPlusNormal)   ? 1.0F
                                                              : 0.0F;
    return is(kSignallingNaN, kQuietNaN) ? __builtin_nanf("") : classes < 1U << kPlusZero ? -magnitude : magnitude;
  }
};

template <typename Operation, typename V>
struct WithIncome {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& a, const V& b) {
    return lanewise<Operation, V>(tail.switches, a, b, tail.income);
  }
};

template <typename Operation, typename V>
using ToSigned = Lanewise<Operation, Like<V, Signed<sizeof(ElementOf<V>)>>, V>;
template <typename Operation, typename T, typename First = T>
using Ternary = Lanewise<Operation, Vector<T>, Vector<First>, Vector<T>, Vector<T>>;

namespace names {

#define TILEHOST_FLOAT_PARTS(T)                                               \
  TILEHOST_SCALAR_AND_VECTOR(T, extract_exp, ToSigned, ExtractExponent)       \
  TILEHOST_SCALAR_AND_VECTOR(T, fclass, Unary, Classify)                      \
  TILEHOST_VECTOR_NAMES(v_##T##_fclass_limit, Ternary<Classify, element::T>)  \
  TILEHOST_VECTOR_NAMES(v_##T##_form_fp_num, Ternary<FormNumber, element::T>) \
  TILEHOST_VECTOR_NAMES(v_##T##_form_fp_num_ie, Ternary<FormNumber, element::T, element::i8>)
TILEHOST_FLOATS(TILEHOST_FLOAT_PARTS)
TILEHOST_SCALAR_AND_VECTOR(f32, calc_fp_special, WithIncome, SpecialCase)
TILEHOST_SCALAR_AND_VECTOR(bf16, calc_fp_special, WithIncome, SpecialCase)
TILEHOST_SCALAR_AND_VECTOR(f16, calc_fp_special, WithIncome, SpecialCase)

}  // namespace names
}  // namespace tilehost::tpc
