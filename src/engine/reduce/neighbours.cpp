#include "tilehost/engine/neighbours.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/neighbours.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/map/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

template <typename Op, typename Element>
HWY_INLINE void join_row(std::byte* out, const std::byte* in, std::int64_t count) {
  using E = Elements<Element>;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const typename E::D d;
  const auto join = [d](typename E::V low, typename E::V high) HWY_ATTR {
    return with_one_nan(Op::template apply<E>(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low)));
  };
  for (; count >= E::kLanes; count -= E::kLanes, in += 2 * kStep, out += kStep) {
    E::store(join(E::load(in), E::load(in + kStep)), out);
  }
  if (count == 0) return;
  const std::uint64_t lanes = low_bits(2 * count);
  E::store(join(E::load(in, lanes), E::load(in + kStep, lanes >> E::kLanes)), out, low_bits(count));
}

template <typename Op, typename Element>
HWY_FLATTEN void join_levels(std::byte* out, std::byte* work, const std::byte* in, std::int64_t count,
                             std::int64_t leaves) {
  for (; leaves > 1; leaves /= 2, in = work) join_row<Op, Element>(leaves == 2 ? out : work, in, count * leaves / 2);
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
