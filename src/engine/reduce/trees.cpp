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
  HWY_INLINE V result(V sum, V any_term) {
    watch_zero(sum, any_term);
    return sum * like(sum, kUnit);
  }
};

// Level by level, so that steps that do not wait for each other are neighbours.
template <int kRows, int kVectors, typename Steps, typename... Lanes>
HWY_INLINE void sum_rows(Steps& steps, typename Steps::V (&sums)[kVectors], const std::byte* in, std::int64_t stride,
                         Lanes... lanes) {
  using E = typename Steps::E;
  if constexpr (kRows == 2) {
    unrolled<kVectors>([&](int k) HWY_ATTR {
      const std::byte* const from = in + k * E::kLanes * E::kSize;
      sums[k] = steps.of_elements(E::load(from, lanes...), E::load(from + stride, lanes...));
    });
  } else {
    typename E::V lower[kVectors];
    sum_rows<kRows / 2>(steps, sums, in, stride, lanes...);
    sum_rows<kRows / 2>(steps, lower, in + kRows / 2 * stride, stride, lanes...);
    unrolled<kVectors>([&](int k) HWY_ATTR {
      // Watched sums can double twice without overflow.
      if (kRows == 4) steps.watch(sums[k], lower[k]);
      sums[k] = steps.of_sums(sums[k], lower[k]);
    });
  }
}

// One strip of one row of results. False, with nothing stored, unless the steps are sure.
template <typename Steps, int kVectors, typename... Lanes>
HWY_INLINE bool sum_strip(std::byte* out, const std::byte* in, std::int64_t stride, std::uint64_t rows,
                          Lanes... lanes) {
  using E = typename Steps::E;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  Steps steps;
  // Sums of ever fewer rows, each waiting for another of as many.
  typename E::V waiting[64][kVectors];
  auto* top = waiting;
  typename E::V sums[kVectors];
  std::uint64_t done = 0;
  do {
    sum_rows<kTreeRows>(steps, sums, in + static_cast<std::int64_t>(done) * stride, stride, lanes...);
    for (std::uint64_t carries = done / kTreeRows; carries % 2 != 0; carries /= 2) {
      --top;
      unrolled<kVectors>([&](int k) HWY_ATTR {
        steps.watch((*top)[k], sums[k]);
        sums[k] = steps.of_sums((*top)[k], sums[k]);
      });
    }
    unrolled<kVectors>([&](int k) HWY_ATTR { (*top)[k] = sums[k]; });
    ++top;
    done += kTreeRows;
  } while (done < rows);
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
    for_each_strip<4>(job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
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
