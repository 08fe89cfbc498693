// C's operators on vectors, masks and coordinates: each is the intrinsic of the same meaning.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"
#include "tilehost/dialects/tpc/intrinsics/bits.hpp"

namespace tilehost::tpc {

template <typename V>
inline constexpr bool kIsRegister = Shape<V>::kParts == 1 || std::is_same_v<V, Int5> || std::is_same_v<V, Mask>;

// The operands' common type: the left one's, unless that is a scalar.
template <typename A, typename B>
requires(kIsRegister<A> || (Scalar<A> && kIsRegister<B>)) using Register = std::conditional_t<kIsRegister<A>, A, B>;

struct Divide : Arithmetic {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a, T b) {
    return static_cast<T>(a / b);
  }
};

// Unlike the intrinsic, the operator keeps the sign of a signed value.
struct ShiftRightOperator {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a, T count) {
    constexpr unsigned kLast = 8 * sizeof(T) - 1;
    return std::is_signed_v<T> ? static_cast<T>(a >> (bits_of(count) < kLast ? bits_of(count) : kLast))
                               : Shift<false>::lane(0, a, count);
  }
};

#define TILEHOST_OPERATOR(symbol, Operation)                                              \
  template <typename A, typename B>                                                       \
  TILEHOST_LANES Register<A, B> operator symbol(const A& a, const B& b) {                 \
    using V = Register<A, B>;                                                             \
    return lanewise<Operation, V>(0, static_cast<const V&>(a), static_cast<const V&>(b)); \
  }                                                                                       \
  template <typename A, typename B>                                                       \
  requires kIsRegister<A> TILEHOST_LANES A& operator symbol##=(A& a, const B& b) { return a = a symbol b; }
TILEHOST_OPERATOR(+, Add)
TILEHOST_OPERATOR(-, Subtract)
TILEHOST_OPERATOR(*, Multiply)
TILEHOST_OPERATOR(/, Divide)
TILEHOST_OPERATOR(&, And)
TILEHOST_OPERATOR(|, Or)
TILEHOST_OPERATOR(^, Xor)
TILEHOST_OPERATOR(<<, Shift<true>)
TILEHOST_OPERATOR(>>, ShiftRightOperator)
#undef TILEHOST_OPERATOR

template <typename V>
requires kIsRegister<V> TILEHOST_LANES V operator-(const V& value) { return lanewise<Negate, V>(0, value); }

template <typename V>
requires kIsRegister<V> TILEHOST_LANES V operator~(const V& value) { return lanewise<Not, V>(0, value); }

}  // namespace tilehost::tpc
