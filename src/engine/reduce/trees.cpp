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

  static HWY_INLINE V of_elements(V a, V b) { return E::rounded(a + b); }
  static HWY_INLINE V of_sums(V a, V b) { return E::rounded(a + b); }
  static HWY_INLINE void watch(V /*a*/, V /*b*/) {}
  static HWY_INLINE V result(V sum, V /*any_term*/) { return with_one_nan(sum); }
  static bool sure() { return true; }
};

struct HalfSteps : HalfSums {
  HWY_INLINE HalfSteps() {}  // NOLINT(modernize-use-equals-default): an implicit one has no target attribute.

  static HWY_INLINE V of_elements(V a, V b) { return rounded_by_multipliers(a + b); }
  static HWY_INLINE V of_sums(V a, V b) { return rounded_in_place(a + b); }
  HWY_INLINE void watch(V a, V b) { HalfSums::watch({a, b}); }
  HWY_INLINE V result(V sum, V any_term) {
    watch_zero(sum, any_term);
    return sum * like(sum, kUnit);
  }
};

// One strip of one row of results. False, with nothing stored, unless the steps are sure.
template <typename Steps, int kVectors, typename... Lanes>
HWY_INLINE bool sum_strip(std::byte* out, const std::byte* in, std::int64_t stride, std::int64_t rows, Lanes... lanes) {
  using E = typename Steps::E;
  using V = typename E::V;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  Steps steps;
  const auto join = [&](V a, V b) HWY_ATTR {
    steps.watch(a, b);
    return steps.of_sums(a, b);
  };
  V partial[kMostTreeRows / kTreeRows][kVectors];
  std::int64_t count = 0;
  do {
    const std::byte* const first = in + count * kTreeRows * stride;
    unrolled<kVectors>([&](int k) HWY_ATTR __attribute__((always_inline)) {
      const auto at = [&](int row) HWY_ATTR { return E::load(first + row * stride + k * kStep, lanes...); };
      partial[count][k] = join(steps.of_elements(at(0), at(1)), steps.of_elements(at(2), at(3)));
    });
  } while (++count < rows / kTreeRows);
  while ((count /= 2) > 0) {
    for (std::int64_t row = 0; row < count; ++row) {
      unrolled<kVectors>([&](int k) HWY_ATTR { partial[row][k] = join(partial[2 * row][k], partial[2 * row + 1][k]); });
    }
  }
  V(&sums)[kVectors] = partial[0];
  unrolled<kVectors>([&](int k) HWY_ATTR { sums[k] = steps.result(sums[k], E::load(in + k * kStep, lanes...)); });
  if (!steps.sure()) return false;
  unrolled<kVectors>([&](int k) HWY_ATTR { E::store(sums[k], out + k * kStep, lanes...); });
  return true;
}

template <typename Element>
HWY_FLATTEN void sum_tree_kernel(const Rows& rows, std::int64_t span) {
  using E = Elements<Element>;
  const Rows job = rows;
  const std::int64_t stride = job.in[0].row_stride;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    for_each_strip<TILEHOST_AVX512 ? 8 : 4>(
        job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
          constexpr int kVectors = decltype(vectors)::value;
          const std::byte* in = job.in[0].base + row * span * stride + first * E::kSize;
          std::byte* out = job.out + row * job.out_row_stride + first * E::kSize;
          if constexpr (std::is_same_v<Element, hwy::float16_t>) {
            if (sum_strip<HalfSteps, kVectors>(out, in, stride, span, lanes...)) return;
          }
          sum_strip<PlainSteps<Element>, kVectors>(out, in, stride, span, lanes...);
        });
  }
}

}  // namespace

TreeKernel sum_tree(DType type) {
  if (type == DType::kF32) return sum_tree_kernel<float>;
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
