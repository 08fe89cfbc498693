// The loops that turn an extreme into its index.
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/searches.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/reduce/kernels.hpp"
#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

// Calls `search(matches)` with the cheapest test for elements that equal their extreme.
template <typename Function>
HWY_INLINE void with_matcher(bool may_be_nan, const Function& search) {
  if (HWY_LIKELY(!may_be_nan)) return search([](auto v, auto extreme) HWY_ATTR { return v == extreme; });
  search([](auto v, auto extreme) HWY_ATTR { return hn::Or(v == extreme, hn::Not(v == v)); });  // NOLINT
}

template <typename V>
HWY_INLINE bool has_nan(V v) {
  if constexpr (kIsFloat<V>) return !hn::AllFalse(hn::DFromV<V>(), hn::IsNaN(v));
  return false;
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
    with_matcher(has_nan(extreme), [&](const auto& matches) HWY_ATTR {
      for (; found == 0 && first < whole; first += E::kLanes) {
        found = bits_of(d, matches(E::load(in + first * E::kSize), extreme));
      }
      for (; found == 0 && first < job.length; first += E::kLanes) {
        const std::uint64_t lanes = job.lanes_from(first);
        found = lanes & bits_of(d, matches(E::load(in + first * E::kSize, lanes), extreme));
      }
    });
    const auto index = static_cast<std::uint32_t>(found == 0 ? 0 : first - E::kLanes + std::countr_zero(found));
    std::memcpy(job.out + row * job.out_row_stride, &index, sizeof index);
  }
}

template <typename Element>
HWY_FLATTEN void column_search_kernel(const Rows& rows) {
  constexpr bool kNarrowInteger = sizeof(Element) < 4 && !kIsHalf<Element>;
  using E = std::conditional_t<kNarrowInteger, Elements<Element, std::uint32_t>, Elements<Element>>;
  using Indices = Elements<std::uint32_t>;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const Indices::D d;
  const Rows job = rows;
  for_each_strip<4>(job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    typename E::V extreme[kVectors];
    Indices::V index[kVectors];
    bool any_nan = false;
    unrolled<kVectors>([&](int k) HWY_ATTR {
      extreme[k] = E::load(job.in[1].base + first * E::kSize + k * kStep, lanes...);
      index[k] = hn::Zero(d);
      any_nan |= has_nan(extreme[k]);
    });
    with_matcher(any_nan, [&](const auto& matches) HWY_ATTR {
      for (std::int64_t row = job.rows - 1; row >= 0; --row) {
        const std::byte* in = job.in[0].base + row * job.in[0].row_stride + first * E::kSize;
        unrolled<kVectors>([&](int k) HWY_ATTR {
          const auto found = hn::RebindMask(d, matches(E::load(in + k * kStep, lanes...), extreme[k]));
          index[k] = hn::IfThenElse(found, hn::Set(d, row), index[k]);
        });
      }
    });
    unrolled<kVectors>([&](int k) HWY_ATTR {
      Indices::store(index[k], job.out + (first + k * E::kLanes) * Indices::kSize, lanes...);
    });
  });
}

struct Table {
  AxisKernels kernels[kTypeCount] = {};

  constexpr Table() {
    for_each_type<kFloats | kBits>([this](DType type, auto element) {
      using Element = decltype(element);
      if constexpr (sizeof element < 8)
        kernels[static_cast<int>(type)] = {&row_search_kernel<Element>, &column_search_kernel<Element>};
    });
  }
};
constexpr Table kTable;

}  // namespace

AxisKernels searches(DType type) { return kTable.kernels[static_cast<int>(type)]; }

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(searches);

AxisKernels find_searches(DType type) { return HWY_DYNAMIC_DISPATCH(searches)(type); }

}  // namespace tilehost::engine
#endif
