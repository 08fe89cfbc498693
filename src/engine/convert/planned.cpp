// The commonest conversions, with none of the set-up that stages need, for plans to call.
#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map_plan.hpp"
#include "tilehost/engine/trickle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/planned.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/writer-inl.hpp"
#include "tilehost/engine/map/blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

namespace maps = engine::HWY_NAMESPACE;

constexpr DType kF32 = DType::kF32;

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
  if constexpr (numeric::is_integer(kTo)) {
    pass.rounded_limits = pass.limits = {hwy::LimitsMin<Stored<kTo>>(), hwy::LimitsMax<Stored<kTo>>()};
  }
  const Writer<kTo, kFrom == DType::kF16> writer(pass);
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
    lanes::stream_vectors(stream + streamed, out + streamed, kGroup * kToSize);
    streamed += kGroup * kToSize;
  }
  for_each_vector(Floats(), bytes / kToSize - grouped, [&](std::int64_t at, auto count) HWY_ATTR {
    FloatVec values[] = {load_floats<kFrom>(in + (grouped + at) * kFromSize, count)};
    writer.write(values, out + (grouped + at) * kToSize, count, nullptr);
  });
  if (stream != nullptr) lanes::stream_vectors(stream + streamed, out + streamed, bytes - streamed);
}

template <DType kType>
using ElementsOf =
    maps::Elements<std::conditional_t<kType == kF32, float,
                                      std::conditional_t<kType == DType::kF16, hwy::float16_t, hwy::bfloat16_t>>>;

template <DType kTo, DType kFrom>
HWY_FLATTEN void convert_blocks(std::byte* out, const std::byte* in, const std::byte* /*b*/, const std::byte* /*c*/,
                                std::byte* /*stream*/, const MapPlan& plan) {
  Blocks job = plan.blocks;
  job.planes[0].base = out;
  job.planes[1].base = const_cast<std::byte*>(in);
  maps::map_blocks<ElementsOf<kTo>, 1, maps::LastInput::kEachRow, ElementsOf<kFrom>>(
      job, [](std::int64_t /*row*/, std::int64_t /*first*/, FloatVec value) HWY_ATTR {
        // Arithmetic's own rounding to bf16 counts on NaNs with no low bits.
        if constexpr (kTo != DType::kBF16) return value;
        return lanes::decode_lanes<DType::kBF16>(Floats(), lanes::encode_lanes<DType::kBF16>(Floats(), value));
      });
}

template <DType kTo, DType kFrom>
void plan_pair(const View& dst, const View& src, Overflow overflow, MapPlan& plan) {
  if (dst.type != kTo || src.type != kFrom) return;
  const bool narrows_in_place = dst.base == src.base && size_of(kTo) < size_of(kFrom);
  if (!narrows_in_place && !are_apart(dst, src)) return;
  if (is_run(dst) && is_run(src)) {
    constexpr Overflow kOther = numeric::is_integer(kTo) ? Overflow::kWrap : Overflow::kSaturate;
    plan.run = overflow == kOther ? convert_run<kTo, kFrom, kOther> : convert_run<kTo, kFrom, Overflow::kNatural>;
    plan.bytes = dst.bytes();
    plan.input_count = 1;
    plan.sizes = {size_of(kTo), size_of(kFrom)};
    plan.can_stream = plan.bytes % kStreamAlignment == 0;
    return;
  }
  if constexpr (!numeric::is_integer(kTo) && !numeric::is_integer(kFrom)) {
    const View* const views[] = {&dst, &src};
    maps::Pattern scalars[std::size(views)];
    if (overflow != Overflow::kSaturate && maps::suit_blocks(views, maps::has_few_rows(dst)) &&
        src.axes[1].stride != 0 && !narrows_in_place && maps::as_blocks(views, scalars, plan.blocks)) {
      plan.run = convert_blocks<kTo, kFrom>;
    }
  }
}

}  // namespace

void plan_pairs(const View& dst, const View& src, Overflow overflow, MapPlan& plan) {
  plan.run = nullptr;
  plan.can_stream = false;
  plan.sizes = {};
  plan_pair<kF32, DType::kF16>(dst, src, overflow, plan);
  plan_pair<DType::kF16, kF32>(dst, src, overflow, plan);
  plan_pair<kF32, DType::kBF16>(dst, src, overflow, plan);
  plan_pair<DType::kBF16, kF32>(dst, src, overflow, plan);
  plan_pair<DType::kI8, DType::kF16>(dst, src, overflow, plan);
  plan_pair<DType::kF16, DType::kI8>(dst, src, overflow, plan);
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {

HWY_EXPORT(plan_pairs);

void plan_pairs(const View& dst, const View& src, Overflow overflow, MapPlan& plan) {
  HWY_DYNAMIC_DISPATCH(plan_pairs)(dst, src, overflow, plan);
}

}  // namespace conversion

void plan_conversion(const View& dst, const View& src, Overflow overflow, MapPlan& plan) {
  conversion::plan_pairs(dst, src, overflow, plan);
}

}  // namespace tilehost::engine
#endif
