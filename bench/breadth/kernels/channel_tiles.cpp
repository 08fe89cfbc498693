// EV: quantizes 85 channels of bf16, each by its own scale, into tiles of 48.
#include "floors.hpp"

#include <EvTensorAbi.h>

#include <cmath>

#include "tilehost/ev.h"
#include "tilehost/numeric/floats.hpp"

using tilehost::numeric::BFloat16;

constexpr int kHeight = 960, kWidth = 500, kChannels = 85, kCount = kHeight * kWidth * kChannels;
constexpr int kTileHeight = 24, kTileWidth = 40, kTileChannels = 48;
constexpr uint64_t kInput = 1ULL << 32, kOutput = 2ULL << 32, kScales = 3ULL << 32, kZeroPoints = 4ULL << 32;

int main() {
  std::vector<BFloat16> x = harness::Values<BFloat16>(kCount, 1);
  std::vector<int8_t> y(kCount);
  float scales[kChannels];
  int32_t zero_points[kChannels];
  for (int i = 0; i < kChannels; ++i) scales[i] = 1.0f + i % 7, zero_points[i] = i % 5;
  sima_ev_quantize_config_v1 config = {};
  config.hdr = {SIMA_EV_ABI_VERSION_1, SIMA_EV_OP_QUANTTESS, 0, 1, 1, {}};
  config.input.dtype = SIMA_EV_DTYPE_BF16;
  config.input.storage = {kInput, 2 * kCount, 0, 0, 0, 0};
  config.input.logical = {3, {}, {}, {kHeight, kWidth, kChannels}, {kWidth * kChannels * 2, kChannels * 2, 2}};
  config.output.dtype = SIMA_EV_DTYPE_INT8;
  config.output.storage = {kOutput, kCount, 0, 0, 0, 0};
  config.output.logical = {3, {}, {}, {kHeight, kWidth, kChannels}, {}};
  config.output.physical_kind = SIMA_EV_LAYOUT_TILED;
  config.output.physical.tiled = {3, {}, {}, {}, {}, {kTileHeight, kTileWidth, kTileChannels}, 0, 0};
  config.output.quant = {SIMA_EV_QUANT_PER_AXIS_AFFINE, 2, 0, 0, kScales, kZeroPoints, kChannels, 0};
  const tilehost_ev_region regions[] = {{kInput, x.data(), 2 * kCount},
                                        {kOutput, y.data(), kCount},
                                        {kScales, scales, sizeof scales},
                                        {kZeroPoints, zero_points, sizeof zero_points}};
  size_t wrong = 0;
  const double seconds = harness::BestSeconds([&] { wrong += tilehost_ev_run(&config, sizeof config, regions, 4); });

  const int8_t* next = y.data();
  const auto check_tile = [&](int first, int top, int left) {
    for (int row = top; row < top + kTileHeight; ++row) {
      for (int column = left; column < std::min(left + kTileWidth, kWidth); ++column) {
        for (int i = first; i < std::min(first + kTileChannels, kChannels); ++i) {
          wrong += *next++ != std::rint(x[(row * kWidth + column) * kChannels + i] * scales[i]) + zero_points[i];
        }
      }
    }
  };
  for (int first = 0; first < kChannels; first += kTileChannels) {
    for (int top = 0; top < kHeight; top += kTileHeight) {
      for (int left = 0; left < kWidth; left += kTileWidth) check_tile(first, top, left);
    }
  }
  return floors::Report("channel_tiles", seconds, floors::Bytes(3 * size_t{kCount}), wrong);
}
