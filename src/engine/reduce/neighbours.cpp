#include "tilehost/engine/neighbours.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/neighbours.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/map/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

template <typename Op, typename Element>
HWY_FLATTEN void join_row(std::byte* out, const std::byte* in, std::int64_t count) {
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

template <typename Op>
void join_with(const View& out, const View& in) {
  (in.type == DType::kF32 ? join_row<Op, float> : join_row<Op, hwy::float16_t>)(out.base, in.base, out.axes[0].extent);
}

}  // namespace

void join_views(Reduction reduction, const View& out, const View& in) {
  if (reduction == Reduction::kProduct || (in.type != DType::kF32 && in.type != DType::kF16)) {
    refuse_type("this reduction", in.type);
  }
  if (reduction == Reduction::kSum) return join_with<Add>(out, in);
  reduction == Reduction::kMin ? join_with<Min>(out, in) : join_with<Max>(out, in);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(join_views);

void join_neighbours(Reduction reduction, const View& out, const View& in) {
  HWY_DYNAMIC_DISPATCH(join_views)(reduction, out, in);
}

}  // namespace tilehost::engine
#endif
