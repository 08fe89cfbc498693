// Times EV configs of many types, layouts and channel counts against a memcpy of their bytes, and lists the slowest.
#include <EvTensorAbi.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "../breadth/kernels/floors.hpp"
#include "tilehost/ev.h"

namespace {

struct Type {
  const char* name;
  sima_ev_dtype code;
  std::int64_t size;
};
constexpr Type kFloats[] = {
    {"f32", SIMA_EV_DTYPE_FP32, 4}, {"f16", SIMA_EV_DTYPE_FP16, 2}, {"bf16", SIMA_EV_DTYPE_BF16, 2}};
constexpr Type kIntegers[] = {
    {"i8", SIMA_EV_DTYPE_INT8, 1}, {"i16", SIMA_EV_DTYPE_INT16, 2}, {"i32", SIMA_EV_DTYPE_INT32, 4}};

enum Layout : std::uint8_t { kHwc, kChw, kTiles, kBlocks };
constexpr const char* kLayoutNames[] = {"HWC", "CHW", "tiles", "blocks"};

constexpr std::int64_t kMovedBytes = 120 << 20, kRoom = 400 << 20, kWidth = 500, kTileChannels = 48;
constexpr std::uint64_t kInput = 1ULL << 32, kOutput = 2ULL << 32, kScales = 3ULL << 32, kZeroPoints = 4ULL << 32;
constexpr double kAim = 3;

struct Tensor {
  Type type;
  Layout layout;

  bool is_tiled() const { return layout >= kTiles; }
  std::int64_t pixel_bytes(std::int64_t channels) const {
    return (layout == kBlocks ? (channels + 15) / 16 * 16 : channels) * type.size;
  }

  sima_ev_tensor_desc describe(std::uint64_t address, std::int64_t height, std::int64_t channels) const {
    sima_ev_tensor_desc desc = {};
    desc.dtype = type.code;
    desc.storage = {address, kRoom, 0, 0, 0, 0};
    desc.logical = {3, {}, {}, {height, kWidth, channels}, {}};
    const std::int64_t pixel = layout == kHwc ? channels * type.size : type.size;
    const std::int64_t strides[] = {kWidth * pixel, pixel, layout == kHwc ? type.size : height * kWidth * pixel};
    if (is_tiled()) {
      desc.physical_kind = SIMA_EV_LAYOUT_TILED;
      desc.physical.tiled = {3, {}, {}, {}, {}, {23, 40, std::min(channels, kTileChannels)}, 0, 0};
      if (layout == kBlocks) desc.physical.tiled.flags = TILEHOST_EV_TILED_CBLOCK16;
    } else {
      std::ranges::copy(strides, desc.logical.strides_bytes);
    }
    return desc;
  }
};

class Sweep {
 public:
  Sweep() {
    // Ordinary numbers in every type.
    std::ranges::generate(input_, [at = 0]() mutable { return 0x3c00 + at++ % 1000; });
    std::iota(scales_.begin(), scales_.end(), 1.0F);
    std::iota(zero_points_.begin(), zero_points_.end(), -40);
  }

  void time_both_ways(Tensor reals, Tensor integers, std::int64_t channels, bool per_axis) {
    time(reals, integers, true, channels, per_axis);
    time(integers, reals, false, channels, per_axis);
  }

  void print() {
    std::ranges::sort(rows_, std::greater());
    for (const auto& [ratio, name] : rows_) fmt::print("{:5.1f}  {}\n", ratio, name);
    const auto over = std::ranges::count_if(rows_, [](const auto& row) { return row.first > kAim; });
    fmt::print("{} of {} take over {} copies; the median takes {:.1f}\n", over, rows_.size(), kAim,
               rows_[rows_.size() / 2].first);
  }

 private:
  void time(Tensor from, Tensor to, bool quantizes, std::int64_t channels, bool per_axis) {
    const std::int64_t row_bytes = kWidth * (from.pixel_bytes(channels) + to.pixel_bytes(channels));
    const std::int64_t height = kMovedBytes / row_bytes;
    sima_ev_quantize_config_v1 config = {};
    const sima_ev_op_type op = quantizes ? (to.is_tiled() ? SIMA_EV_OP_QUANTTESS : SIMA_EV_OP_QUANTIZE)
                                         : (from.is_tiled() ? SIMA_EV_OP_DETESSDEQUANT : SIMA_EV_OP_DEQUANTIZE);
    config.hdr = {SIMA_EV_ABI_VERSION_1, static_cast<std::uint16_t>(op), 0, 1, 1, {}};
    config.input = from.describe(kInput, height, channels);
    config.output = to.describe(kOutput, height, channels);
    sima_ev_quant_desc& quant = (quantizes ? config.output : config.input).quant;
    quant = {SIMA_EV_QUANT_PER_TENSOR_AFFINE, 0, 3, 3, 0, 0, 0, 0};
    if (per_axis)
      quant = {SIMA_EV_QUANT_PER_AXIS_AFFINE, 2, 0, 0, kScales, kZeroPoints, static_cast<std::uint32_t>(channels), 0};
    sima_ev_detessdequant_config_v1 heads = {};
    heads.hdr = config.hdr;
    heads.inputs.count = heads.outputs.count = 1;
    heads.inputs.desc[0] = config.input;
    heads.outputs.desc[0] = config.output;
    heads.params[0].fp16_output = to.type.code == SIMA_EV_DTYPE_FP16 ? 1 : 0;
    const double seconds = op == SIMA_EV_OP_DETESSDEQUANT ? seconds_of(heads) : seconds_of(config);
    rows_.emplace_back(seconds / floor_,
                       fmt::format("{} {} to {} {}, {} channels{}", from.type.name, kLayoutNames[from.layout],
                                   to.type.name, kLayoutNames[to.layout], channels, per_axis ? ", per axis" : ""));
  }

  template <typename Config>
  double seconds_of(const Config& config) {
    const tilehost_ev_region regions[] = {{kInput, input_.data(), kRoom},
                                          {kOutput, output_.data(), kRoom},
                                          {kScales, scales_.data(), 4 * scales_.size()},
                                          {kZeroPoints, zero_points_.data(), 4 * zero_points_.size()}};
    return harness::BestSeconds([&] {
      if (tilehost_ev_run(&config, sizeof config, regions, std::size(regions)) != 0)
        throw std::runtime_error(tilehost_ev_error());
    });
  }

  std::vector<std::uint16_t> input_ = std::vector<std::uint16_t>(kRoom / 2);
  std::vector<char> output_ = std::vector<char>(kRoom);
  std::vector<float> scales_ = std::vector<float>(128);
  std::vector<std::int32_t> zero_points_ = std::vector<std::int32_t>(128);
  double floor_ = floors::Bytes(kMovedBytes);
  std::vector<std::pair<double, std::string>> rows_;
};

}  // namespace

int main() {
  Sweep sweep;
  for (const std::int64_t channels : {7, 64, 85}) {
    for (const Type& real : kFloats) {
      for (const Type& integer : kIntegers) {
        for (const auto& [outside, inside] :
             {std::pair{kHwc, kHwc}, {kChw, kHwc}, {kHwc, kTiles}, {kChw, kTiles}, {kHwc, kBlocks}}) {
          for (const bool per_axis : {false, true})
            sweep.time_both_ways({real, outside}, {integer, inside}, channels, per_axis);
        }
      }
    }
  }
  sweep.print();
}
