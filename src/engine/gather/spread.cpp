#include "tilehost/engine/gather.hpp"
#include "tilehost/engine/move.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/gather/spread.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = numeric::HWY_NAMESPACE;

// A group is one wide lane: the element, zero-extended and shifted into place.
template <typename Element, typename Group>
void spread_rows(const View& out, const View& in, int phase) {
  const hn::ScalableTag<Group> d;
  const std::size_t step = hn::Lanes(d);
  const std::size_t count = in.axes[1].extent;
  const int shift = phase * 8 * static_cast<int>(sizeof(Element));
  for (std::int64_t row = 0; row < in.axes[0].extent; ++row) {
    auto* to = reinterpret_cast<Group*>(out.base + row * out.axes[0].stride);
    const auto* from = reinterpret_cast<const Element*>(in.base + row * in.axes[0].stride);
    const auto move = [&](std::size_t at, auto some) HWY_ATTR {
      lanes::store(hn::ShiftLeftSame(lanes::load_widened<Element>(d, from + at, some), shift), d, to + at, some);
    };
    std::size_t done = 0;
    for (; done + step <= count; done += step) move(done, lanes::kAllLanes);
    if (done < count) move(done, count - done);
  }
}

// False if no lane is as wide as a group.
bool spread_in_lanes(const View& out, const View& in, int period, int phase) {
  const int size = in.element_size();
  if (period < 2 || size * period > 8) return false;
  if (size == 4) {
    spread_rows<std::uint32_t, std::uint64_t>(out, in, phase);
  } else if (size == 2) {
    (period == 2 ? spread_rows<std::uint16_t, std::uint32_t> : spread_rows<std::uint16_t, std::uint64_t>)(out, in,
                                                                                                          phase);
  } else {
    (period == 2 ? spread_rows<std::uint8_t, std::uint16_t> : spread_rows<std::uint8_t, std::uint32_t>)(out, in, phase);
  }
  return true;
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(spread_in_lanes);

void spread(const View& out, const View& in, int period, int phase) {
  if (HWY_DYNAMIC_DISPATCH(spread_in_lanes)(out, in, period, phase)) return;
  fill(out, 0);
  const std::int64_t size = in.element_size();
  copy({out.base + phase * size, out.type, {out.axes[0], {in.axes[1].extent, period * size}}}, in);
}

}  // namespace tilehost::engine
#endif
