#include "tilehost/engine/channel_blocks.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/convert/channel_blocks.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/convert/writer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {
namespace {

using enum DType;

constexpr std::int64_t kLine = 64;
constexpr std::int64_t kLinePixels = kLine / kRun;
constexpr std::int64_t kPrefetchedBytes = 1 << 14;

// The box's views are the destination, the source, the scales and the zero points. Its loops are blocks, then pixels.
template <DType kTo, DType kFrom>
HWY_FLATTEN void quantize(const Box& box, const Pass& pass, Stores stores) {
  constexpr std::int64_t kSize = size_of(kFrom);
  const Writer<kTo, false> writer(pass);
  const Loop blocks = box.loops[0];
  const std::int64_t pixels = box.loops[1].extent;
  const std::int64_t pitch = box.loops[1].strides[1];
  for_each_base<4>(box, 2, [&](std::byte* const* bases) HWY_ATTR {
    const std::byte* const scales = bases[2];
    const std::byte* const zero_points = bases[3];
    // kCount vectors, from the `first`th byte of the block's output.
    const auto write = [&]<int kCount>(std::byte* to, const std::byte* from, std::int64_t block,
                                       std::int64_t first) HWY_ATTR {
      const auto lane = [first](int k) { return (first + k * kWidth) % kRun; };
      FloatVec values[kCount];
      for_each_of(values, [&](FloatVec& v, int k) HWY_ATTR {
        v = load_floats<kFrom>(from + (first + k * kWidth) / kRun * pitch + lane(k) * kSize, lanes::kAllLanes) *
            lanes::load(Floats(), scales + block * blocks.strides[2] + lane(k) * 4);
      });
      writer.write(values, to + first, lanes::kAllLanes, [&](auto& whole) HWY_ATTR {
        for_each_of(whole, [&](IntVec& v, int k) HWY_ATTR {
          v = v + lanes::load(Ints(), zero_points + block * blocks.strides[3] + lane(k) * 4);
        });
      });
    };
    std::byte* to = bases[0];
    const std::byte* from = bases[1];
    for (std::int64_t left = pixels; left > 0;) {
      const bool starts_line = reinterpret_cast<std::uintptr_t>(to) % kLine < kRun;
      if (left < kLinePixels || (stores == Stores::kStreaming && !starts_line)) [[unlikely]] {
        for (std::int64_t block = 0; block < blocks.extent; ++block) {
          for (std::int64_t at = 0; at < kRun; at += kWidth) {
            write.template operator()<1>(to + block * blocks.strides[0], from + block * blocks.strides[1], block, at);
          }
        }
        --left, to += kRun, from += pitch;
        continue;
      }
      for (std::int64_t block = 0; block < blocks.extent; ++block) {
        // Blocks share the prefetching of a line's pixels, so that it runs through memory in order.
#pragma GCC unroll 4
        for (std::int64_t at = 0; at < kLine * kSize; at += kLine) {
          __builtin_prefetch(from + kPrefetchedBytes + block * kLine * kSize + at);
        }
        alignas(kLine) std::byte line[kLine];
#pragma GCC unroll 4
        for (std::int64_t at = 0; at < kLine; at += kGroupVectors * kWidth) {
          write.template operator()<kGroupVectors>(line, from + block * blocks.strides[1], block, at);
        }
        std::byte* const place = to + block * blocks.strides[0];
        const bool streams = stores == Stores::kStreaming && reinterpret_cast<std::uintptr_t>(place) % kLine == 0;
#pragma GCC unroll 4
        for (std::int64_t at = 0; at < kLine; at += 4 * kWidth) {
          const IntVec bytes = lanes::load(Ints(), line + at);
          streams ? hn::Stream(bytes, Ints(), reinterpret_cast<std::int32_t*>(place + at))
                  : lanes::store(bytes, Ints(), place + at);
        }
      }
      left -= kLinePixels, to += kLine, from += kLinePixels * pitch;
    }
  });
}

template <DType kTo>
void quantize_to(const Box& box, const Pass& pass, Stores stores) {
  if (pass.from_type == kF32) return quantize<kTo, kF32>(box, pass, stores);
  (pass.from_type == kF16 ? quantize<kTo, kF16> : quantize<kTo, kBF16>)(box, pass, stores);
}

// The same, with biases for zero points. If it streams, the destination is f32 in whole lines.
template <DType kTo, DType kFrom, Stores kStores>
HWY_FLATTEN void dequantize(const Box& box, const Pass& pass) {
  const Floats d;
  const Writer<kTo, false> writer(pass);
  const Loop blocks = box.loops[0];
  const Loop pixels = box.loops[1];
  for_each_base<4>(box, 2, [&](std::byte* const* bases) HWY_ATTR {
    const std::array<std::byte*, 4> firsts = {bases[0], bases[1], bases[2], bases[3]};
    for (std::int64_t pixel = 0; pixel < pixels.extent; ++pixel) {
      for (std::int64_t block = 0; block < blocks.extent; ++block) {
        const auto at = [&](int view) {
          return firsts[view] + pixel * pixels.strides[view] + block * blocks.strides[view];
        };
        __builtin_prefetch(at(1) + kPrefetchedBytes / 8);
        if (kStores == Stores::kCached) __builtin_prefetch(at(0) + kPrefetchedBytes / 4);
        for (std::int64_t lane = 0; lane < kRun; lane += kWidth) {
          const FloatVec value = load_floats<kFrom>(at(1) + lane, lanes::kAllLanes) - lanes::load(d, at(3) + lane * 4);
          FloatVec quotient[] = {value / lanes::load(d, at(2) + lane * 4)};
          if constexpr (kStores == Stores::kStreaming) {
            hn::Stream(quotient[0], d, reinterpret_cast<float*>(at(0)) + lane);
          } else {
            writer.write(quotient, at(0) + lane * size_of(kTo), lanes::kAllLanes, nullptr);
          }
        }
      }
    }
  });
}

template <DType kFrom>
void dequantize_from(const Box& box, const Pass& pass, Stores stores) {
  constexpr Stores kCached = Stores::kCached;
  if (stores == Stores::kStreaming) return dequantize<kF32, kFrom, Stores::kStreaming>(box, pass);
  if (pass.to_type == kF32) return dequantize<kF32, kFrom, kCached>(box, pass);
  (pass.to_type == kF16 ? dequantize<kF16, kFrom, kCached> : dequantize<kBF16, kFrom, kCached>)(box, pass);
}

}  // namespace

void convert_box(const Box& box, const Pass& pass, Stores stores) {
  if (size_of(pass.from_type) == 1)
    return (pass.from_type == kI8 ? dequantize_from<kI8> : dequantize_from<kU8>)(box, pass, stores);
  (pass.to_type == kI8 ? quantize_to<kI8> : quantize_to<kU8>)(box, pass, stores);
}

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace conversion {
namespace {

HWY_EXPORT(convert_box);

// A parameter as a view that has a value for each of a block's channels.
template <typename T>
class PerChannel {
 public:
  PerChannel(const Parameter<T>& parameter, const View& shape) : view_(parameter.view) {
    if (view_ != nullptr) return;
    std::fill_n(values_, kRun, parameter.value);
    spread_ = View::broadcast(values_, DType::kU32, shape);
    spread_.axes[shape.rank - 1].stride = sizeof(T);
    view_ = &spread_;
  }

  const View* view() const { return view_; }

 private:
  const View* view_;
  alignas(64) T values_[kRun];
  View spread_;
};

bool is_byte(DType type) { return type == DType::kI8 || type == DType::kU8; }

bool is_float(DType type) { return type == DType::kF32 || type == DType::kF16 || type == DType::kBF16; }

bool only_quantizes(DType to, DType from, const Conversion& conversion) {
  return is_byte(to) && is_float(from) && !conversion.bias.given && !conversion.divide &&
         is_fused_for_integers(conversion.rounding);
}

bool only_dequantizes(DType to, DType from, const Conversion& conversion) {
  const bool rounds_simply = to == DType::kF32 || conversion.rounding == Rounding::kNearestEven;
  return is_float(to) && is_byte(from) && rounds_simply && conversion.divide &&
         conversion.overflow == Overflow::kNatural && !conversion.shift.given && !conversion.source_zero_point.given;
}

bool fills_lines(const View& view) {
  auto bits = reinterpret_cast<std::intptr_t>(view.base);
  for (int axis = 0; axis + 1 < view.rank; ++axis) bits |= view.axes[axis].stride;
  return bits % 64 == 0;
}

bool convert_views(const View& dst, const View& src, const Conversion& conversion, Stores stores) {
  const int last = src.rank - 1;
  if (last < 2 || src.axes[last].extent != kRun || src.count() <= 0) return false;
  if (!conversion.scale.given || conversion.offset.given || conversion.relu || conversion.integral) return false;
  const bool quantizes = only_quantizes(dst.type, src.type, conversion) && dst.axes[last - 2].stride == kRun;
  if (!quantizes) {
    if (dst.type != DType::kF32 || !fills_lines(dst)) stores = Stores::kCached;
    // Short of streaming, `convert` is quicker on one row.
    const bool is_one_row = last == 2 && src.axes[1].extent == 1;
    if (!only_dequantizes(dst.type, src.type, conversion) || (is_one_row && stores == Stores::kCached)) return false;
  }
  const PerChannel scales(conversion.scale, src);
  const PerChannel zero_points(conversion.zero_point, src);
  const PerChannel biases(conversion.bias, src);
  const View* const views[] = {&dst, &src, scales.view(), quantizes ? zero_points.view() : biases.view()};
  Box box;
  box.rank = last;
  for (std::size_t index = 0; index < std::size(views); ++index) {
    const View& view = *views[index];
    const bool tiled = std::any_of(view.axes, view.axes + view.rank, [](const Axis& axis) { return axis.tile != 0; });
    if (tiled || view.masked || view.axes[last].stride != view.element_size()) return false;
    if (index >= 2 && view.axes[last - 2].stride != 0) return false;
    box.bases[index] = view.base;
    for (int level = 0; level < last; ++level) {
      box.loops[level].extent = src.axes[last - 1 - level].extent;
      box.loops[level].strides[index] = view.axes[last - 1 - level].stride;
    }
  }
  Plan plan;
  Pass pass;
  make_plan(dst.type, src.type, conversion, plan, pass);
  pass.rounding = conversion.rounding;
  HWY_DYNAMIC_DISPATCH(convert_box)(box, pass, stores);
  return true;
}

}  // namespace
}  // namespace conversion

bool convert_channel_blocks(const View& dst, const View& src, const Conversion& conversion, Stores stores) {
  using conversion::kRun;
  const bool one_row = src.rank == 1 && src.axes[0].extent % kRun == 0 && (src.axes[0].tile | dst.axes[0].tile) == 0;
  if (!one_row || conversion.scale.view != nullptr || conversion.zero_point.view != nullptr ||
      conversion.bias.view != nullptr || dst.masked) {
    return conversion::convert_views(dst, src, conversion, stores);
  }
  const auto one_block = [](const View& row) {
    const Axis& axis = row.axes[0];
    return View(row.base, row.type, {{axis.extent / kRun, kRun * axis.stride}, {1, 0}, {kRun, axis.stride}});
  };
  return conversion::convert_views(one_block(dst), one_block(src), conversion, stores);
}

}  // namespace tilehost::engine
#endif
