// Comparisons, and the selections that they drive.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"

namespace tilehost::tpc {

template <Comparison kComparison, typename V>
struct Compare {
  using T = ElementOf<V>;
  using R = std::conditional_t<Shape<V>::kParts == 0, bool, Mask>;

  TILEHOST_LANES static R apply(Usual<R> tail, const V& a, const V& b) {
    const auto lane = [switches = tail.switches](T x, T y) { return holds<kComparison>(switches, x, y) ? -1 : 0; };
    return R(each<Like<V, Signed<sizeof(T)>>>(lane, a, b));
  }
};

// A 64-bit number is a pair of words, the low one first.
template <Comparison kComparison, typename T>
struct ComparePairs {
  static bool apply(Usual<bool> /*tail*/, Pair<T> a, Pair<T> b) {
    return a.v2 != b.v2 ? holds<kComparison>(0, a.v2, b.v2) : holds<kComparison>(0, bits_of(a.v1), bits_of(b.v1));
  }
};

template <Comparison kComparison>
struct CompareCoordinates {
  // Holds if it does in every chosen dimension.
  static bool apply(NoSwitches /*tail*/, const Int5& a, const Int5& b, int dims) {
    bool all = true;
    for (int dim = 0; dim < kRank; ++dim) all &= (dims >> dim & 1) == 0 || holds<kComparison>(0, a[dim], b[dim]);
    return all;
  }
};

// c where the comparison of a and b holds, and d elsewhere.
template <Comparison kComparison, typename T, typename Key>
struct Select {
  static_assert(sizeof(T) == sizeof(Key), "a selection compares and selects elements of one size");
  using R = Vector<T>;

  TILEHOST_LANES static R apply(Usual<R> tail, const Vector<Key>& a, const Vector<Key>& b, const R& c, const R& d) {
    const auto lane = [switches = tail.switches](Key x, Key y, T first, T second) {
      const bool only_b_is_nan = (switches & SW_SUP_NAN) != 0 && is_nan(y) && !is_nan(x);
      return pick(holds<kComparison>(switches, x, y) || only_b_is_nan, first, second);
    };
    return each<R>(lane, a, b, c, d);
  }
};

// The same, and the key that won.
template <Comparison kComparison, typename T, typename Key>
struct SelectBoth {
  using Keys = Vector<Key>;
  using R = Pair<Vector<T>, Keys>;

  TILEHOST_LANES static R apply(Usual<R> tail, const Keys& a, const Keys& b, const Vector<T>& c, const Vector<T>& d) {
    return {Select<kComparison, T, Key>::apply({tail.switches, c}, a, b, c, d),
            Select<kComparison, Key, Key>::apply({tail.switches, a}, a, b, a, b)};
  }
};

namespace names {

#define TILEHOST_ORDERINGS(M, ...)            \
  M(less, Comparison::kLess, __VA_ARGS__)     \
  M(leq, Comparison::kLessEqual, __VA_ARGS__) \
  M(grt, Comparison::kGreater, __VA_ARGS__) M(geq, Comparison::kGreaterEqual, __VA_ARGS__)
#define TILEHOST_COMPARISONS(M, ...) \
  M(eq, Comparison::kEqual, __VA_ARGS__) M(neq, Comparison::kNotEqual, __VA_ARGS__) TILEHOST_ORDERINGS(M, __VA_ARGS__)

#define TILEHOST_COMPARE(name, kComparison, T) TILEHOST_SCALAR_AND_VECTOR(T, cmp_##name, Compare, kComparison)
#define TILEHOST_COMPARES(T) TILEHOST_COMPARISONS(TILEHOST_COMPARE, T)
TILEHOST_TYPES(TILEHOST_COMPARES)

#define TILEHOST_COMPARE_PAIRS(name, kComparison, T) \
  TILEHOST_NAME(s_##T##_x2_cmp_##name, ComparePairs<kComparison, element::T>)
TILEHOST_COMPARISONS(TILEHOST_COMPARE_PAIRS, i32)
TILEHOST_COMPARISONS(TILEHOST_COMPARE_PAIRS, u32)

#define TILEHOST_COMPARE_COORDINATES(name, kComparison, T) \
  TILEHOST_NAME(i_##T##_cmp_##name, CompareCoordinates<kComparison>)
TILEHOST_COMPARISONS(TILEHOST_COMPARE_COORDINATES, i32)

#define TILEHOST_SELECT(name, kComparison, op, Family, T, Key) \
  TILEHOST_VECTOR_NAMES(v_##T##_##op##_##name##_##Key, Family<kComparison, element::T, element::Key>)
#define TILEHOST_SELECTS(T, Key)                             \
  TILEHOST_COMPARISONS(TILEHOST_SELECT, sel, Select, T, Key) \
  TILEHOST_ORDERINGS(TILEHOST_SELECT, sel2, SelectBoth, T, Key)
TILEHOST_TYPE_PAIRS(TILEHOST_SELECTS)

}  // namespace names
}  // namespace tilehost::tpc
