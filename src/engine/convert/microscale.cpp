#include <algorithm>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/microscale.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/elements-inl.hpp"
#include "tilehost/engine/convert/scaled_floats-inl.hpp"
#include "tilehost/engine/map/rows.hpp"
#include "tilehost/engine/microscale.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/reduce/across-inl.hpp"
#include "tilehost/numeric/integers.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

// Magnitudes order as their bits do, with NaN above infinity, so the maxima are integer ones.
template <class D, typename Count>
HWY_INLINE hn::Vec<D> load_magnitudes(D d, const std::byte* from, Count count) {
  return hn::AndNot(hn::SignBit(d), lanes::load(d, from, count));
}

// The source, with its rows joined if their groups run on.
struct Matrix {
  std::int64_t rows;
  std::int64_t cols;
  Plane from;
  Plane to;

  Matrix(const View& elements, const View& src, int axis)
      : rows(src.axes[0].extent),
        cols(src.axes[1].extent),
        from{src.base, src.axes[0].stride, src.element_size()},
        to{elements.base, elements.axes[0].stride, 1} {
    const bool dense = from.row_stride == cols * from.stride && to.row_stride == elements.axes[1].extent;
    if (axis == 1 && dense && cols % kMxGroup == 0) cols *= std::exchange(rows, 1);
  }
};

// One entry for each group. Each array has room for whole vectors.
struct Scratch {
  static constexpr std::int64_t kArrays = 5;

  std::byte* maxima;  // In the source's type.
  float* reciprocals;
  std::uint16_t* bf16_reciprocals;
  std::uint8_t* codes;
  std::uint16_t* origins;  // For a ScaledEncoder. Along rows each stands twice, since words are slow to broadcast.

  explicit Scratch(std::int64_t groups) {
    struct alignas(64) Line {
      std::uint32_t words[16];
    };
    thread_local std::vector<Line> memory;
    const std::size_t lines = groups / 16 + 3;
    if (memory.size() < kArrays * lines) memory.resize(kArrays * lines);
    Line* const first = memory.data();
    maxima = reinterpret_cast<std::byte*>(first);
    reciprocals = reinterpret_cast<float*>(first + lines);
    bf16_reciprocals = reinterpret_cast<std::uint16_t*>(first + 2 * lines);
    codes = reinterpret_cast<std::uint8_t*>(first + 3 * lines);
    origins = reinterpret_cast<std::uint16_t*>(first + 4 * lines);
  }
};

template <typename Bits>
HWY_FLATTEN void maxima_along_rows(std::byte* maxima, const Matrix matrix) {
  using D = hn::ScalableTag<Bits>;
  const D d;
  constexpr int kLanes = hn::MaxLanes(D());
  constexpr int kBatch = std::min(kLanes, 16);
  const auto larger = [](hn::Vec<D> a, hn::Vec<D> b) HWY_ATTR { return hn::Max(a, b); };
  const auto maximum_of = [&](const std::byte* group, std::int64_t length) HWY_ATTR {
    auto largest = length >= kLanes ? load_magnitudes(d, group, lanes::kAllLanes) : hn::Zero(d);
    for_each_vector(d, length, [&](std::int64_t at, auto count) HWY_ATTR {
      largest = hn::Max(largest, load_magnitudes(d, group + at * sizeof(Bits), count));
    });
    return largest;
  };
  hn::Vec<D> waiting[kBatch];
  int count = 0;
  const auto flush = [&]() HWY_ATTR {
    lanes::store(engine::HWY_NAMESPACE::fold_across(waiting, count, larger), d, maxima);
    maxima += std::exchange(count, 0) * sizeof(Bits);
  };
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    const std::byte* group = matrix.from.row(row);
    std::int64_t left = matrix.cols;
    for (; count == 0 && left >= kBatch * kMxGroup; left -= kBatch * kMxGroup, maxima += kBatch * sizeof(Bits)) {
      hn::Vec<D> batch[kBatch];
#pragma GCC unroll 16
      for (int k = 0; k < kBatch; ++k, group += kMxGroup * sizeof(Bits)) batch[k] = maximum_of(group, kMxGroup);
      lanes::store(engine::HWY_NAMESPACE::fold_across(batch, kBatch, larger), d, maxima);
    }
    for (; left > 0; left -= kMxGroup, group += kMxGroup * sizeof(Bits)) {
      waiting[count++] = HWY_LIKELY(left >= kMxGroup) ? maximum_of(group, kMxGroup) : maximum_of(group, left);
      if (count == kBatch) flush();
    }
  }
  if (count > 0) flush();
}

template <typename Bits>
HWY_FLATTEN void maxima_down_columns(std::byte* maxima, const Matrix matrix) {
  const hn::ScalableTag<Bits> d;
  const std::int64_t stride = matrix.from.row_stride;
  for (std::int64_t first = 0; first < matrix.rows; first += kMxGroup, maxima += matrix.cols * sizeof(Bits)) {
    for_each_vector(d, matrix.cols, [&](std::int64_t at, auto count) HWY_ATTR {
      const std::byte* from = matrix.from.row(first) + at * sizeof(Bits);
      const auto below = [&](int rows) HWY_ATTR { return load_magnitudes(d, from + rows * stride, count); };
      auto largest = hn::Zero(d);
      std::int64_t left = std::min(kMxGroup, matrix.rows - first);
      for (; left >= 4; left -= 4, from += 4 * stride) {
        largest = hn::Max(largest, hn::Max(hn::Max(below(0), below(1)), hn::Max(below(2), below(3))));
      }
      for (; left > 0; --left, from += stride) largest = hn::Max(largest, below(0));
      lanes::store(largest, d, maxima + at * sizeof(Bits));
    });
  }
}

struct Findings {
  bool any_nan;
  bool suit_encoder;  // No maximum is infinite or a NaN, and no group with a tiny scale has anything but zeros.
};

// Gives each maximum's scale as an E8M0 code, that scale's reciprocal, and an encoder's origin.
template <DType kFrom>
HWY_FLATTEN Findings choose_scales(const Scratch scratch, std::int64_t groups, float largest_element, MxScale rule,
                                   int origin, int axis) {
  const Floats d;
  const Ints di;
  const IntVec top_exponent = hn::Set(di, static_cast<int>(numeric::bits_of(largest_element) >> 23) - 127);
  const FloatVec per_element = hn::Set(d, 1.0F / largest_element);
  constexpr int kSmallestScale = 0x00400000;
  constexpr int kInfinity = 0x7f800000;
  IntVec largest = hn::Zero(di);
  IntVec least_exponent = hn::Zero(di);
  for_each_vector(d, groups, [&](std::int64_t at, auto count) HWY_ATTR {
    const FloatVec maximum = load_floats<kFrom>(scratch.maxima + at * size_of(kFrom), count);
    const IntVec bits = hn::BitCast(di, maximum);
    IntVec code = hn::Max(hn::Sub(hn::ShiftRight<23>(bits), top_exponent), hn::Zero(di));
    if (rule == MxScale::kCeiling) {
      const IntVec needed = hn::BitCast(di, hn::Mul(maximum, per_element));
      code = hn::Min(hn::ShiftRight<23>(hn::Add(needed, hn::Set(di, 0x7fffff))), hn::Set(di, numeric::e8m0::kLargest));
      code = hn::IfThenElseZero(hn::Gt(needed, hn::Set(di, kSmallestScale)), code);
    }
    const auto is_nan = hn::Gt(bits, hn::Set(di, kInfinity));
    const IntVec inverse = hn::Max(hn::ShiftLeft<23>(hn::Sub(hn::Set(di, 254), code)), hn::Set(di, kSmallestScale));
    const IntVec reciprocal = hn::IfThenElse(is_nan, hn::Set(di, 0x7fc00000), inverse);
    lanes::store_truncated<std::uint8_t>(hn::IfThenElse(is_nan, hn::Set(di, numeric::e8m0::kNaN), code), di,
                                         scratch.codes + at);
    lanes::store(reciprocal, di, scratch.reciprocals + at);
    lanes::store_truncated<std::uint16_t>(hn::ShiftRight<16>(reciprocal), di, scratch.bf16_reciprocals + at);
    largest = hn::Max(largest, bits);
    if (origin == 0) return;
    const IntVec exponent = hn::IfThenZeroElse(hn::Eq(bits, hn::Zero(di)), hn::Sub(code, hn::Set(di, 127)));
    least_exponent = hn::Min(least_exponent, exponent);
    const IntVec origins = hn::Add(hn::ShiftLeft<7>(exponent), hn::Set(di, origin));
    if (axis == 1) return lanes::store(hn::Or(origins, hn::ShiftLeft<16>(origins)), di, scratch.origins + 2 * at);
    lanes::store_truncated<std::uint16_t>(origins, di, scratch.origins + at);
  });
  return {!hn::AllFalse(di, hn::Gt(largest, hn::Set(di, kInfinity))),
          hn::AllTrue(di, hn::And(hn::Lt(largest, hn::Set(di, kInfinity)),
                                  hn::Gt(least_exponent, hn::Set(di, kLeastScale - 1))))};
}

// Scales and encodes in one pass.
struct Encoding {
  void (*run)(const std::uint16_t* origins, const Matrix& matrix) = nullptr;
  int origin = 0;
};

#if TILEHOST_AVX2
template <DType kTo, DType kFrom, int kAxis>
HWY_FLATTEN void encode_groups(const std::uint16_t* origins, const Matrix& whole) {
  const Matrix matrix = whole;
  const ScaledEncoder<kTo> encoder;
  constexpr bool kPairs = is_packed_pair(kTo);
  const std::int64_t groups_in_row = numeric::divide_up(matrix.cols, kMxGroup);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    const std::uint16_t* next = origins + (kAxis == 1 ? 2 * row * groups_in_row : (row >> 5) * matrix.cols);
    const auto take_origins = [&]() HWY_ATTR {
      if (kAxis == 0) return lanes::load(Words(), std::exchange(next, next + hn::Lanes(Words())));
      std::int32_t twice;
      std::memcpy(&twice, std::exchange(next, next + 2), sizeof twice);
      return hn::BitCast(Words(), hn::Set(Ints(), twice));
    };
    std::byte* const to = matrix.to.row(row);
    const auto encode = [&](WordVec first, WordVec second, std::int64_t at, auto count) HWY_ATTR {
      const WordVec first_origins = take_origins();
      const bool is_one_group = kAxis == 1 && hn::Lanes(Bytes()) == kMxGroup;
      store_codes(encoder.encode(first, first_origins, second, is_one_group ? first_origins : take_origins()), kPairs,
                  to + (kPairs ? at >> 1 : at), count);
    };
    for_each_bf16_pair<kFrom>(matrix.from.row(row), matrix.cols, encode);
  }
}

template <DType kTo, DType kFrom>
Encoding encoding_for(int axis) {
  return {axis == 1 ? encode_groups<kTo, kFrom, 1> : encode_groups<kTo, kFrom, 0>, ScaledEncoder<kTo>::kOrigin};
}
#endif

template <DType kFrom>
Encoding find_encoding([[maybe_unused]] const View& elements, [[maybe_unused]] const View& src,
                       [[maybe_unused]] int axis) {
#if TILEHOST_AVX2
  if (!elements.masked && elements.axes[0].tile == 0 && steps_by(elements.axes[1], 1)) {
    if (elements.type == DType::kF8E4M3) return encoding_for<DType::kF8E4M3, kFrom>(axis);
    if (elements.type == DType::kF4E2M1x2 && src.axes[1].extent % 2 == 0) {
      return encoding_for<DType::kF4E2M1x2, kFrom>(axis);
    }
  }
#endif
  return {};
}

// A dense matrix with an entry for each group.
View per_group(const MxOutputs& out, const void* first, DType type) {
  const std::int64_t cols = out.scales.axes[1].extent;
  return {first, type, {{out.scales.axes[0].extent, cols * size_of(type)}, {cols, size_of(type)}}};
}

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

// The way for any format and any values.
HWY_NOINLINE void convert_groups(const MxOutputs& out, const View& src, int axis, const Scratch& scratch,
                                 bool any_nan) {
  const std::int64_t groups = out.scales.count();
  View per_element = per_group(out, scratch.reciprocals, DType::kF32);
  per_element.axes[axis] = {src.axes[axis].extent, 0, kMxGroup, per_element.axes[axis].stride};
  ViewBuffer buffer;
  if (axis == 1) {
    // A stage joins short rows into a long one only if each is one run.
    static_assert(kMxGroup == 2 * kRun);
    const View twice(scratch.reciprocals, DType::kF32, {{groups, 4}, {2, 0}});
    const View per_run = buffer.shaped_like(twice, DType::kF32);
    copy(per_run, twice);
    const Axis rows = {src.axes[0].extent, 2 * per_element.axes[0].stride};
    per_element = View(per_run.base, DType::kF32, {rows, {src.axes[1].extent, 0, kRun, 4}});
  }
  convert(out.elements, src, {.scale = per_element, .overflow = Overflow::kSaturate});
  if (any_nan) mark_nan_groups(out.elements, src, per_element);
}

template <DType kFrom>
void quantize_from(const MxOutputs& out, const View& src, int axis, MxScale rule) {
  using Bits = hwy::SignedFromSize<size_of(kFrom)>;
  const std::int64_t groups = out.scales.count();
  if (groups <= 0) return;
  const Scratch scratch(groups);
  const Matrix matrix(out.elements, src, axis);
  const Encoding encoding = find_encoding<kFrom>(out.elements, src, axis);
  (axis == 1 ? maxima_along_rows<Bits> : maxima_down_columns<Bits>)(scratch.maxima, matrix);
  const Findings found =
      choose_scales<kFrom>(scratch, groups, numeric::largest_finite(out.elements.type), rule, encoding.origin, axis);
  if (encoding.run != nullptr && found.suit_encoder) {
    encoding.run(scratch.origins, matrix);
  } else {
    convert_groups(out, src, axis, scratch, found.any_nan);
  }

  const auto deliver = [&](const View& to, const void* first, DType type, Rounding rounding) {
    // A conversion also makes NaNs quiet.
    if (to.type != type || (found.any_nan && size_of(type) > 1)) {
      return convert(to, per_group(out, first, type), {.rounding = rounding});
    }
    const bool dense = steps_by(to.axes[1], size_of(type)) && steps_by(to.axes[0], to.axes[1].extent * size_of(type));
    if (!dense || to.masked) return copy(to, per_group(out, first, type));
    std::memcpy(to.base, first, groups * size_of(type));
  };
  deliver(out.maxima, scratch.maxima, kFrom, Rounding::kTowardZero);
  if (out.reciprocals.type == DType::kBF16) {
    deliver(out.reciprocals, scratch.bf16_reciprocals, DType::kBF16, Rounding::kNearestEven);
  } else {
    deliver(out.reciprocals, scratch.reciprocals, DType::kF32, Rounding::kNearestEven);
  }
  deliver(out.scales, scratch.codes, out.scales.type, Rounding::kNearestEven);
}

}  // namespace

void quantize_groups(const MxOutputs& out, const View& src, int axis, MxScale rule) {
  if (src.type == DType::kF32) return quantize_from<DType::kF32>(out, src, axis, rule);
  if (src.type == DType::kF16) return quantize_from<DType::kF16>(out, src, axis, rule);
  quantize_from<DType::kBF16>(out, src, axis, rule);
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {
namespace {

HWY_EXPORT(quantize_groups);

void dispatch(const MxOutputs& out, const View& src, int axis, MxScale rule) {
  HWY_DYNAMIC_DISPATCH(quantize_groups)(out, src, axis, rule);
}

}  // namespace
}  // namespace conversion

void quantize_mx(const MxOutputs& out, const View& src, int axis, MxScale rule) {
  conversion::dispatch(out, src, axis, rule);
}

}  // namespace tilehost::engine
#endif
