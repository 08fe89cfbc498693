// The loops that reduce rows and columns.
#include <algorithm>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/folds.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/reduce/across-inl.hpp"
#include "tilehost/engine/reduce/half_products-inl.hpp"
#include "tilehost/engine/reduce/half_sums-inl.hpp"
#include "tilehost/engine/reduce/kernels.hpp"
#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kPartialResults = 64;
constexpr std::int64_t kMaskLanes = 128;
constexpr std::int64_t kBatchRows = 16;

// How elements enter a reduction, and how its result leaves.
template <typename Op, typename Element>
struct Folding {
  using E = Elements<Element>;
  using V = typename E::V;

  static HWY_INLINE V enter(V v) { return v; }
  static HWY_INLINE V leave(V v) { return with_one_nan(v); }
};

// Extremes of floats are found among integers in the same order, which need no widening and one quick step each.
template <typename Op, typename Element>
requires(!std::is_integral_v<Element> &&
         (std::is_same_v<Op, Min> || std::is_same_v<Op, Max>)) struct Folding<Op, Element> {
  using Key = hwy::SignedFromSize<sizeof(Element)>;
  using E = Elements<Key>;
  using V = typename E::V;

  static constexpr Key kMagnitude = hwy::LimitsMax<Key>();
  static constexpr Key kInfinity = kInfinityOf<Element>;
  static constexpr Key kFraction = kMagnitude - kInfinity;
  // Wraps the NaNs at the losing end of the order around to the winning end.
  static constexpr Key kTurn = std::is_same_v<Op, Min> ? kFraction : -kFraction;

  static HWY_INLINE V flip_negatives(V v) { return hn::Xor(v, hn::And(hn::BroadcastSignBit(v), like(v, kMagnitude))); }
  static HWY_INLINE V enter(V v) { return flip_negatives(v) + like(v, kTurn); }
  static HWY_INLINE V leave(V v) {
    const V bits = flip_negatives(v - like(v, kTurn));
    const auto is_nan = hn::And(bits, like(v, kMagnitude)) > like(v, kInfinity);
    return hn::IfThenElse(is_nan, like(v, kInfinity + (kFraction + 1) / 2), bits);
  }
};

// Neighbouring vectors that enter as one. AVX-512 finds an extreme of f32 in fewer steps than making its key takes.
template <typename Op, typename Element>
struct Span {
  using F = Folding<Op, Element>;
  static constexpr int kVectors = TILEHOST_AVX512 && std::is_same_v<Element, float> && !kIsFloat<typename F::V> ? 4 : 1;

  static HWY_INLINE typename F::V enter(const std::byte* in) {
#if TILEHOST_AVX512
    if constexpr (kVectors == 4) {
      constexpr int kWhich = std::is_same_v<Op, Max> ? 5 : 4;
      const auto at = [in](int k) HWY_ATTR { return _mm512_loadu_ps(in + 64 * k); };
      using Floats = Elements<float>::V;
      const __mmask16 ordered = all_numbers(Floats{at(0)}, Floats{at(1)}, Floats{at(2)}, Floats{at(3)}).raw;
      const Floats best = {_mm512_mask_range_ps(quiet_nan<Floats>().raw, ordered, _mm512_range_ps(at(0), at(1), kWhich),
                                                _mm512_range_ps(at(2), at(3), kWhich), kWhich)};
      return F::enter(hn::BitCast(typename F::E::D(), best));
    }
#endif
    return F::enter(F::E::load(in));
  }
};

template <typename Op, typename Lane>
constexpr Lane identity() {
  if (std::is_same_v<Op, Add>) return -Lane{0};
  if (std::is_same_v<Op, Multiply>) return 1;
  return std::is_same_v<Op, Min> ? std::numeric_limits<Lane>::max() : std::numeric_limits<Lane>::lowest();
}

template <typename Op, typename E, int kCount>
HWY_INLINE typename E::V fold_vectors(typename E::V* partial) {
  if constexpr (kCount == 1) {
    return partial[0];
  } else {
    unrolled<kCount / 2>([&](int k)
                             HWY_ATTR { partial[k] = Op::template apply<E>(partial[k], partial[k + kCount / 2]); });
    return fold_vectors<Op, E, kCount / 2>(partial);
  }
}

// Comparing the bits of floats saves making keys, given the sign of the extreme. A positive maximum or a negative
// minimum is the largest, as a signed or an unsigned integer. With `kOneSign` every element has the other sign, and the
// extreme is the least. False if that guess was wrong, or there is a NaN. Rows are pairs of whole vectors.
template <typename Op, typename F, int kBatch, bool kOneSign>
HWY_INLINE bool extremes_by_bits(std::byte* results, const std::byte* in, std::int64_t stride, int count,
                                 std::int64_t length) {
  constexpr bool kLargest = std::is_same_v<Op, Max>;
  using Signed = Elements<typename F::Key>;
  using Unsigned = Elements<hwy::MakeUnsigned<typename F::Key>>;
  using E = std::conditional_t<kLargest && !kOneSign, Signed, Unsigned>;
  // In this order, a NaN that the search would miss is the largest.
  using Other = std::conditional_t<kLargest || kOneSign, Unsigned, Signed>;
  using V = typename E::V;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const auto better = [](V a, V b) HWY_ATTR { return kOneSign ? hn::Min(a, b) : hn::Max(a, b); };
  const auto best_at = [&](const std::byte* from) HWY_ATTR { return better(E::load(from), E::load(from + kStep)); };
  const auto other_at = [](const std::byte* from)
                            HWY_ATTR { return hn::Max(Other::load(from), Other::load(from + kStep)); };
  auto furthest = hn::Zero(typename Other::D());
  const auto fold_rows = [&](int rows, std::int64_t bytes) HWY_ATTR __attribute__((always_inline)) {
    V folded[kBatch];
    int row = 0;
    do {
      V best = best_at(in);
      auto other = other_at(in);
      for (std::int64_t at = 2 * kStep; at < bytes; at += 2 * kStep) {
        best = better(best, best_at(in + at));
        other = hn::Max(other, other_at(in + at));
      }
      folded[row] = best;
      furthest = hn::Max(furthest, other);
      in += stride;
    } while (++row < rows);
    return fold_across(folded, rows, better);
  };
  const std::int64_t bytes = length * E::kSize;
  const V found = count == kBatch && bytes == 4 * kStep ? fold_rows(kBatch, 4 * kStep) : fold_rows(count, bytes);
  E::store(found, results);
  const auto beyond = [](auto bits, int sign) HWY_ATTR { return bits > like(bits, sign + F::kInfinity); };
  constexpr int kSign = kLargest == kOneSign ? 0x8000 : 0;
  return hn::AllFalse(typename E::D(), hn::Or(beyond(found, kSign), found < like(found, kSign))) &&
         hn::AllFalse(typename Other::D(), beyond(furthest, kLargest ? 0x8000 : 0));
}

template <typename Op, typename Element>
HWY_FLATTEN void row_kernel(const Rows& rows) {
  using F = Folding<Op, Element>;
  using E = typename F::E;
  using V = typename E::V;
  using S = Span<Op, Element>;
  // Integers give the same result in any order.
  constexpr int kVectors = kIsFloat<V> ? kPartialResults / E::kLanes : S::kVectors > 1 ? 1 : 2;
  constexpr std::int64_t kGroup = kVectors * S::kVectors * E::kLanes;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const typename E::D d;
  const V neutral = hn::Set(d, identity<Op, hn::TFromV<V>>());
  const Rows job = rows;
  const std::int64_t whole = job.whole_vectors(kGroup) * kGroup;
  // What is left of a row is one group, or two under a mask, and its lanes are the same in every row.
  const auto rest = static_cast<int>((job.length - whole + E::kLanes - 1) / E::kLanes);
  std::uint64_t rest_lanes[std::max<std::int64_t>(kMaskLanes / E::kLanes, kVectors)];
  for (int k = 0; k < rest; ++k) rest_lanes[k] = job.lanes_from(whole + k * E::kLanes);

  const auto fold_row = [&](const std::byte* row, std::int64_t whole, int rest) HWY_ATTR {
    const std::byte* in = row;
    V partial[kVectors];
    if (whole == 0) {
      unrolled<kVectors>([&](int k) HWY_ATTR { partial[k] = neutral; });
    } else {
      unrolled<kVectors>([&](int k) HWY_ATTR { partial[k] = S::enter(in + k * kStep); });
      for (in += kGroup * E::kSize; in < row + whole * E::kSize; in += kGroup * E::kSize) {
        unrolled<kVectors>([&](int k)
                               HWY_ATTR { partial[k] = Op::template apply<E>(partial[k], S::enter(in + k * kStep)); });
      }
    }
    for (int first = 0; first < rest; first += kVectors) {
      unrolled<kVectors>([&](int k) HWY_ATTR {
        if (first + k >= rest) return;
        const std::uint64_t lanes = rest_lanes[first + k];
        const std::byte* const from = in + (first + k) * kStep;
        // Where a masked load is slow, and all the lanes are the view's, a whole one stands in.
        const bool is_whole = !E::kHasMaskedMoves && lanes != 0 && whole + (first + k + 1) * E::kLanes <= job.length;
        const V next = Op::template apply<E>(partial[k], F::enter(is_whole ? E::load(from) : E::load(from, lanes)));
        partial[k] = hn::IfThenElse(mask_of(d, lanes), next, partial[k]);
      });
    }
    return fold_vectors<Op, E, kVectors>(partial);
  };

  constexpr std::int64_t kBatch = std::min(kBatchRows, E::kLanes);
  bool by_bits = kIsHalf<Element> && !kIsFloat<V> && rest == 0;
  const auto join = [](V a, V b) HWY_ATTR { return Op::template apply<E>(a, b); };
  const std::int64_t stride = job.in[0].row_stride;
  for (std::int64_t first = 0; first < job.rows; first += kBatch) {
    const auto count = static_cast<int>(std::min(kBatch, job.rows - first));
    const std::byte* in = job.in[0].base + first * stride;
    HWY_ALIGN std::byte results[kStep];
    if constexpr (kIsHalf<Element> && !kIsFloat<V>) {
      const auto has_one_sign = [&]() HWY_ATTR {
        const auto negative = E::load(in) < hn::Zero(d);
        return std::is_same_v<Op, Max> ? hn::AllTrue(d, negative) : hn::AllFalse(d, negative);
      };
      by_bits = by_bits && whole > 0 &&
                ((has_one_sign() && extremes_by_bits<Op, F, kBatch, true>(results, in, stride, count, whole)) ||
                 extremes_by_bits<Op, F, kBatch, false>(results, in, stride, count, whole));
    }
    if (!by_bits) {
      V folded[kBatch];
      const auto fold_rows = [&](std::int64_t whole, int rest) HWY_ATTR {
        V* to = folded;
        do {
          *to = fold_row(in, whole, rest);
          in += stride;
        } while (++to != folded + count);
      };
      // Short rows are common, and would spend longer on their loops than on their elements.
      if (rest == 0 && whole == 2 * kGroup) {
        fold_rows(2 * kGroup, 0);
      } else {
        fold_rows(whole, rest);
      }
      E::store(F::leave(fold_across(folded, count, join)), results);
    }
    std::byte* out = job.out + first * job.out_row_stride;
    if (count == kBatch && job.out_row_stride == E::kSize) {
      std::memcpy(out, results, kBatch * E::kSize);
      continue;
    }
#pragma GCC unroll 4
    for (int row = 0; row < count; ++row, out += job.out_row_stride) {
      std::memcpy(out, results + row * E::kSize, E::kSize);
    }
  }
}

// Sums a strip of 16-bit floats in order. False, with nothing stored, if Sums is not sure of a result.
template <typename Sums, int kVectors, typename... Lanes>
HWY_NOINLINE HWY_FLATTEN bool sum_halves(const Rows& job, std::int64_t first, Lanes... lanes) {
  using E = typename Sums::E;
  using Strip = Adjacent<E, kVectors>;
  const std::byte* top = job.in[0].base + first * E::kSize;
  const std::byte* in = top;
  Sums halves;
  typename E::V sums[kVectors];
  unrolled<kVectors>([&](int k) HWY_ATTR { sums[k] = Strip::load(in, k, lanes...); });
  for (std::int64_t left = job.rows - 1; left > 0; --left) {
    in += job.in[0].row_stride;
    unrolled<kVectors>([&](int k) HWY_ATTR { sums[k] = Sums::rounded(sums[k]); });
    auto others = sums[kVectors - 1];
    unrolled<kVectors - 2>([&](int k) HWY_ATTR { others = hn::Or(others, sums[k + 1]); });
#if TILEHOST_AVX2
    asm("" : "+v"(others.raw));  // Or each would wait for the last row's, through memory.
#endif
    halves.watch(sums[0], others);
    unrolled<kVectors>([&](int k) HWY_ATTR { sums[k] = Sums::add(sums[k], Strip::load(in, k, lanes...)); });
  }
  // The first row is loaded again: to keep it, GCC would spill the sums.
  asm("" : "+r"(top));
  unrolled<kVectors>([&](int k) HWY_ATTR { halves.watch_result(sums[k], Strip::load(top, k, lanes...)); });
  if (!halves.sure()) return false;
  Strip::store([&](int k) HWY_ATTR { return with_one_nan(sums[k]); }, job.out + first * E::kSize, lanes...);
  return true;
}

template <typename Op, typename Element>
HWY_FLATTEN void column_kernel(const Rows& job) {
  using F = Folding<Op, Element>;
  using E = typename F::E;
  constexpr int kWidest = kIsFloat<typename E::V> && TILEHOST_AVX2 ? 8 : 4;
  for_each_strip<kWidest>(job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    using Strip = Adjacent<E, kVectors>;
    if constexpr (std::is_same_v<Op, Add> && kIsHalf<Element>) {
      if (sum_halves<ShortSums<Element>, kVectors>(job, first, lanes...)) return;
    }
    const std::byte* in = job.in[0].base + first * E::kSize;
    typename E::V running[kVectors];
    unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = F::enter(Strip::load(in, k, lanes...)); });
    std::int64_t left = job.rows - 1;
    if constexpr (std::is_same_v<Op, Multiply> && kIsHalf<Element> && sizeof...(lanes) == 0) {
      const std::int64_t done =
          multiply_halves<Element>(running, in + job.in[0].row_stride, job.in[0].row_stride, left);
      in += done * job.in[0].row_stride;
      left -= done;
    }
    const auto take_row = [&]() HWY_ATTR __attribute__((always_inline)) {
      in += job.in[0].row_stride;
      unrolled<kVectors>([&](int k) HWY_ATTR {
        running[k] = Op::template apply<E>(running[k], F::enter(Strip::load(in, k, lanes...)));
      });
    };
    // The store rounds the last row. Products that have sunk to 0 need no more rounding.
    for (; left > 1; --left) {
      if constexpr (std::is_same_v<Op, Multiply> && kIsHalf<Element>) {
        if (left % 8 == 0 && are_all_zero(running)) break;
      }
      take_row();
      unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = E::rounded(running[k]); });
    }
    for (; left > 0; --left) take_row();
    Strip::store([&](int k) HWY_ATTR { return F::leave(running[k]); }, job.out + first * E::kSize, lanes...);
  });
}

struct Table {
  AxisKernels kernels[kTypeCount][4] = {};

  template <typename Op, typename Element>
  constexpr void add(Reduction reduction, DType type) {
    kernels[static_cast<int>(type)][static_cast<int>(reduction)] = {&row_kernel<Op, Element>,
                                                                    &column_kernel<Op, Element>};
  }
};

constexpr Table make_table() {
  Table table;
  for_each_type<kFloats | kBits>([&](DType type, auto element) {
    table.add<Add, decltype(element)>(Reduction::kSum, type);
    table.add<Multiply, decltype(element)>(Reduction::kProduct, type);
  });
  for_each_type<kFloats | kIntegers>([&](DType type, auto element) {
    table.add<Min, decltype(element)>(Reduction::kMin, type);
    table.add<Max, decltype(element)>(Reduction::kMax, type);
  });
  return table;
}
constexpr Table kTable = make_table();

}  // namespace

AxisKernels folds(Reduction reduction, DType type) {
  return kTable.kernels[static_cast<int>(type)][static_cast<int>(reduction)];
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(folds);

AxisKernels find_folds(Reduction reduction, DType type) { return HWY_DYNAMIC_DISPATCH(folds)(reduction, type); }

}  // namespace tilehost::engine
#endif
