#include "tilehost/dialects/ascendc/cube/image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tilehost/dialects/ascendc/cube/fractals.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

using AscendC::AippInputFormat;
using AscendC::LoadImageToLocalParams;
using engine::View;

constexpr const char* kCall = "LoadImageToLocal";

enum PaddingMode : std::uint32_t { kConstant, kNearest, kBlock, kMirror };

struct ImageRegisters {
  std::optional<ImageSource> source;
};

// One colour of the cropped picture, as [height, width].
Operand channel_of(const ImageSource& source, const LoadImageToLocalParams& crop, int channel) {
  const AscendC::AippSwapParams& swaps = source.params.swapParams;
  const auto plane = [&](void* data, std::int64_t offset, Axis down, Axis across) {
    offset += down.offset(crop.vertStartPos) + across.offset(crop.horizStartPos);
    return operand_of({static_cast<std::byte*>(data) + offset, DType::kU8, false}, Use::kRead, {down, across});
  };
  const bool is_rgb = source.format == AippInputFormat::RGB888_U8 || source.format == AippInputFormat::XRGB8888_U8;
  if (!is_rgb && channel > 0) {
    // A square of four pixels shares its U and V.
    return plane(source.second_plane, swaps.isSwapUV ? 2 - channel : channel - 1,
                 {crop.vertSize, 0, 2, crop.srcHorizSize}, {crop.horizSize, 0, 2, 2});
  }
  const std::int64_t pixel = !is_rgb ? 1 : source.format == AippInputFormat::RGB888_U8 ? 3 : 4;
  return plane(source.first_plane,
               (is_rgb && swaps.isSwapRB ? 2 - channel : channel) + (pixel == 4 && swaps.isSwapAX ? 1 : 0),
               {crop.vertSize, crop.srcHorizSize * pixel}, {crop.horizSize, pixel});
}

// Fills both margins of one axis from the picture between them.
void extend(const View& image, int axis, std::int64_t before, std::int64_t after, std::uint32_t mode) {
  const std::int64_t end = image.axes[axis].extent - after;
  const auto fill = [&](std::int64_t first, std::int64_t count, std::int64_t from) {
    View source = slice(image, axis, from, count);
    source.axes[axis].stride *= mode == kNearest ? 0 : mode == kBlock ? 1 : -1;
    if (count > 0) engine::copy(slice(image, axis, first, count), source);
  };
  fill(0, before, mode == kMirror ? 2 * before - 1 : before);
  fill(end, after, mode == kBlock ? end - after : end - 1);
}

// The operands are the feature map, as [height, width, channel], and each colour.
struct Preprocess {
  ImageSource source;
  LoadImageToLocalParams crop;
  int colours;

  void operator()(const Operand* operands) const {
    const View& map = operands[0].view;
    const auto& [pad, swaps, line, dtc, channel_pad, colour_space] = source.params;
    const std::uint64_t constants[] = {pad.paddingValueCh0, pad.paddingValueCh1, pad.paddingValueCh2,
                                       pad.paddingValueCh3};
    const std::int32_t means[] = {dtc.dtcMeanCh0, dtc.dtcMeanCh1, dtc.dtcMeanCh2};
    const half minima[] = {dtc.dtcMinCh0, dtc.dtcMinCh1, dtc.dtcMinCh2};
    const half factors[] = {dtc.dtcVarCh0, dtc.dtcVarCh1, dtc.dtcVarCh2};
    engine::fill(map, channel_pad.cPaddingValue);
    for (int channel = 0; channel < colours; ++channel) {
      const View plane(map.base + channel * map.axes[2].stride, map.type, {map.axes[0], map.axes[1]});
      if (pad.paddingMode == kConstant) engine::fill(plane, constants[channel]);
      engine::Conversion conversion = {.overflow = engine::Overflow::kSaturate};
      if (map.type != DType::kU8) conversion.source_zero_point = means[channel];
      if (map.type == DType::kF16) {
        conversion.bias = static_cast<float>(minima[channel]);
        conversion.scale = static_cast<float>(factors[channel]);
      }
      engine::convert(slice(slice(plane, 0, crop.topPadSize, crop.vertSize), 1, crop.leftPadSize, crop.horizSize),
                      operands[1 + channel].view, conversion);
    }
    if (pad.paddingMode == kConstant) return;
    extend(map, 1, crop.leftPadSize, crop.rightPadSize, pad.paddingMode);
    extend(map, 0, crop.topPadSize, crop.botPadSize, pad.paddingMode);
  }
};

// The rule that the call breaks, if any.
const char* fault_of(const ImageSource& source, LocalRef to, const LoadImageToLocalParams& crop) {
  const std::uint32_t mode = source.params.paddingParams.paddingMode;
  if (source.params.cscParams.isEnableCsc) return "colour space conversion is not implemented";
  if (source.output != to.type()) return "the destination must have the type given to SetAippFunctions";
  if (mode > kMirror) return "paddingMode must be from 0 to 3";
  if (mode == kConstant && crop.topPadSize + crop.botPadSize > 0)
    return "constant padding is for the left and right only";
  if (mode >= kBlock && (std::max(crop.leftPadSize, crop.rightPadSize) > crop.horizSize ||
                         std::max(crop.topPadSize, crop.botPadSize) > crop.vertSize)) {
    return "a block of padding cannot be larger than the picture";
  }
  if (source.format != AippInputFormat::YUV420SP_U8) return nullptr;
  if (source.second_plane == nullptr) return "YUV420SP needs a second plane";
  const bool is_odd = (crop.horizStartPos | crop.vertStartPos | crop.srcHorizSize) % 2 != 0;
  return is_odd ? "YUV420SP needs an even start and source width" : nullptr;
}

}  // namespace

void set_image_source(const ImageSource& source) { Core::current().registers<ImageRegisters>().source = source; }

void load_image(LocalRef to, LoadImageToLocalParams params) {
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kCube)) return;
  require_space(kCall, "its destination", to, Space::kL1);
  const std::optional<ImageSource>& source = core.registers<ImageRegisters>().source;
  if (!source) device::fail_constraint("LoadImageToLocal needs SetAippFunctions first");
  if (source->params.singleLineParams.isSingleLineCopy) params.vertSize = 1;
  if (params.horizSize == 0 || params.vertSize == 0) return;
  if (const char* fault = fault_of(*source, to, params)) device::fail_constraint(fmt::format("{}: {}", kCall, fault));

  const std::int64_t size = to.element_size();
  const std::int64_t pixel = source->params.cPaddingParams.cPaddingMode == 0 ? kBlockBytes : 4 * size;
  const std::int64_t width = params.leftPadSize + params.horizSize + params.rightPadSize;
  const std::int64_t height = params.topPadSize + params.vertSize + params.botPadSize;
  const int colours = source->format == AippInputFormat::YUV400_U8 ? 1 : 3;
  Operand operands[4] = {
      loaded_operand(core, kCall, to, {{height, width * pixel}, {width, pixel}, {pixel / size, size}})};
  for (int channel = 0; channel < colours; ++channel) operands[1 + channel] = channel_of(*source, params, channel);
  core.issue({kCall, Pipe::kMte2, Dataflow::kGather}, std::span(operands, 1 + colours),
             Preprocess{*source, params, colours});
}

}  // namespace tilehost::ascendc
