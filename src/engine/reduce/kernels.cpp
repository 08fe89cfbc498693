// Row reductions, and the searches that turn an extreme into its index.
#include "tilehost/engine/reduce/kernels.hpp"

#include <bit>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/kernels.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kPartialResults = 64;

template <typename Op, typename Lane>
constexpr Lane identity() {
  using Limits = std::numeric_limits<Lane>;
  if (std::is_same_v<Op, Add>) return -Lane{0};
  if (std::is_same_v<Op, Multiply>) return 1;
  if (std::is_same_v<Op, Min>) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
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

template <typename Op, typename Element>
HWY_FLATTEN void reduce_kernel(const Rows& rows) {
  using E = Elements<Element>;
  using V = typename E::V;
  // Integers give the same result in any order.
  constexpr int kVectors = kIsFloat<V> ? kPartialResults / E::kLanes : 2;
  constexpr std::int64_t kGroup = kVectors * E::kLanes;
  const typename E::D d;
  const V neutral = hn::Set(d, identity<Op, hn::TFromV<V>>());
  const Rows job = rows;
  const std::int64_t whole = job.whole_vectors(kGroup) * kGroup;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* in = job.in[0].base + row * job.in[0].row_stride;
    V partial[kVectors];
#pragma GCC unroll 4
    for (int k = 0; k < kVectors; ++k) partial[k] = whole == 0 ? neutral : E::load(in + k * E::kLanes * E::kSize);
    for (std::int64_t first = kGroup; first < whole; first += kGroup) {
#pragma GCC unroll 4
      for (int k = 0; k < kVectors; ++k) {
        partial[k] = Op::template apply<E>(partial[k], E::load(in + (first + k * E::kLanes) * E::kSize));
      }
    }
    for (std::int64_t first = whole; first < job.length;) {
#pragma GCC unroll 4
      for (int k = 0; k < kVectors; ++k, first += E::kLanes) {
        if (first >= job.length) continue;
        const std::uint64_t lanes = job.lanes_from(first);
        const V next = hn::IfThenElse(mask_of(d, lanes), E::load(in + first * E::kSize, lanes), neutral);
        partial[k] = Op::template apply<E>(partial[k], next);
      }
    }
#pragma GCC unroll 4
    for (int half = kVectors / 2; half > 0; half /= 2) {
#pragma GCC unroll 4
      for (int k = 0; k < half; ++k) partial[k] = Op::template apply<E>(partial[k], partial[k + half]);
    }
    const typename E::Stored result = hn::GetLane(E::narrow(with_one_nan(fold_lanes<Op, E>(partial[0]))));
    std::memcpy(job.out + row * job.out_row_stride, &result, sizeof result);
  }
}

template <typename V>
HWY_INLINE auto is_extreme(V v, V extreme) {
  if constexpr (kIsFloat<V>) {
    return hn::Or(v == extreme, hn::IsNaN(v));
  } else {
    return v == extreme;
  }
}

template <typename Element>
HWY_FLATTEN void row_search_kernel(const Rows& rows) {
  using E = Elements<Element>;
  const typename E::D d;
  const Rows job = rows;
  const std::int64_t whole = job.whole_vectors(E::kLanes) * E::kLanes;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* in = job.in[0].base + row * job.in[0].row_stride;
    typename E::Stored stored;
    std::memcpy(&stored, job.in[1].base + row * job.in[1].row_stride, sizeof stored);
    const auto extreme = E::widen(hn::Set(typename E::StoredD(), stored));
    std::int64_t first = 0;
    std::uint64_t found = 0;
    for (; found == 0 && first < whole; first += E::kLanes) {
      found = bits_of(d, is_extreme(E::load(in + first * E::kSize), extreme));
    }
    for (; found == 0 && first < job.length; first += E::kLanes) {
      const std::uint64_t lanes = job.lanes_from(first);
      found = lanes & bits_of(d, is_extreme(E::load(in + first * E::kSize, lanes), extreme));
    }
    const auto index = static_cast<std::uint32_t>(found == 0 ? 0 : first - E::kLanes + std::countr_zero(found));
    std::memcpy(job.out + row * job.out_row_stride, &index, sizeof index);
  }
}

template <typename Element>
HWY_FLATTEN void column_search_kernel(const Rows& rows) {
  constexpr bool kNarrowInteger = sizeof(Element) < 4 && !kIsHalf<Element>;
  using E = std::conditional_t<kNarrowInteger, Elements<Element, std::uint32_t>, Elements<Element>>;
  using Indices = Elements<std::uint32_t>;
  const Indices::D d;
  const Rows job = rows;
  const auto search = [&](std::int64_t first, auto... lanes) HWY_ATTR {
    const auto extreme = E::load(job.in[1].base + first * E::kSize, lanes...);
    const std::byte* in = job.in[0].base + first * E::kSize;
    auto index = hn::Zero(d);
    auto here = hn::Set(d, job.rows);
    for (std::int64_t row = job.rows - 1; row >= 0; --row) {
      here -= hn::Set(d, 1);
      const auto found = is_extreme(E::load(in + row * job.in[0].row_stride, lanes...), extreme);
      index = hn::IfThenElse(hn::RebindMask(d, found), here, index);
    }
    Indices::store(index, job.out + first * Indices::kSize, lanes...);
  };
  std::int64_t first = 0;
  for (; first + E::kLanes <= job.length; first += E::kLanes) search(first);
  if (first < job.length) search(first, low_bits(job.length - first));
}

struct TypeKernels {
  RowKernel reductions[4];
  RowKernel row_search;
  RowKernel column_search;
};

struct Table {
  TypeKernels types[kTypeCount] = {};

  constexpr Table() {
    for_each_type<kFloats | kBits>([this](DType type, auto element) {
      using Element = decltype(element);
      add<Add, Element>(Reduction::kSum, type);
      add<Multiply, Element>(Reduction::kProduct, type);
      if constexpr (sizeof element < 8) {
        types[static_cast<int>(type)].row_search = &row_search_kernel<Element>;
        types[static_cast<int>(type)].column_search = &column_search_kernel<Element>;
      }
    });
    for_each_type<kFloats | kIntegers>([this](DType type, auto element) {
      add<Min, decltype(element)>(Reduction::kMin, type);
      add<Max, decltype(element)>(Reduction::kMax, type);
    });
  }

  template <typename Op, typename Element>
  constexpr void add(Reduction reduction, DType type) {
    types[static_cast<int>(type)].reductions[static_cast<int>(reduction)] = &reduce_kernel<Op, Element>;
  }
};
constexpr Table kTable;

}  // namespace

RowKernel row_reduction(Reduction reduction, DType type) {
  return kTable.types[static_cast<int>(type)].reductions[static_cast<int>(reduction)];
}

RowKernel row_search(DType type) { return kTable.types[static_cast<int>(type)].row_search; }

RowKernel column_search(DType type) { return kTable.types[static_cast<int>(type)].column_search; }

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(row_reduction);
HWY_EXPORT(row_search);
HWY_EXPORT(column_search);

RowKernel find_row_reduction(Reduction reduction, DType type) {
  return HWY_DYNAMIC_DISPATCH(row_reduction)(reduction, type);
}

RowKernel find_row_search(DType type) { return HWY_DYNAMIC_DISPATCH(row_search)(type); }

RowKernel find_column_search(DType type) { return HWY_DYNAMIC_DISPATCH(column_search)(type); }

}  // namespace tilehost::engine
#endif
