// A sum, its ReLU and its conversion, in one pass.
#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/sums.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/writer-inl.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map_convert.hpp"
#include "tilehost/engine/reduce/half_sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

namespace mapping = engine::HWY_NAMESPACE;

// What is converted: the sum after ReLU in the type of its terms, or something that gives the same result.
template <DType kFrom>
HWY_INLINE FloatVec rectified(FloatVec sum) {
  const Floats d;
  if constexpr (kFrom == DType::kF16) {
    // On the way to a byte, a NaN and anything negative end as 0, and nothing above 256 matters.
    const FloatVec limited = hn::IfThenElseZero(sum > hn::Zero(d), hn::Min(sum, hn::Set(d, 256)));
    return mapping::HalfSums::rounded_in_place(limited);
  } else {
    return mapping::with_one_nan(hn::IfThenZeroElse(sum <= hn::Zero(d), sum));
  }
}

template <DType kTo, DType kFrom, bool kSubtracts>
HWY_FLATTEN void convert_sums(const Block& whole, const Pass& pass) {
  const Writer<kTo, true> writer(pass);
  const std::int64_t length = whole.length;
  const Plane planes[] = {whole.planes[0], whole.planes[1], whole.planes[2]};
  for (std::int64_t row = 0, rows = whole.rows; row < rows; ++row) {
    const auto convert = [&](auto& values, std::int64_t at, auto count) HWY_ATTR {
      for_each_of(values, [&](FloatVec& v, int k) HWY_ATTR {
        const FloatVec a = load_floats<kFrom>(planes[1].row(row) + (at + k * kWidth) * size_of(kFrom), count);
        const FloatVec b = load_floats<kFrom>(planes[2].row(row) + (at + k * kWidth) * size_of(kFrom), count);
        v = rectified<kFrom>(kSubtracts ? a - b : a + b);
      });
      writer.write(values, planes[0].row(row) + at * size_of(kTo), count, nullptr);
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
bool try_types(bool subtracts, const View& dst, const View& a, const Block& block) {
  if (dst.type != kTo || a.type != kFrom) return false;
  Plan plan;
  Pass pass;
  make_plan(kTo, kFrom, {.overflow = Overflow::kSaturate}, plan, pass);
  (subtracts ? convert_sums<kTo, kFrom, true> : convert_sums<kTo, kFrom, false>)(block, pass);
  return true;
}

}  // namespace

// False if there is no single pass for these views.
bool try_one_pass(MapOp op, const View& dst, const View& a, const View& b) {
  const View* const views[] = {&dst, &a, &b};
  Block block;
  if ((op != MapOp::kAddRelu && op != MapOp::kSubtractRelu) || a.type != b.type || !as_one_block(views, block)) {
    return false;
  }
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
  const bool subtracts = op == MapOp::kSubtractRelu;
  return try_types<DType::kI8, DType::kF16>(subtracts, dst, a, block) ||
         try_types<DType::kF16, DType::kF32>(subtracts, dst, a, block);
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {
namespace {

HWY_EXPORT(try_one_pass);

bool dispatch(MapOp op, const View& dst, const View& a, const View& b) {
  return HWY_DYNAMIC_DISPATCH(try_one_pass)(op, dst, a, b);
}

}  // namespace
}  // namespace conversion

void map_and_convert(MapOp op, const View& dst, const View& a, const View& b) {
  if (conversion::dispatch(op, dst, a, b)) return;
  ViewBuffer buffer;
  const View results = buffer.shaped_like(a, a.type);
  map(op, results, a, b);
  convert(dst, results, {.overflow = Overflow::kSaturate});
}

}  // namespace tilehost::engine
#endif
