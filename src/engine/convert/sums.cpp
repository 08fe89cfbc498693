// A sum, its ReLU and its conversion, in one pass.
#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/sums.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/writer-inl.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map/elements-inl.hpp"
#include "tilehost/engine/rectified_sum.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

namespace mapping = engine::HWY_NAMESPACE;

struct Job {
  Block block;
  bool subtracts;
  float scale;
};

// Before ReLU, and for f16 before its rounding.
template <DType kFrom, typename Count>
HWY_INLINE FloatVec load_sum(const std::byte* a, const std::byte* b, Count count, FloatVec sign, FloatVec scale) {
  if constexpr (kFrom == DType::kI32) {
    const IntVec flip = hn::BroadcastSignBit(hn::BitCast(Ints(), sign));
    const IntVec term = hn::Xor(lanes::load(Ints(), b, count), flip) - flip;
    return hn::ConvertTo(Floats(), lanes::load(Ints(), a, count) + term) * scale;
  } else {
    // The product is exact, and the adders have enough to do converting.
    return hn::MulAdd(load_floats<kFrom>(b, count), sign, load_floats<kFrom>(a, count));
  }
}

template <DType kTo, DType kFrom>
HWY_FLATTEN void convert_sums(const Job& job, const Pass& pass) {
  const Floats d;
  const Writer<kTo, true> writer(pass);
  const FloatVec sign = hn::Set(d, job.subtracts ? -1 : 1);
  const FloatVec scale = hn::Set(d, job.scale);
  // On the way to a byte, nothing above 256 matters.
  const FloatVec most = hn::Set(d, 256);
  const std::int64_t length = job.block.length;
  const Plane planes[] = {job.block.planes[0], job.block.planes[1], job.block.planes[2]};
  for (std::int64_t row = 0, rows = job.block.rows; row < rows; ++row) {
    const auto convert = [&](auto& values, std::int64_t at, auto count) HWY_ATTR {
      std::byte* const to = planes[0].row(row) + at * size_of(kTo);
      for_each_of(values, [&](FloatVec& v, int k) HWY_ATTR {
        const std::int64_t offset = (at + k * kWidth) * size_of(kFrom);
        v = load_sum<kFrom>(planes[1].row(row) + offset, planes[2].row(row) + offset, count, sign, scale);
      });
#if TILEHOST_AVX512
      if constexpr (kFrom == DType::kF16 && std::is_same_v<decltype(count), lanes::AllLanes>) {
        // A NaN passes the minimum and becomes the lowest integer, which ReLU then clears.
        IntVec whole[kGroupVectors];
        transform(values, whole, [&](FloatVec v) HWY_ATTR {
          return IntVec{_mm512_maskz_cvtps_epi32(
              0xffff, mapping::Elements<hwy::float16_t>::rounded_in_range(hn::Min(most, v)).raw)};
        });
        const auto rectified = [](ShortVec v) HWY_ATTR { return hn::Max(v, mapping::like(v, 0)); };
        return store_shorts(rectified(shortened(whole[0], whole[1])), rectified(shortened(whole[2], whole[3])), false,
                            to);
      }
#endif
      for_each_of(values, [&](FloatVec& v, int) HWY_ATTR {
        if constexpr (kFrom == DType::kF16) {
          v = mapping::Elements<hwy::float16_t>::rounded_in_range(
              hn::IfThenElseZero(v > hn::Zero(d), hn::Min(v, most)));
        } else {
          v = hn::IfThenZeroElse(v <= hn::Zero(d), kFrom == DType::kF32 ? mapping::with_one_nan(v) : v);
        }
      });
      writer.write(values, to, count, nullptr);
    };
    std::int64_t at = 0;
    for (FloatVec values[kGroupVectors]; at + kGroupVectors * kWidth <= length; at += kGroupVectors * kWidth) {
      convert(values, at, lanes::kAllLanes);
    }
    for (FloatVec values[1]; at < length; at += kWidth) {
      convert(values, at, static_cast<std::size_t>(std::min(kWidth, length - at)));
    }
  }
}

template <DType kTo, DType kFrom>
bool try_types(const View& dst, const View& a, const Job& job) {
  if (dst.type != kTo || a.type != kFrom) return false;
  Plan plan;
  Pass pass;
  make_plan(kTo, DType::kF32, {.overflow = Overflow::kSaturate}, plan, pass);
  convert_sums<kTo, kFrom>(job, pass);
  return true;
}

}  // namespace

// False if there is no single pass for these views.
bool try_one_pass(MapOp op, const View& dst, const View& a, const View& b, std::optional<float> scale) {
  const View* const views[] = {&dst, &a, &b};
  Job job;
  job.subtracts = op == MapOp::kSubtract;
  job.scale = scale.value_or(1);
  const Block& block = job.block;
  if (a.type != b.type || !as_one_block(views, job.block)) return false;
  const ByteSpan written = dst.span();
  for (std::size_t view = 0; view < std::size(views); ++view) {
    if (block.planes[view].stride != views[view]->element_size()) return false;
    // Writes must stay behind the reads.
    const std::byte* const base = views[view]->base;
    const ByteSpan read = views[view]->span();
    const bool trails = base == dst.base && block.planes[0].row_stride >= 0 &&
                        block.planes[0].row_stride <= block.planes[view].row_stride;
    if (view > 0 && !trails && base + read.begin < dst.base + written.end &&
        dst.base + written.begin < base + read.end) {
      return false;
    }
  }
  if (scale) return try_types<DType::kF16, DType::kI32>(dst, a, job);
  return try_types<DType::kI8, DType::kF16>(dst, a, job) || try_types<DType::kF16, DType::kF32>(dst, a, job);
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {
namespace {

HWY_EXPORT(try_one_pass);

bool dispatch(MapOp op, const View& dst, const View& a, const View& b, std::optional<float> scale) {
  return HWY_DYNAMIC_DISPATCH(try_one_pass)(op, dst, a, b, scale);
}

}  // namespace
}  // namespace conversion

void convert_rectified_sum(MapOp op, const View& dst, const View& a, const View& b, std::optional<float> scale) {
  if (!dst.masked && conversion::dispatch(op, dst, a, b, scale)) return;
  ViewBuffer buffer;
  const View sums = buffer.masked_like(dst, a.type);
  map(op, sums, a, b);
  convert(dst, sums, {.scale = scale ? *scale : Parameter<float>(), .relu = true, .overflow = Overflow::kSaturate});
}

}  // namespace tilehost::engine
#endif
