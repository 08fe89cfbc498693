#include "tilehost/engine/neighbours.hpp"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/neighbours.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/map/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

// The vector of trees over the vectors that `load` gives from `first` on. Its last level is not yet rounded.
template <typename Op, typename E, int kLeaves, typename Load>
HWY_INLINE typename E::V tree(const Load& load, int first) {
  if constexpr (kLeaves == 1) {
    return load(first);
  } else {
    const typename E::D d;
    auto low = tree<Op, E, kLeaves / 2>(load, first);
    auto high = tree<Op, E, kLeaves / 2>(load, first + kLeaves / 2);
    if constexpr (kLeaves > 2) {
      low = E::rounded(low);
      high = E::rounded(high);
    }
    return Op::template apply<E>(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
  }
}

// With a `kSpan`, that many neighbouring vectors are first joined lane by lane, and count as one.
template <typename Op, typename E, int kLeaves, int kSpan = 1>
HWY_INLINE void join_row(std::byte* out, const std::byte* in, std::int64_t count) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const auto whole = [&](int vector) HWY_ATTR {
    auto joined = E::load(in + vector * kSpan * kStep);
#pragma GCC unroll 4
    for (int next = 1; next < kSpan; ++next) {
      joined = Op::template apply<E>(joined, E::load(in + (vector * kSpan + next) * kStep));
    }
    return joined;
  };
  for (; count >= E::kLanes; count -= E::kLanes, in += kLeaves * kSpan * kStep, out += kStep) {
    E::store(with_one_nan(tree<Op, E, kLeaves>(whole, 0)), out);
  }
  if (kSpan > 1 || count == 0) return;
  const auto partial = [&](int vector) HWY_ATTR {
    return E::load(in + vector * kStep, low_bits(std::max<std::int64_t>(kLeaves * count - vector * E::kLanes, 0)));
  };
  E::store(with_one_nan(tree<Op, E, kLeaves>(partial, 0)), out, low_bits(count));
}

// Three levels at a time stay in registers.
template <typename Op, typename Element>
HWY_FLATTEN void join_levels(std::byte* out, std::byte* work, const std::byte* in, std::int64_t count,
                             std::int64_t leaves) {
  using E = Elements<Element>;
  // An extreme is the same in any order, so its first levels need no shuffles.
  if constexpr (!std::is_same_v<Op, Add>) {
    if (leaves >= 64 && count * leaves / 16 % E::kLanes == 0) {
      static_assert(4 * E::kLanes <= 64);
      leaves /= 16;
      join_row<Op, E, 4, 4>(work, std::exchange(in, work), count * leaves);
    }
  }
  for (; leaves >= 8 && count * leaves >= 8 * E::kLanes; leaves /= 8, in = work) {
    join_row<Op, E, 8>(leaves == 8 ? out : work, in, count * leaves / 8);
  }
  for (; leaves > 1; leaves /= 2, in = work) join_row<Op, E, 2>(leaves == 2 ? out : work, in, count * leaves / 2);
}

template <typename Op>
auto levels_of(DType type) {
  return type == DType::kF32 ? &join_levels<Op, float> : &join_levels<Op, hwy::float16_t>;
}

}  // namespace

void join_trees(Reduction reduction, DType type, std::byte* out, std::byte* work, const std::byte* in,
                std::int64_t count, std::int64_t leaves) {
  if (reduction == Reduction::kProduct || (type != DType::kF32 && type != DType::kF16))
    refuse_type("this reduction", type);
  const auto join = reduction == Reduction::kSum   ? levels_of<Add>(type)
                    : reduction == Reduction::kMin ? levels_of<Min>(type)
                                                   : levels_of<Max>(type);
  join(out, work, in, count, leaves);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(join_trees);

void join_neighbours(Reduction reduction, DType type, std::byte* out, std::byte* work, const std::byte* in,
                     std::int64_t count, std::int64_t leaves) {
  HWY_DYNAMIC_DISPATCH(join_trees)(reduction, type, out, work, in, count, leaves);
}

}  // namespace tilehost::engine
#endif
