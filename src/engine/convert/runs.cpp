// Conversions of one run between f32 and the 16-bit floats, with none of the set-up that stages need, for plans to
// call.
#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map_plan.hpp"
#include "tilehost/engine/trickle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/runs.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/writer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

HWY_INLINE void stream_vectors(std::byte* stream, const std::byte* out, std::int64_t first, std::int64_t bytes) {
  const Ints d;
#pragma GCC unroll 4
  for (std::int64_t at = 0; at < bytes; at += 4 * kWidth) {
    hn::Stream(lanes::load(d, out + first + at), d, reinterpret_cast<std::int32_t*>(stream + first + at));
  }
}

template <DType kTo, DType kFrom, Overflow kOverflow>
HWY_FLATTEN void convert_run(std::byte* out, const std::byte* in, const std::byte* /*b*/, const std::byte* /*c*/,
                             std::byte* stream, const MapPlan& plan) {
  constexpr std::int64_t kToSize = size_of(kTo);
  constexpr std::int64_t kFromSize = size_of(kFrom);
  constexpr std::int64_t kGroup = kGroupVectors * kWidth;
  // A wide load of narrower stores waits until they have reached the cache.
  constexpr std::int64_t kStreamLag = 1024;
  Pass pass = {};
  pass.is_last = true;
  pass.rounding = Rounding::kNearestEven;
  pass.overflow = kOverflow;
  const Writer<kTo, false> writer(pass);
  const std::int64_t bytes = plan.bytes;
  const std::int64_t grouped = bytes / kToSize / kGroup * kGroup;
  Trickle::count_turns(grouped / kGroup);
  Trickle trickle;
  std::int64_t streamed = 0;
  for (std::int64_t at = 0; at < grouped; at += kGroup) {
    trickle.take_turns<1>();
    FloatVec values[kGroupVectors];
    for_each_of(values, [&](FloatVec& value, int k) HWY_ATTR {
      value = load_floats<kFrom>(in + (at + k * kWidth) * kFromSize, lanes::kAllLanes);
    });
    writer.write(values, out + at * kToSize, lanes::kAllLanes, nullptr);
    if (stream == nullptr || at * kToSize < kStreamLag) continue;
    stream_vectors(stream, out, streamed, kGroup * kToSize);
    streamed += kGroup * kToSize;
  }
  for_each_vector(Floats(), bytes / kToSize - grouped, [&](std::int64_t at, auto count) HWY_ATTR {
    FloatVec values[] = {load_floats<kFrom>(in + (grouped + at) * kFromSize, count)};
    writer.write(values, out + (grouped + at) * kToSize, count, nullptr);
  });
  if (stream != nullptr) stream_vectors(stream, out, streamed, bytes - streamed);
}

template <DType kShort>
MapPlan::Run run_with(DType to, DType from, Overflow overflow) {
  using enum Overflow;
  constexpr DType kF32 = DType::kF32;
  if (to == kF32 && from == kShort && overflow != kSaturate) return convert_run<kF32, kShort, kNatural>;
  if (to != kShort || from != kF32) return nullptr;
  return overflow == kSaturate ? convert_run<kShort, kF32, kSaturate> : convert_run<kShort, kF32, kNatural>;
}

MapPlan::Run find_run(DType to, DType from, Overflow overflow) {
  const MapPlan::Run run = run_with<DType::kF16>(to, from, overflow);
  return run != nullptr ? run : run_with<DType::kBF16>(to, from, overflow);
}

}  // namespace
}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {

HWY_EXPORT(find_run);

MapPlan::Run find_run(DType to, DType from, Overflow overflow) {
  return HWY_DYNAMIC_DISPATCH(find_run)(to, from, overflow);
}

}  // namespace conversion

void plan_conversion(const View& dst, const View& src, Overflow overflow, MapPlan& plan) {
  plan.run = is_run(dst) && is_run(src) ? conversion::find_run(dst.type, src.type, overflow) : nullptr;
  plan.block_kernel = nullptr;
  plan.bytes = dst.bytes();
  plan.can_stream = plan.bytes % kStreamAlignment == 0;
}

}  // namespace tilehost::engine
#endif
