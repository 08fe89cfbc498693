// Operators on vectors and views: plain lane loops that inline into the kernel and vectorize there.
#pragma once

#include "tilehost/dialects/xetla/core/vector.hpp"

namespace tilehost::xetla {

template <typename A, typename B>
concept LaneOperands = (HasLanes<A> && (HasLanes<B> || IsScalar<B>)) || (IsScalar<A> && HasLanes<B>);

// C++ would widen a 16-bit float to float; ESIMD keeps it beside its own type or an integer.
template <typename A, typename B, typename Natural>
using LaneResult =
    std::conditional_t<std::is_same_v<Natural, bool>, std::uint16_t,
                       std::conditional_t<std::is_class_v<A> && (std::is_same_v<A, B> || std::is_integral_v<B>), A,
                                          std::conditional_t<std::is_class_v<B> && std::is_integral_v<A>, B, Natural>>>;

// As many lanes as a register has floats, with f16 widened.
template <typename V>
[[gnu::always_inline]] inline auto register_at(const V& value, int first) {
  if constexpr (HasLanes<V>) {
    return widened(VectorView<const typename V::element_type, 1, 0, numeric::kHostFloats, 1>(value.data() + first));
  } else {
    return value;
  }
}

// The operation may be given f16 lanes as f32.
template <typename A, typename B, typename Operation>
[[gnu::always_inline]] inline auto combine_lanes(const A& a, const B& b, Operation operation) {
  constexpr int kLength = std::conditional_t<HasLanes<A>, A, B>::length;
  static_assert(fits_lanes<B, kLength>(), "the operands have different numbers of lanes");
  using X = decltype(lane_of(a, 0));
  using Y = decltype(lane_of(b, 0));
  using Result = LaneResult<X, Y, decltype(operation(X(), Y()))>;
  if constexpr (HasGaps<A>) {
    return combine_lanes(a.read(), b, operation);
  } else if constexpr (HasGaps<B>) {
    return combine_lanes(a, b.read(), operation);
  } else if constexpr (HasHostHalves<A> || HasHostHalves<B>) {
    Vector<Result, kLength> result;
#pragma GCC unroll 8
    for (int lane = 0; lane < kLength; lane += numeric::kHostFloats) {
      VectorView<Result, 1, 0, numeric::kHostFloats, 1>(result.data() + lane) =
          combine_lanes(register_at(a, lane), register_at(b, lane), operation);
    }
    return result;
  } else {
    Vector<Result, kLength> result;
    for (int lane = 0; lane < kLength; ++lane) {
      put(result[lane], static_cast<Result>(operation(lane_of(a, lane), lane_of(b, lane))));
    }
    return result;
  }
}

// `a = operation(a, b)`. The compiler would not drop the copy of a long result, so where no lane of `b` can be
// another of `a`, there is none.
template <typename A, typename B, typename Operation>
[[gnu::always_inline]] inline void update_lanes(A& a, const B& b, Operation operation) {
  using T = typename A::element_type;
  if constexpr (std::is_arithmetic_v<T> && A::kIsDense &&
                (std::is_arithmetic_v<B> || std::is_same_v<B, Vector<T, A::length>>)) {
    const std::conditional_t<IsScalar<B>, B, const B&> other = b;
    for (int lane = 0; lane < A::length; ++lane) a[lane] = static_cast<T>(operation(a[lane], lane_of(other, lane)));
  } else {
    a = combine_lanes(a, b, operation);
  }
}

// The compiler cannot see that a scalar is a literal, as in `offsets > 0`.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#define TILEHOST_XETLA_OPERATOR(op)                                        \
  template <typename A, typename B>                                        \
  requires LaneOperands<A, B>                                              \
  [[gnu::always_inline]] inline auto operator op(const A& a, const B& b) { \
    return combine_lanes(a, b, [](auto x, auto y) { return x op y; });     \
  }
#define TILEHOST_XETLA_ASSIGNING_OPERATOR(op)                           \
  TILEHOST_XETLA_OPERATOR(op)                                           \
  template <typename A, typename B>                                     \
  requires HasLanes<std::remove_reference_t<A>>                         \
  [[gnu::always_inline]] inline A&& operator op##=(A&& a, const B& b) { \
    update_lanes(a, b, [](auto x, auto y) { return x op y; });          \
    return static_cast<A&&>(a);                                         \
  }
TILEHOST_XETLA_ASSIGNING_OPERATOR(+)
TILEHOST_XETLA_ASSIGNING_OPERATOR(-)
TILEHOST_XETLA_ASSIGNING_OPERATOR(*)
TILEHOST_XETLA_ASSIGNING_OPERATOR(/)
TILEHOST_XETLA_ASSIGNING_OPERATOR(%)
TILEHOST_XETLA_ASSIGNING_OPERATOR(&)
TILEHOST_XETLA_ASSIGNING_OPERATOR(|)
TILEHOST_XETLA_ASSIGNING_OPERATOR(^)
TILEHOST_XETLA_ASSIGNING_OPERATOR(<<)
TILEHOST_XETLA_ASSIGNING_OPERATOR(>>)
TILEHOST_XETLA_OPERATOR(==)
TILEHOST_XETLA_OPERATOR(!=)
TILEHOST_XETLA_OPERATOR(<)
TILEHOST_XETLA_OPERATOR(<=)
TILEHOST_XETLA_OPERATOR(>)
TILEHOST_XETLA_OPERATOR(>=)
TILEHOST_XETLA_OPERATOR(&&)
TILEHOST_XETLA_OPERATOR(||)
#undef TILEHOST_XETLA_ASSIGNING_OPERATOR
#undef TILEHOST_XETLA_OPERATOR
#pragma GCC diagnostic pop

template <HasLanes A>
auto operator-(const A& a) {
  return combine_lanes(a, 0, [](auto x, int) { return -x; });
}
template <HasLanes A>
auto operator~(const A& a) {
  return combine_lanes(a, 0, [](auto x, int) { return ~x; });
}
template <HasLanes A>
auto operator!(const A& a) {
  return a == 0;
}

}  // namespace tilehost::xetla
