// Add, subtract, absolute value, minimum, maximum, move, arithmetic shift and division.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/call.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/numeric/nearest.hpp"

namespace tilehost::tpc {

template <typename T>
inline constexpr bool kIsFloat = !std::is_integral_v<T>;

// Holds the sum or difference of two T.
template <typename T>
using Roomy = std::conditional_t<sizeof(T) == 4, std::int64_t, std::int32_t>;

template <typename T, typename Wide>
TILEHOST_LANES T saturate(Wide value) {
  return static_cast<T>(numeric::clamp_to<T>(value));
}

template <typename T, typename Wide>
TILEHOST_LANES T narrow(int switches, Wide value) {
  return (switches & SW_SAT) != 0 ? saturate<T>(value) : static_cast<T>(value);
}

struct Add : Arithmetic {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T a, T b) {
    if constexpr (kIsFloat<T>) {
      return a + b;
    } else {
      refuse_if((switches & SW_CARRY) != 0, "SW_CARRY");
      return narrow<T>(switches, Roomy<T>{a} + b);
    }
  }
};

struct Subtract : Arithmetic {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T a, T b) {
    const bool swap = (switches & SW_NEG) != 0;
    if constexpr (kIsFloat<T>) {
      return swap ? b - a : a - b;
    } else {
      refuse_if((switches & SW_BORROW) != 0, "SW_BORROW");
      return narrow<T>(switches, swap ? Roomy<T>{b} - a : Roomy<T>{a} - b);
    }
  }
};

// In the operands' own type.
struct Multiply : Arithmetic {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a, T b) {
    if constexpr (kIsFloat<T>) {
      return a * b;
    } else {
      return static_cast<T>(static_cast<std::uint32_t>(a) * static_cast<std::uint32_t>(b));
    }
  }
};

template <typename T>
inline constexpr std::uint32_t kSignBit = 1U << (8 * sizeof(T) - 1);

struct Negate {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a) {
    return from_bits<T>(kIsFloat<T> ? bits_of(a) ^ kSignBit<T> : 0U - bits_of(a));
  }
};

struct Absolute {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T a) {
    if constexpr (kIsFloat<T>) {
      return from_bits<T>(bits_of(a) & ~kSignBit<T>);
    } else {
      return narrow<T>(switches ^ SW_NO_SAT, a < 0 ? -Roomy<T>{a} : a);
    }
  }
};

template <typename T>
TILEHOST_LANES Signed<sizeof(T)> magnitude_of(T short_float) {
  return static_cast<Signed<sizeof(T)>>(short_float.bits & (kSignBit<T> - 1));
}

template <typename T>
TILEHOST_LANES bool is_nan(T value) {
  if constexpr (std::is_class_v<T>) {
    constexpr numeric::FloatFormat kFormat = numeric::format_of(T::kDType);
    return magnitude_of(value) > static_cast<Signed<sizeof(T)>>(kFormat.is_ieee() ? kFormat.infinity : kFormat.largest);
  } else if constexpr (kIsFloat<T>) {
    return __builtin_isnan(static_cast<float>(value));
  } else {
    return false;
  }
}

using engine::Comparison;

// Orders the numbers of a short float without widening them.
template <typename T, typename Rank = Signed<sizeof(T)>>
TILEHOST_LANES Rank rank_of(T value) {
  const auto sign = static_cast<Rank>(as<Rank>(value.bits) >> (8 * sizeof(T) - 1));
  return static_cast<Rank>((magnitude_of(value) ^ sign) - sign);
}

template <Comparison kComparison, typename T>
TILEHOST_LANES bool holds(int switches, T a, T b) {
  if constexpr (std::is_class_v<T>) {
    if (kComparison != Comparison::kEqual || (switches & SW_MASK_EQ_ZERO) == 0) {
      const bool has_nan = is_nan(a) | is_nan(b);
      const bool ranks_do = holds<kComparison>(0, rank_of(a), rank_of(b));
      return kComparison == Comparison::kNotEqual ? ranks_do | has_nan : ranks_do & !has_nan;
    }
  }
  switch (kComparison) {
    case Comparison::kEqual:
      return (switches & SW_MASK_EQ_ZERO) != 0 ? (bits_of(a) & bits_of(b)) == 0 : a == b;
    case Comparison::kNotEqual:
      return a != b;
    case Comparison::kLess:
      return a < b;
    case Comparison::kLessEqual:
      return a <= b;
    case Comparison::kGreater:
      return a > b;
    default:
      return a >= b;
  }
}

// A NaN wins unless SW_SUP_NAN is given.
template <bool kLargest>
struct Extreme {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T a, T b) {
    const bool nan_decides = (switches & SW_SUP_NAN) != 0 ? is_nan(b) : is_nan(a);
    constexpr Comparison kBetter = kLargest ? Comparison::kGreater : Comparison::kLess;
    return pick(static_cast<bool>(holds<kBetter>(0, a, b) | nan_decides), a, b);
  }
};

struct Move {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a) {
    return a;
  }
};

TILEHOST_LANES numeric::ShiftRounding rounding_of_shift(int switches) {
  return (switches & SW_RHU) != 0 ? numeric::ShiftRounding::kHalfUp : numeric::ShiftRounding::kDown;
}

struct ArithmeticShift {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T a, std::int8_t shift) {
    return static_cast<T>(numeric::scaled_integer<T>(a, shift, rounding_of_shift(switches)));
  }
};

template <typename Operation, typename V>
using ByBytes = Lanewise<Operation, V, V, Like<V, std::int8_t>>;

// The second vector of a pair has its own second operand.
template <typename Operation, typename First = float128>
struct Twice {
  TILEHOST_LANES static float128 apply(Usual<float128> tail, const First& a, const float64& b, const float64& c) {
    return lanewise<Operation, float128>(tail.switches, a, float128{b, c});
  }
};

template <typename T>
struct DivideBoth {
  // A zero divisor gives what long division does: all ones, and the dividend.
  static uint32_t_pair_t apply(Usual<uint32_t_pair_t> /*tail*/, T a, T b) {
    if (b == 0) return {static_cast<T>(~0U), a};
    return {std::uint32_t{a} / b, std::uint32_t{a} % b};
  }
};

template <typename T>
struct DivideOne {
  static T apply(Usual<T> tail, T a, T b) {
    const uint32_t_pair_t both = DivideBoth<T>::apply({0, {}}, a, b);
    return static_cast<T>((tail.switches & SW_DIV_MODE_MOD) != 0 ? both.v2 : both.v1);
  }
};

namespace names {

#define TILEHOST_ARITHMETIC(T)                               \
  TILEHOST_SCALAR_AND_VECTOR(T, add, Binary, Add)            \
  TILEHOST_SCALAR_AND_VECTOR(T, sub, Binary, Subtract)       \
  TILEHOST_SCALAR_AND_VECTOR(T, abs, Unary, Absolute)        \
  TILEHOST_SCALAR_AND_VECTOR(T, max, Binary, Extreme<true>)  \
  TILEHOST_SCALAR_AND_VECTOR(T, min, Binary, Extreme<false>) \
  TILEHOST_SCALAR_AND_VECTOR(T, mov, Unary, Move)            \
  TILEHOST_VECTOR_NAMES(v_##T##_mov_x2, Unary<Move, Pair<Vector<element::T>>>)
TILEHOST_TYPES(TILEHOST_ARITHMETIC)
TILEHOST_INTEGERS(TILEHOST_SCALAR_AND_VECTOR, ash, ByBytes, ArithmeticShift)

TILEHOST_VECTOR_NAMES(v_f32_add_x2, Twice<Add>)
TILEHOST_VECTOR_NAMES(v_f32_sub_x2, Twice<Subtract>)
TILEHOST_VECTOR_NAMES(v_f32_mul_x2, Twice<Multiply>)
TILEHOST_VECTOR_NAMES(v_f32_mul_x2_svv, Twice<Multiply, float>)

TILEHOST_NAME(i_i32_add, OnCoordinates<Add, Int5, Int5>)
TILEHOST_NAME(i_i32_sub, OnCoordinates<Subtract, Int5, Int5>)
TILEHOST_NAME(i_i32_mul, OnCoordinates<Multiply, Int5, Int5>)
TILEHOST_NAME(i_i32_max, OnCoordinates<Extreme<true>, Int5, Int5>)
TILEHOST_NAME(i_i32_min, OnCoordinates<Extreme<false>, Int5, Int5>)
TILEHOST_NAME(i_i32_abs, OnCoordinates<Absolute, Int5>)
TILEHOST_NAME(i_i32_mov, OnCoordinates<Move, Int5>)

#define TILEHOST_DIVISION(T)                     \
  TILEHOST_NAME(T##_udiv, DivideOne<element::T>) \
  TILEHOST_NAME(T##_udiv_both, DivideBoth<element::T>)
TILEHOST_DIVISION(u32)
TILEHOST_DIVISION(u16)
TILEHOST_DIVISION(u8)

}  // namespace names
}  // namespace tilehost::tpc
