#include <algorithm>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/microscale.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/rows-inl.hpp"
#include "tilehost/engine/microscale.hpp"
#include "tilehost/engine/move.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

// Magnitudes order as their bits do, with NaN above infinity, so the maxima are integer ones.
template <class D, typename Count>
HWY_INLINE hn::Vec<D> load_magnitudes(D d, const std::byte* from, Count count) {
  return hn::AndNot(hn::SignBit(d), lanes::load(d, from, count));
}

template <typename Bits>
HWY_FLATTEN void maxima_along_rows(Bits* maxima, const View& src) {
  const hn::ScalableTag<Bits> d;
  const std::int64_t cols = src.axes[1].extent;
  for (std::int64_t row = 0; row < src.axes[0].extent; ++row) {
    for (std::int64_t first = 0; first < cols; first += kMxGroup) {
      const std::byte* group = src.base + row * src.axes[0].stride + first * sizeof(Bits);
      auto largest = hn::Zero(d);
      for_each_vector(d, std::min(kMxGroup, cols - first), [&](std::int64_t at, auto count) HWY_ATTR {
        largest = hn::Max(largest, load_magnitudes(d, group + at * sizeof(Bits), count));
      });
      if constexpr (sizeof(Bits) == 2) {
        largest = hn::Max(largest, hn::BitCast(d, hn::ShiftRight<16>(hn::BitCast(Ints(), largest))));
      }
      const IntVec low_bits = hn::Set(Ints(), hwy::LimitsMax<Bits>());
      *maxima++ =
          static_cast<Bits>(hn::GetLane(hn::MaxOfLanes(Ints(), hn::And(hn::BitCast(Ints(), largest), low_bits))));
    }
  }
}

template <typename Bits>
HWY_FLATTEN void maxima_down_columns(Bits* maxima, const View& src) {
  const hn::ScalableTag<Bits> d;
  const Axis rows = src.axes[0];
  const std::int64_t cols = src.axes[1].extent;
  for (std::int64_t first = 0; first < rows.extent; first += kMxGroup, maxima += cols) {
    const std::int64_t last = std::min(first + kMxGroup, rows.extent);
    for_each_vector(d, cols, [&](std::int64_t at, auto count) HWY_ATTR {
      auto largest = hn::Zero(d);
      for (std::int64_t row = first; row < last; ++row) {
        largest = hn::Max(largest, load_magnitudes(d, src.base + row * rows.stride + at * sizeof(Bits), count));
      }
      lanes::store(largest, d, maxima + at, count);
    });
  }
}

}  // namespace

void find_maxima(void* maxima, const View& src, int axis) {
  if (src.element_size() == 2) {
    (axis == 1 ? maxima_along_rows<std::int16_t>
               : maxima_down_columns<std::int16_t>)(static_cast<std::int16_t*>(maxima), src);
  } else {
    (axis == 1 ? maxima_along_rows<std::int32_t>
               : maxima_down_columns<std::int32_t>)(static_cast<std::int32_t*>(maxima), src);
  }
}

// Gives each maximum's scale as an E8M0 code, and that scale's reciprocal. True if any is NaN.
HWY_FLATTEN bool choose_scales(std::uint8_t* codes, float* reciprocals, const float* maxima, std::int64_t groups,
                               float largest_element, MxScale rule) {
  const Floats d;
  const Ints di;
  const IntVec top_exponent = hn::Set(di, static_cast<int>(numeric::bits_of(largest_element) >> 23) - 127);
  const FloatVec per_element = hn::Set(d, 1.0F / largest_element);
  constexpr int kSmallestScale = 0x00400000;
  bool any_nan = false;
  for_each_vector(d, groups, [&](std::int64_t at, auto count) HWY_ATTR {
    const FloatVec maximum = lanes::load(d, maxima + at, count);
    IntVec code = hn::Max(hn::Sub(hn::ShiftRight<23>(hn::BitCast(di, maximum)), top_exponent), hn::Zero(di));
    if (rule == MxScale::kCeiling) {
      const IntVec needed = hn::BitCast(di, hn::Mul(maximum, per_element));
      code = hn::Min(hn::ShiftRight<23>(hn::Add(needed, hn::Set(di, 0x7fffff))), hn::Set(di, numeric::e8m0::kLargest));
      code = hn::IfThenElseZero(hn::Gt(needed, hn::Set(di, kSmallestScale)), code);
    }
    const IntVec reciprocal = hn::Max(hn::ShiftLeft<23>(hn::Sub(hn::Set(di, 254), code)), hn::Set(di, kSmallestScale));
    const auto is_nan = hn::RebindMask(di, hn::IsNaN(maximum));
    any_nan |= !hn::AllFalse(di, is_nan);
    lanes::store_truncated<std::uint8_t>(hn::IfThenElse(is_nan, hn::Set(di, numeric::e8m0::kNaN), code), di, codes + at,
                                         count);
    lanes::store(hn::IfThenElse(is_nan, hn::Set(di, 0x7fc00000), reciprocal), di, reciprocals + at, count);
  });
  return any_nan;
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {
namespace {

HWY_EXPORT(find_maxima);
HWY_EXPORT(choose_scales);

void mark_nan_groups(const View& elements, const View& src, const View& reciprocals) {
  const bool packed = is_packed_pair(elements.type);
  for (std::int64_t row = 0; row < src.axes[0].extent; ++row) {
    for (std::int64_t col = 0; col < src.axes[1].extent; ++col) {
      const std::byte* reciprocal =
          reciprocals.base + reciprocals.axes[0].offset(row) + reciprocals.axes[1].offset(col);
      if (!std::isnan(*reinterpret_cast<const float*>(reciprocal))) continue;
      std::byte& element =
          elements.base[elements.axes[0].offset(row) + elements.axes[1].offset(packed ? col / 2 : col)];
      const std::byte bits{static_cast<std::uint8_t>(!packed ? 0xff : col % 2 == 0 ? 0x0f : 0xf0)};
      element = (element & ~bits) | (bits & (packed ? std::byte{0x77} : std::byte{0x7f}));
    }
  }
}

void quantize_groups(const MxOutputs& out, const View& src, int axis, MxScale rule) {
  const std::int64_t groups = out.scales.count();
  const std::unique_ptr<float[]> scratch(new float[5 * groups]);
  float* const maxima = scratch.get();
  float* const reciprocals = maxima + groups;
  float* const per_run = reciprocals + groups;
  auto* const codes = reinterpret_cast<std::uint8_t*>(per_run + 2 * groups);
  const auto per_group = [&](const void* first, DType type) {
    const std::int64_t cols = out.scales.axes[1].extent;
    return View(first, type, {{out.scales.axes[0].extent, cols * size_of(type)}, {cols, size_of(type)}});
  };

  HWY_DYNAMIC_DISPATCH(find_maxima)(src.type == DType::kF32 ? maxima : reciprocals, src, axis);
  if (src.type != DType::kF32) convert(per_group(maxima, DType::kF32), per_group(reciprocals, src.type));
  const bool any_nan = HWY_DYNAMIC_DISPATCH(choose_scales)(codes, reciprocals, maxima, groups,
                                                           numeric::largest_finite(out.elements.type), rule);

  View per_element = per_group(reciprocals, DType::kF32);
  per_element.axes[axis] = {src.axes[axis].extent, 0, kMxGroup, per_element.axes[axis].stride};
  if (axis == 1) {
    // A stage joins short rows into a long one only if each is one run.
    static_assert(kMxGroup == 2 * kRun);
    copy(View(per_run, DType::kF32, {{groups, 8}, {2, 4}}), View(reciprocals, DType::kF32, {{groups, 4}, {2, 0}}));
    const Axis rows = {src.axes[0].extent, 2 * per_element.axes[0].stride};
    per_element = View(per_run, DType::kF32, {rows, {src.axes[1].extent, 0, kRun, 4}});
  }
  convert(out.elements, src, {.scale = per_element, .overflow = Overflow::kSaturate});
  if (any_nan) mark_nan_groups(out.elements, src, per_element);

  const Rounding rounding = out.maxima.type == src.type ? Rounding::kNearestEven : Rounding::kTowardZero;
  convert(out.maxima, per_group(maxima, DType::kF32), {.rounding = rounding});
  convert(out.reciprocals, per_group(reciprocals, DType::kF32));
  copy(out.scales, per_group(codes, out.scales.type));
}

}  // namespace
}  // namespace conversion

void quantize_mx(const MxOutputs& out, const View& src, int axis, MxScale rule) {
  conversion::quantize_groups(out, src, axis, rule);
}

}  // namespace tilehost::engine
#endif
