// Products and multiply-accumulates, in the operands' type or a wider one.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"

namespace tilehost::tpc {

// What a product of T accumulates in when the name does not say.
template <typename T>
using Natural =
    std::conditional_t<kIsFloat<T>, T, std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>>;
// What "acc32" means.
template <typename T>
using Wide32 = std::conditional_t<kIsFloat<T>, float, std::int32_t>;
template <typename T>
using Wide16 = std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>;

// In 32 bits, where 64 would take twice the registers.
template <typename Sum>
TILEHOST_LANES std::uint32_t add_saturating(Sum sum, std::int32_t change) {
  const Sum low = std::numeric_limits<Sum>::min() - static_cast<Sum>(change < 0 ? change : 0);
  const Sum high = std::numeric_limits<Sum>::max() - static_cast<Sum>(change > 0 ? change : 0);
  return static_cast<std::uint32_t>(numeric::within(sum, low, high)) + change;
}

struct MultiplyAdd : Arithmetic {
  template <typename Sum, typename T>
  TILEHOST_LANES static Sum lane(int switches, Sum sum, T a, T b) {
    if constexpr (kIsFloat<T>) {
      const float factor = a;
      return __builtin_fmaf((switches & SW_NEG) != 0 ? -factor : factor, b, sum);
    } else {
      return lane(switches, sum, a, b, T{0});
    }
  }

  template <typename Sum, typename T>
  TILEHOST_LANES static Sum lane(int switches, Sum sum, T a, T b, T zero) {
    return lane(switches, sum, a, b, T{0}, T{0}, zero);
  }

  // sum + a (b + zero) + c (d + zero)
  template <typename Sum, typename T>
  TILEHOST_LANES static Sum lane(int switches, Sum sum, T a, T b, T c, T d, T zero = 0) {
    // Only bytes have a zero point or a second pair.
    using Wide = std::conditional_t<sizeof(T) == 1 || std::is_same_v<T, std::int16_t>, std::int32_t, std::int64_t>;
    const Wide offset = (switches & SW_NEG_ZP) != 0 ? -Wide{zero} : zero;
    const Wide products = a * (b + offset) + c * (d + offset);
    const Wide change = (switches & SW_NEG) != 0 ? -products : products;
    if constexpr (sizeof(Wide) == sizeof(Sum)) {
      return (switches & SW_SAT) != 0 ? add_saturating(sum, change) : static_cast<std::uint32_t>(sum) + change;
    } else {
      return narrow<Sum>(switches, sum + change);
    }
  }
};

// `Rest` is nothing, or a zero point; the x2 forms put a second pair of factors before that.
template <typename V, typename Sum, typename... Rest>
struct Mac {
  using R = Like<V, Sum>;
  TILEHOST_LANES static R apply(Accumulating<R> tail, const V& a, const V& b, const Rest&... rest) {
    return lanewise<MultiplyAdd, R>(tail.switches, tail.accumulator, a, b, rest...);
  }
};

template <typename V, typename Sum, typename... Rest>
struct Madd {
  using R = Like<V, Sum>;
  TILEHOST_LANES static R apply(Usual<R> tail, const V& a, const V& b, const R& c, const Rest&... rest) {
    return lanewise<MultiplyAdd, R>(tail.switches, c, a, b, rest...);
  }
};

template <typename T>
TILEHOST_LANES std::uint32_t upper_product(T a, T b) {
  using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  return static_cast<std::uint32_t>(Wide{a} * b >> 32);
}

template <typename Sum>
struct MultiplyInto : Arithmetic {
  template <typename T>
  TILEHOST_LANES static auto lane(int switches, T a, T b) {
    using Factor = std::conditional_t<kIsFloat<T>, float, Sum>;
    return Multiply::lane<Factor>(switches, a, b);
  }
};

template <typename V, typename Sum>
struct Product {
  using T = ElementOf<V>;
  // A vector product of 32-bit integers keeps all 64 bits: the low words, then the high ones.
  static constexpr bool kSplit = !kIsFloat<T> && sizeof(T) == 4 && Shape<V>::kParts == 1;
  using R = std::conditional_t<kSplit, Pair<V>, Like<V, Sum>>;

  TILEHOST_LANES static R apply(Usual<R> tail, const V& a, const V& b) {
    if constexpr (kSplit) {
      refuse_if((tail.switches & SW_KEEP_RS) != 0, "SW_KEEP_RS");
      return {lanewise<Multiply, V>(0, a, b), each<V>(upper_product<T>, a, b)};
    } else {
      if constexpr (!kIsFloat<T> && sizeof(T) == 4) {
        if ((tail.switches & SW_UPPER32) != 0) return upper_product(a, b);
      }
      return lanewise<MultiplyInto<Sum>, R>(0, a, b);
    }
  }
};

// The upper word of twice the product, rounded half up.
struct MultiplyRound {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a, T b) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return saturate<T>(static_cast<std::int64_t>((Wide{a} * b + (1U << 30)) >> 31));
  }
};

template <typename First>
struct MacTwice {
  TILEHOST_LANES static float128 apply(Accumulating<float128> tail, const First& a, const float64& b,
                                       const float64& c) {
    return lanewise<MultiplyAdd, float128>(tail.switches, tail.accumulator, a, float128{b, c});
  }
};

template <typename First, typename Third>
struct MaddTwice {
  TILEHOST_LANES static float128 apply(Usual<float128> tail, const First& a, const float64& b, const Third& c,
                                       const float64& d) {
    return lanewise<MultiplyAdd, float128>(tail.switches, c, a, float128{b, d});
  }
};

// A multiply-accumulate with a right shift of one term and another of the sum.
template <typename T>
struct ScaledMac {
  using V = Vector<T>;
  TILEHOST_LANES static V apply(Usual<V> tail, const V& a, const V& b, const char256& inner, const char256& outer) {
    std::uint8_t rises = 0;
    for (int byte = 0; byte < kVectorBytes; byte += sizeof(T)) rises |= (inner[byte] > 0) | (outer[byte] > 0);
    refuse_if(rises != 0, "msac with a positive shift");
    const auto rounding = rounding_of_shift(tail.switches);
    const bool of_sum = (tail.switches & SW_NORMALIZE_C) != 0;
    const auto lane = [=](T x, T y, T c, std::int8_t first, std::int8_t second) {
      using Word = Natural<T>;
      const Word product = Word{x} * y;
      const Word sum = numeric::scaled_integer<Word>(of_sum ? c : product, first, rounding) + (of_sum ? product : c);
      return numeric::scaled_integer<T>(sum, second, rounding);
    };
    return each<V>(lane, a, b, tail.income, inner, outer);
  }
};

namespace names {

#define TILEHOST_PRODUCTS(T, suffix, Sum)                                                  \
  TILEHOST_NAME(s_##T##_mul##suffix, Product<element::T, Sum<element::T>>)                 \
  TILEHOST_NAME(s_##T##_mac##suffix, Mac<element::T, Sum<element::T>>)                     \
  TILEHOST_VECTOR_NAMES(v_##T##_mul##suffix, Product<Vector<element::T>, Sum<element::T>>) \
  TILEHOST_VECTOR_NAMES(v_##T##_mac##suffix, Mac<Vector<element::T>, Sum<element::T>>)     \
  TILEHOST_VECTOR_NAMES(v_##T##_madd##suffix, Madd<Vector<element::T>, Sum<element::T>>)
TILEHOST_TYPES(TILEHOST_PRODUCTS, , Natural)
TILEHOST_TYPES(TILEHOST_PRODUCTS, _acc32, Wide32)
TILEHOST_PRODUCTS(i8, _acc16, Wide16)
TILEHOST_PRODUCTS(u8, _acc16, Wide16)

#define TILEHOST_BYTE_PRODUCTS(T, V, suffix, Sum)                                 \
  TILEHOST_VECTOR_NAMES(v_##T##_mac_zp##suffix, Mac<V, element::Sum, V>)          \
  TILEHOST_VECTOR_NAMES(v_##T##_mac_x2##suffix, Mac<V, element::Sum, V, V>)       \
  TILEHOST_VECTOR_NAMES(v_##T##_mac_x2_zp##suffix, Mac<V, element::Sum, V, V, V>) \
  TILEHOST_VECTOR_NAMES(v_##T##_madd_zp##suffix, Madd<V, element::Sum, V>)
TILEHOST_BYTE_PRODUCTS(i8, char256, , i32)
TILEHOST_BYTE_PRODUCTS(i8, char256, _acc16, i16)
TILEHOST_BYTE_PRODUCTS(u8, uchar256, , u32)
TILEHOST_BYTE_PRODUCTS(u8, uchar256, _acc16, u16)
TILEHOST_BYTE_PRODUCTS(u8, uchar256, _acc32, i32)

TILEHOST_VECTOR_NAMES(v_f32_mac_x2, MacTwice<float128>)
TILEHOST_VECTOR_NAMES(v_f32_mac_x2_svv, MacTwice<float>)
TILEHOST_VECTOR_NAMES(v_f32_madd_x2, MaddTwice<float128, float128>)
TILEHOST_VECTOR_NAMES(v_f32_madd_x2_svvv, MaddTwice<float, float128>)
TILEHOST_VECTOR_NAMES(v_f32_madd_x2_vvsv, MaddTwice<float128, float>)
TILEHOST_VECTOR_NAMES(v_i32_mul_round, Binary<MultiplyRound, int64>)
TILEHOST_VECTOR_NAMES(v_u32_mul_round, Binary<MultiplyRound, uint64>)
TILEHOST_VECTOR_NAMES(v_i16_msac, ScaledMac<element::i16>)
TILEHOST_VECTOR_NAMES(v_u16_msac, ScaledMac<element::u16>)
TILEHOST_VECTOR_NAMES(v_i8_msac, ScaledMac<element::i8>)
TILEHOST_VECTOR_NAMES(v_u8_msac, ScaledMac<element::u8>)

}  // namespace names
}  // namespace tilehost::tpc
