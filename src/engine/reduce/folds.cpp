// The loops that reduce rows and columns.
#include <algorithm>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/folds.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/reduce/kernels.hpp"
#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kPartialResults = 64;
constexpr std::int64_t kMaskLanes = 128;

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
  static constexpr Key kFraction = sizeof(Key) == 4 ? 0x7fffff : std::is_same_v<Element, hwy::float16_t> ? 0x3ff : 0x7f;
  static constexpr Key kInfinity = kMagnitude - kFraction;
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

template <typename Op, typename Lane>
constexpr Lane identity() {
  if (std::is_same_v<Op, Add>) return -Lane{0};
  if (std::is_same_v<Op, Multiply>) return 1;
  return std::is_same_v<Op, Min> ? std::numeric_limits<Lane>::max() : std::numeric_limits<Lane>::lowest();
}

// Joins the upper half of the first `kBytes` to the lower, and so on; the first lane holds the result.
template <typename Op, typename E, int kBytes = sizeof(typename E::V)>
HWY_INLINE typename E::V fold_lanes(typename E::V v) {
  const typename E::D d;
  if constexpr (kBytes == sizeof(hn::TFromD<typename E::D>)) {
    return v;
  } else if constexpr (kBytes == 64) {
    return fold_lanes<Op, E, 32>(Op::template apply<E>(v, hn::ConcatUpperUpper(d, v, v)));
  } else if constexpr (kBytes == 32) {
    return fold_lanes<Op, E, 16>(Op::template apply<E>(v, hn::SwapAdjacentBlocks(v)));
  } else {
    const hn::RebindToUnsigned<typename E::D> bits;
    const auto upper = hn::BitCast(d, hn::ShiftRightBytes<kBytes / 2>(bits, hn::BitCast(bits, v)));
    return fold_lanes<Op, E, kBytes / 2>(Op::template apply<E>(v, upper));
  }
}

template <typename Op, typename E, int kCount>
HWY_INLINE typename E::V fold_vectors(typename E::V* partial) {
  if constexpr (kCount == 1) {
    return fold_lanes<Op, E>(partial[0]);
  } else {
    unrolled<kCount / 2>([&](int k)
                             HWY_ATTR { partial[k] = Op::template apply<E>(partial[k], partial[k + kCount / 2]); });
    return fold_vectors<Op, E, kCount / 2>(partial);
  }
}

template <typename Op, typename Element>
HWY_FLATTEN void row_kernel(const Rows& rows) {
  using F = Folding<Op, Element>;
  using E = typename F::E;
  using V = typename E::V;
  // Integers give the same result in any order.
  constexpr int kVectors = kIsFloat<V> ? kPartialResults / E::kLanes : 2;
  constexpr std::int64_t kGroup = kVectors * E::kLanes;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const typename E::D d;
  const V neutral = hn::Set(d, identity<Op, hn::TFromV<V>>());
  const Rows job = rows;
  const std::int64_t whole = job.whole_vectors(kGroup) * kGroup;
  // What is left of a row is one group, or two under a mask, and its lanes are the same in every row.
  const auto rest = static_cast<int>((job.length - whole + E::kLanes - 1) / E::kLanes);
  std::uint64_t rest_lanes[std::max<std::int64_t>(kMaskLanes / E::kLanes, kVectors)];
  for (int k = 0; k < rest; ++k) rest_lanes[k] = job.lanes_from(whole + k * E::kLanes);

  const std::byte* row = job.in[0].base;
  std::byte* out = job.out;
  for (std::int64_t left = job.rows; left > 0; --left, row += job.in[0].row_stride, out += job.out_row_stride) {
    const std::byte* in = row;
    V partial[kVectors];
    if (whole == 0) {
      unrolled<kVectors>([&](int k) HWY_ATTR { partial[k] = neutral; });
    } else {
      unrolled<kVectors>([&](int k) HWY_ATTR { partial[k] = F::enter(E::load(in + k * kStep)); });
      for (in += kVectors * kStep; in < row + whole * E::kSize; in += kVectors * kStep) {
        unrolled<kVectors>(
            [&](int k) HWY_ATTR { partial[k] = Op::template apply<E>(partial[k], F::enter(E::load(in + k * kStep))); });
      }
    }
    for (int first = 0; first < rest; first += kVectors) {
      unrolled<kVectors>([&](int k) HWY_ATTR {
        if (first + k >= rest) return;
        const std::uint64_t lanes = rest_lanes[first + k];
        const V next = Op::template apply<E>(partial[k], F::enter(E::load(in + (first + k) * kStep, lanes)));
        partial[k] = hn::IfThenElse(mask_of(d, lanes), next, partial[k]);
      });
    }
    const typename E::Stored result = hn::GetLane(E::narrow(F::leave(fold_vectors<Op, E, kVectors>(partial))));
    std::memcpy(out, &result, sizeof result);
  }
}

template <typename Op, typename Element>
HWY_FLATTEN void column_kernel(const Rows& rows) {
  using F = Folding<Op, Element>;
  using E = typename F::E;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr int kWidest = kIsFloat<typename E::V> && TILEHOST_AVX2 ? 8 : 4;
  const Rows job = rows;
  for_each_strip<kWidest>(job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    const std::byte* in = job.in[0].base + first * E::kSize;
    typename E::V running[kVectors];
    unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = F::enter(E::load(in + k * kStep, lanes...)); });
    for (std::int64_t left = job.rows - 1; left > 0; --left) {
      in += job.in[0].row_stride;
      unrolled<kVectors>([&](int k) HWY_ATTR {
        running[k] = E::rounded(Op::template apply<E>(running[k], F::enter(E::load(in + k * kStep, lanes...))));
      });
    }
    std::byte* out = job.out + first * E::kSize;
    unrolled<kVectors>([&](int k) HWY_ATTR { E::store(F::leave(running[k]), out + k * kStep, lanes...); });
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
