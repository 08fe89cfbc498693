// EV: quantizes a three-channel image into tiles that do not divide it. `padded_image` has 16 channels there.
#include "floors.hpp"

#include <EvTensorAbi.h>

#include <string>

#include "tilehost/ev.h"

constexpr int kHeight = 2160, kWidth = 3840, kCount = kHeight * kWidth * 3, kTileHeight = 37, kTileWidth = 53;
constexpr uint64_t kInput = 1ULL << 32, kOutput = 2ULL << 32;

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "image_tiles";
  const bool padded = name == "padded_image";
  const int record = padded ? 16 : 3;
  std::vector<float> x = harness::Values<float>(kCount, 1);
  std::vector<int8_t> y(size_t{kHeight} * kWidth * record);
  sima_ev_quantize_config_v1 config = {};
  config.hdr = {SIMA_EV_ABI_VERSION_1, SIMA_EV_OP_QUANTTESS, 0, 1, 1, {}};
  config.input.dtype = SIMA_EV_DTYPE_FP32;
  config.input.storage = {kInput, 4 * kCount, 0, 0, 0, 0};
  config.input.logical = {3, {}, {}, {kHeight, kWidth, 3}, {kWidth * 12, 12, 4}};
  config.output.dtype = SIMA_EV_DTYPE_INT8;
  config.output.storage = {kOutput, y.size(), 0, 0, 0, 0};
  config.output.logical = {3, {}, {}, {kHeight, kWidth, 3}, {}};
  config.output.physical_kind = SIMA_EV_LAYOUT_TILED;
  config.output.physical.tiled = {3, {}, {}, {}, {}, {kTileHeight, kTileWidth, 3}, 0, 0};
  if (padded) config.output.physical.tiled.flags = TILEHOST_EV_TILED_PADDED_C16;
  config.output.quant = {SIMA_EV_QUANT_PER_TENSOR_AFFINE, 0, 8, 3, 0, 0, 0, 0};
  const tilehost_ev_region regions[] = {{kInput, x.data(), 4 * kCount}, {kOutput, y.data(), y.size()}};
  size_t wrong = 0;
  const double seconds = harness::BestSeconds([&] { wrong += tilehost_ev_run(&config, sizeof config, regions, 2); });

  const int8_t* next = y.data();
  for (int top = 0; top < kHeight; top += kTileHeight) {
    for (int left = 0; left < kWidth; left += kTileWidth) {
      for (int row = top; row < std::min(top + kTileHeight, kHeight); ++row) {
        for (int column = left; column < std::min(left + kTileWidth, kWidth); ++column) {
          for (int i = 0; i < record; ++i) wrong += *next++ != (i < 3 ? x[(row * kWidth + column) * 3 + i] * 8 + 3 : 0);
        }
      }
    }
  }
  return floors::Report(name.c_str(), seconds, floors::Bytes(4 * x.size() + y.size()), wrong);
}
