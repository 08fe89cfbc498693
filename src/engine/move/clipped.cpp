// Moves a short array of which only a part exists in memory.
#include <cstring>

#include "tilehost/engine/move.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/clipped.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = numeric::HWY_NAMESPACE;

using Bytes = hn::CappedTag<std::uint8_t, 64>;
constexpr int kStep = hn::MaxLanes(Bytes());

// The array's side moves in whole vectors, since its owner does too, and a load of unequal stores waits for them all.
HWY_FLATTEN void load_clipped(std::byte* array, int bytes, const std::byte* part, int begin, int end,
                              std::uint32_t pad) {
  const Bytes d;
  const auto pads = hn::BitCast(d, hn::Set(hn::Repartition<std::uint32_t, Bytes>(), pad));
  int at = 0;
  for (; at < begin; at += kStep) lanes::store(pads, d, array + at);
  const int unaligned = HWY_MIN(at, end) - begin;
  for (; at + kStep <= end; at += kStep) lanes::store(lanes::load(d, part + (at - begin)), d, array + at);
  if (at < end) {
    const auto last = lanes::load(d, part + (at - begin), end - at);
    lanes::store(hn::IfThenElse(hn::FirstN(d, end - at), last, pads), d, array + at);
    at += kStep;
  }
  for (; at < bytes; at += kStep) lanes::store(pads, d, array + at);
  if (unaligned != 0) std::memcpy(array + begin, part, unaligned);
}

HWY_FLATTEN void store_clipped(std::byte* part, const std::byte* first, int bytes) {
  const Bytes d;
  for (; bytes >= kStep; bytes -= kStep, part += kStep, first += kStep) lanes::store(lanes::load(d, first), d, part);
  if (bytes != 0) lanes::store(lanes::load(d, first, bytes), d, part, bytes);
}

}  // namespace

Clipper find_clipper() { return {load_clipped, store_clipped}; }

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(find_clipper);

Clipper clipper() { return HWY_DYNAMIC_DISPATCH(find_clipper)(); }

}  // namespace tilehost::engine
#endif
