// The loops that sum columns pairwise.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/trees.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/reduce/half_sums-inl.hpp"
#include "tilehost/engine/reduce/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

// The steps of a tree, each rounded by converting.
template <typename Element>
struct PlainSteps {
  using E = Elements<Element>;
  using V = typename E::V;

  static HWY_INLINE V of_elements(V sum) { return E::rounded(sum); }
  static HWY_INLINE V of_sums(V a, V b) { return E::rounded(a + b); }
  static HWY_INLINE void watch(V /*a*/, V /*b*/) {}
  static HWY_INLINE V result(V sum, V /*any_term*/) { return with_one_nan(sum); }
  static bool sure() { return true; }
};

template <typename Sums>
struct HalfSteps : Sums {
  using V = typename Sums::V;

  HWY_INLINE HalfSteps() {}  // NOLINT(modernize-use-equals-default): an implicit one has no target attribute.

  static HWY_INLINE V of_elements(V sum) { return Sums::rounded_by_multipliers(sum); }
  static HWY_INLINE V of_sums(V a, V b) { return Sums::E::rounded_in_range(a + b); }
  HWY_INLINE V result(V sum, V any_term) {
    this->watch_result(sum, any_term);
    return sum * like(sum, Sums::kUnit);
  }
};

constexpr std::int64_t kChunkRows = 64;

// Leaves in `sums` the root of each column's tree over `rows` rows: a power of two, from kTreeRows to kChunkRows. Every
// pass joins four rows, and is free of long chains of steps that wait for each other.
template <int kVectors, typename Steps, typename... Lanes>
HWY_INLINE void sum_chunk(Steps& steps, typename Steps::V (&sums)[kVectors], const std::byte* in, std::int64_t stride,
                          std::int64_t rows, Lanes... lanes) {
  using E = typename Steps::E;
  using V = typename E::V;
  V quarters[kChunkRows / 4][kVectors];
  V upper[kVectors];
  V lower[kVectors];
  const auto add_elements = [&](int k) HWY_ATTR __attribute__((always_inline)) {
    const auto at = [&](int row) HWY_ATTR { return Adjacent<E, kVectors>::load(in + row * stride, k, lanes...); };
    upper[k] = at(0) + at(1);
    lower[k] = at(2) + at(3);
  };
  // Watched sums can double twice without overflow.
  const auto join = [&](V a, V b) HWY_ATTR {
    steps.watch(a, b);
    return steps.of_sums(a, b);
  };
  // The next rows are loaded meanwhile, since widening takes long.
  unrolled<kVectors>(add_elements);
  auto* out = quarters;
  for (; out != quarters + rows / 4 - 1; ++out) {
    in += 4 * stride;
    unrolled<kVectors>([&](int k) HWY_ATTR __attribute__((always_inline)) {
      const V a = steps.of_elements(upper[k]);
      const V b = steps.of_elements(lower[k]);
      add_elements(k);
      (*out)[k] = join(a, b);
    });
  }
  unrolled<kVectors>([&](int k)
                         HWY_ATTR { (*out)[k] = join(steps.of_elements(upper[k]), steps.of_elements(lower[k])); });
  for (rows /= 4; rows >= 4; rows /= 4) {
    for (std::int64_t row = 0; row < rows / 4; ++row) {
      const auto* four = quarters + 4 * row;
      unrolled<kVectors>([&](int k) HWY_ATTR {
        quarters[row][k] = join(steps.of_sums(four[0][k], four[1][k]), steps.of_sums(four[2][k], four[3][k]));
      });
    }
  }
  unrolled<kVectors>([&](int k)
                         HWY_ATTR { sums[k] = rows == 2 ? join(quarters[0][k], quarters[1][k]) : quarters[0][k]; });
}

// One strip of one row of results. False, with nothing stored, unless the steps are sure.
template <typename Steps, int kVectors, typename... Lanes>
HWY_INLINE bool sum_strip(std::byte* out, const std::byte* in, std::int64_t stride, std::int64_t rows, Lanes... lanes) {
  using E = typename Steps::E;
  using Strip = Adjacent<E, kVectors>;
  Steps steps;
  // Sums of ever fewer chunks, each waiting for another of as many.
  typename E::V waiting[32][kVectors];
  auto* top = waiting;
  typename E::V sums[kVectors];
  for (std::int64_t done = 0;; ++top) {
    sum_chunk(steps, sums, in + done * stride, stride, std::min(rows, kChunkRows), lanes...);
    for (std::int64_t carries = done / kChunkRows; carries % 2 != 0; carries /= 2) {
      --top;
      unrolled<kVectors>([&](int k) HWY_ATTR {
        steps.watch((*top)[k], sums[k]);
        sums[k] = steps.of_sums((*top)[k], sums[k]);
      });
    }
    if ((done += kChunkRows) >= rows) break;
    unrolled<kVectors>([&](int k) HWY_ATTR { (*top)[k] = sums[k]; });
  }
  unrolled<kVectors>([&](int k) HWY_ATTR { sums[k] = steps.result(sums[k], Strip::load(in, k, lanes...)); });
  if (!steps.sure()) return false;
  Strip::store([&](int k) HWY_ATTR { return sums[k]; }, out, lanes...);
  return true;
}

template <typename Element>
HWY_FLATTEN void sum_tree_kernel(const Rows& rows, std::int64_t span) {
  using E = Elements<Element>;
  const Rows job = rows;
  const std::int64_t stride = job.in[0].row_stride;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    for_each_strip<4>(job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
      constexpr int kVectors = decltype(vectors)::value;
      const std::byte* in = job.in[0].base + row * span * stride + first * E::kSize;
      std::byte* out = job.out + row * job.out_row_stride + first * E::kSize;
      if constexpr (kIsHalf<Element>) {
        if (sum_strip<HalfSteps<ShortSums<Element>>, kVectors>(out, in, stride, span, lanes...)) return;
      }
      sum_strip<PlainSteps<Element>, kVectors>(out, in, stride, span, lanes...);
    });
  }
}

}  // namespace

TreeKernel sum_tree(DType type) {
  if (type == DType::kF32) return sum_tree_kernel<float>;
  if (type == DType::kBF16) return sum_tree_kernel<hwy::bfloat16_t>;
  return type == DType::kF16 ? sum_tree_kernel<hwy::float16_t> : nullptr;
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(sum_tree);

TreeKernel find_sum_tree(DType type) { return HWY_DYNAMIC_DISPATCH(sum_tree)(type); }

}  // namespace tilehost::engine
#endif
