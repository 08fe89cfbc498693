// Folds the lanes of several vectors at once, so that they share each step.
#if defined(TILEHOST_ENGINE_REDUCE_ACROSS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_REDUCE_ACROSS_INL_HPP
#undef TILEHOST_ENGINE_REDUCE_ACROSS_INL_HPP
#else
#define TILEHOST_ENGINE_REDUCE_ACROSS_INL_HPP
#endif

#include <hwy/highway.h>

#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Joins each piece of kBytes with the next. The results of `a` come first, and then those of `b`.
template <std::size_t kBytes, typename V, typename Join>
HWY_INLINE V join_pieces(V a, V b, const Join& join) {
  const hn::DFromV<V> d;
  if constexpr (2 * kBytes == sizeof(V)) {
    return join(hn::ConcatLowerLower(d, b, a), hn::ConcatUpperUpper(d, b, a));
  } else {
    const hn::Repartition<hwy::UnsignedFromSize<HWY_MIN(kBytes, 8)>, decltype(d)> pieces;
    const auto first = hn::BitCast(pieces, a);
    const auto second = hn::BitCast(pieces, b);
#if TILEHOST_AVX512
    if constexpr (kBytes == 16) {
      return join(hn::BitCast(d, decltype(first){_mm512_maskz_shuffle_i64x2(0xff, first.raw, second.raw, 0x88)}),
                  hn::BitCast(d, decltype(first){_mm512_maskz_shuffle_i64x2(0xff, first.raw, second.raw, 0xdd)}));
    }
#endif
    return join(hn::BitCast(d, hn::ConcatEven(pieces, second, first)),
                hn::BitCast(d, hn::ConcatOdd(pieces, second, first)));
  }
}

// Leaves each of kShares vectors an equal share of one. Only the first `count`, at most kMost, are read.
template <int kShares, int kMost, typename V, typename Join>
HWY_INLINE V fold_into_shares(const V* vectors, int count, const Join& join) {
  if constexpr (kShares == 1) {
    return vectors[0];
  } else {
    constexpr int kHalf = kShares / 2;
    const V first = fold_into_shares<kHalf, kMost>(vectors, count, join);
    V second = first;
    if constexpr (kHalf < kMost) {
      if (count > kHalf) second = fold_into_shares<kHalf, kMost>(vectors + kHalf, count - kHalf, join);
    }
    return join_pieces<sizeof(V) / kShares>(first, second, join);
  }
}

// Lane i of the result, below `count`, is the fold of vector i: its upper half joins the lower until one lane is left.
// The other lanes repeat some of those.
template <typename V, int kMost, typename Join>
HWY_INLINE V fold_across(const V (&vectors)[kMost], int count, const Join& join) {
  return fold_into_shares<hn::MaxLanes(hn::DFromV<V>()), kMost>(vectors, count, join);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
