// Results worked out by hand: a round trip would pass with the wrong scale direction or tile order.
#include <cfenv>
#include <cmath>
#include <numeric>

#include "sima_ev/configs.hpp"

namespace tilehost::testing {
namespace {

using Int8s = std::vector<std::int8_t>;
using Floats = std::vector<float>;

Bytes counting(int count) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), 1);
  return bytes;
}

Bytes quantized(const Floats& values, sima_ev_quant_desc quant, std::uint32_t round_mode,
                std::uint32_t saturate_mode = 0) {
  Memory memory;
  const Index sizes = {std::ssize(values)};
  auto config = config_of(SIMA_EV_OP_QUANTIZE, memory.dense(SIMA_EV_DTYPE_FP32, sizes, bytes_of(values)),
                          memory.dense(SIMA_EV_DTYPE_INT8, sizes));
  config.output.quant = quant;
  config.round_mode = round_mode;
  config.saturate_mode = saturate_mode;
  EXPECT_EQ(memory.run(config), 0) << tilehost_ev_error();
  return memory.at(config.output.storage.addr);
}

TEST(EvQuantize, MultipliesRoundsThenAddsTheZeroPoint) {
  const Floats values = {0.25F, 0.75F, -0.25F, -0.8F, 1.3F};
  const sima_ev_quant_desc quant = per_tensor(2, 1);
  EXPECT_EQ(quantized(values, quant, SIMA_EV_ROUND_DEFAULT), bytes_of(Int8s{1, 3, 1, -1, 4}));
  EXPECT_EQ(quantized(values, quant, SIMA_EV_ROUND_TO_EVEN), bytes_of(Int8s{1, 3, 1, -1, 4}));
  EXPECT_EQ(quantized(values, quant, SIMA_EV_ROUND_TO_ZERO), bytes_of(Int8s{1, 2, 1, 0, 3}));
  EXPECT_EQ(quantized(values, quant, SIMA_EV_ROUND_TO_POS_INF), bytes_of(Int8s{2, 3, 1, 0, 4}));
  EXPECT_EQ(quantized(values, quant, SIMA_EV_ROUND_TO_NEG_INF), bytes_of(Int8s{1, 2, 0, -1, 3}));
}

TEST(EvQuantize, SaturationModes) {
  const Floats values = {-200, 200, NAN, INFINITY};
  EXPECT_EQ(quantized(values, per_tensor(1, 5), 0), bytes_of(Int8s{-128, 127, 5, 127}));
  EXPECT_EQ(quantized(values, per_tensor(1, 5), 0, TILEHOST_EV_SATURATE_SYMMETRIC), bytes_of(Int8s{-127, 127, 5, 127}));
  EXPECT_EQ(quantized(values, per_tensor(1, 5), 0, TILEHOST_EV_SATURATE_WRAP), bytes_of(Int8s{61, -51, 5, 4}));
}

TEST(EvQuantize, IgnoresAndKeepsTheCallersRoundingMode) {
  std::fesetround(FE_UPWARD);
  const Bytes result = quantized({0.25F, 2.5F}, per_tensor(1, 0), 0);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(result, (Bytes{0, 2}));
}

TEST(EvQuantize, EachChannelOfAnImageHasItsOwnParameters) {
  Memory memory;
  auto config = config_of(SIMA_EV_OP_QUANTIZE, memory.dense(SIMA_EV_DTYPE_FP32, {21, 53, 3}, bytes_of(Floats(3339, 2))),
                          memory.dense(SIMA_EV_DTYPE_INT8, {21, 53, 3}));
  config.output.quant = {SIMA_EV_QUANT_PER_AXIS_AFFINE,
                         2,
                         0,
                         0,
                         memory.add(bytes_of(Floats{1, 10, 20})),
                         memory.add(bytes_of(std::vector{1, 2, 3})),
                         3,
                         0};
  ASSERT_EQ(memory.run(config), 0) << tilehost_ev_error();
  Bytes expected;
  for (int pixel = 0; pixel < 21 * 53; ++pixel) expected.insert(expected.end(), {3, 22, 43});
  EXPECT_EQ(memory.at(config.output.storage.addr), expected);
}

TEST(EvDequantize, SubtractsExactlyThenDivides) {
  Memory memory;
  const std::vector<std::int32_t> values = {INT32_MAX, INT32_MAX - 9, INT32_MIN};
  auto config = config_of<sima_ev_dequantize_config_v1>(SIMA_EV_OP_DEQUANTIZE,
                                                        memory.dense(SIMA_EV_DTYPE_INT32, {3}, bytes_of(values)),
                                                        memory.dense(SIMA_EV_DTYPE_FP32, {3}));
  config.input.quant = per_tensor(4, INT32_MAX - 1);
  ASSERT_EQ(memory.run(config), 0) << tilehost_ev_error();
  EXPECT_EQ(memory.at(config.output.storage.addr), bytes_of(Floats{0.25F, -2, -0x1p30F}));
}

TEST(EvCast, RoundsToNearestEven) {
  Memory memory;
  const std::vector<std::uint32_t> values = {0x3f808000, 0x3f818000, 0xff800000};
  const auto config = config_of(SIMA_EV_OP_CAST, memory.dense(SIMA_EV_DTYPE_FP32, {3}, bytes_of(values)),
                                memory.dense(SIMA_EV_DTYPE_BF16, {3}));
  ASSERT_EQ(memory.run(config), 0) << tilehost_ev_error();
  EXPECT_EQ(memory.at(config.output.storage.addr), (Bytes{0x80, 0x3f, 0x82, 0x3f, 0x80, 0xff}));
}

Bytes tessellated(sima_ev_dtype dtype, const Index& sizes, const Index& tile, int bytes, std::uint32_t align = 0,
                  std::uint32_t flags = 0) {
  Memory memory;
  auto config = config_of<sima_ev_tess_config_v1>(SIMA_EV_OP_TESS, memory.dense(dtype, sizes),
                                                  memory.tiled(dtype, sizes, tile, Bytes(bytes, 0xee)));
  Bytes& input = memory.at(config.input.storage.addr);
  std::iota(input.begin(), input.end(), 1);
  config.output.physical.tiled.tile_align_bytes = align;
  config.output.physical.tiled.flags = flags;
  EXPECT_EQ(memory.run(config), 0) << tilehost_ev_error();
  --config.output.storage.nbytes;
  EXPECT_NE(memory.run(config), 0) << "the tiles need fewer bytes than expected";
  return memory.at(config.output.storage.addr);
}

TEST(EvTess, ChannelTilesAreOutermostAndEdgeTilesAreShort) {
  EXPECT_EQ(tessellated(SIMA_EV_DTYPE_INT8, {2, 3, 3}, {2, 2, 2}, 18),
            (Bytes{1, 2, 4, 5, 10, 11, 13, 14, 7, 8, 16, 17, 3, 6, 12, 15, 9, 18}));
}

TEST(EvTess, WideElementsAreSplitIntoBytePlanesAndTilesArePadded) {
  EXPECT_EQ(tessellated(SIMA_EV_DTYPE_BF16, {3, 2}, {2, 2}, 32, 16),
            (Bytes{1, 3, 2, 4, 5, 7, 6, 8, 0, 0, 0, 0, 0, 0, 0, 0, 9, 11, 10, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
}

TEST(EvTess, TheSizeOfALargeTensor) {
  EXPECT_EQ(tessellated(SIMA_EV_DTYPE_BF16, {192, 832, 2}, {39, 42, 2}, 639616, 16).size(), 639616U);
}

TEST(EvTess, ChannelsInBlocksOrPaddedToSixteen) {
  Bytes blocks(288), padded(288);
  for (int pixel = 0; pixel < 6; ++pixel) {
    for (int channel = 0; channel < 33; ++channel) {
      blocks[(channel / 16 * 6 + pixel) * 16 + channel % 16] = padded[pixel * 48 + channel] = 1 + pixel * 33 + channel;
    }
  }
  EXPECT_EQ(tessellated(SIMA_EV_DTYPE_INT8, {2, 3, 33}, {2, 3, 33}, 288, 0, TILEHOST_EV_TILED_CBLOCK16), blocks);
  EXPECT_EQ(tessellated(SIMA_EV_DTYPE_INT8, {2, 3, 33}, {2, 3, 33}, 288, 0, TILEHOST_EV_TILED_PADDED_C16), padded);
}

// Large enough to go past the caches, in both directions.
TEST(EvFused, ALargeTensorGoesIntoPlanesAndBack) {
  constexpr std::int64_t kPixels = std::int64_t{451} * 467, kChannels = 64;
  const auto code_at = [](std::int64_t pixel, std::int64_t channel) { return (pixel * 7 + channel * 3) % 251 - 125; };
  Floats values(kPixels * kChannels);
  Bytes planes(values.size());
  for (std::int64_t pixel = 0; pixel < kPixels; ++pixel) {
    for (std::int64_t channel = 0; channel < kChannels; ++channel) {
      values[pixel * kChannels + channel] = static_cast<float>(code_at(pixel, channel) - 3) / 4;
      planes[(channel / 16 * kPixels + pixel) * 16 + channel % 16] = code_at(pixel, channel);
    }
  }
  Memory memory;
  const Index sizes = {451, 467, kChannels};
  const auto floats = memory.dense(SIMA_EV_DTYPE_FP32, sizes, bytes_of(values));
  auto tiles = memory.tiled(SIMA_EV_DTYPE_INT8, sizes, {451, 467, 16}, Bytes(planes.size()));
  tiles.quant = per_tensor(4, 3);
  ASSERT_EQ(memory.run(config_of(SIMA_EV_OP_QUANTTESS, floats, tiles)), 0) << tilehost_ev_error();
  EXPECT_TRUE(memory.at(tiles.storage.addr) == planes);

  sima_ev_detessdequant_config_v1 config = {};
  config.hdr = {SIMA_EV_ABI_VERSION_1, SIMA_EV_OP_DETESSDEQUANT, 0, 1, 1, {}};
  config.inputs.count = config.outputs.count = 1;
  config.inputs.desc[0] = tiles;
  config.outputs.desc[0] = memory.dense(SIMA_EV_DTYPE_FP32, sizes);
  ASSERT_EQ(memory.run(config), 0) << tilehost_ev_error();
  EXPECT_TRUE(memory.at(config.outputs.desc[0].storage.addr) == memory.at(floats.storage.addr));
}

TEST(EvDetessDequant, RunsThirtyTwoHeads) {
  Memory memory;
  sima_ev_detessdequant_config_v1 config = {};
  config.hdr = {SIMA_EV_ABI_VERSION_1, SIMA_EV_OP_DETESSDEQUANT, 0, 32, 32, {}};
  config.inputs.count = config.outputs.count = 32;
  for (int head = 0; head < 32; ++head) {
    config.inputs.desc[head] = memory.tiled(SIMA_EV_DTYPE_INT8, {2, 2}, {2, 1}, counting(4));
    config.inputs.desc[head].quant = per_tensor(0.5F, head);
    config.outputs.desc[head] = memory.dense(SIMA_EV_DTYPE_FP32, {2, 2});
  }
  ASSERT_EQ(memory.run(config), 0) << tilehost_ev_error();
  for (int head = 0; head < 32; ++head) {
    const float base = -2.0F * static_cast<float>(head);
    EXPECT_EQ(memory.at(config.outputs.desc[head].storage.addr),
              bytes_of(Floats{base + 2, base + 6, base + 4, base + 8}));
  }

  config.outputs.desc[9] = config.outputs.desc[3];
  EXPECT_NE(memory.run(config), 0);
  EXPECT_STREQ(tilehost_ev_error(), "outputs.desc[9].storage: overlaps outputs.desc[3].storage");
  config.params[2].fp16_output = 1;
  EXPECT_NE(memory.run(config), 0);
  EXPECT_TRUE(std::string(tilehost_ev_error()).starts_with("params[2].fp16_output:"));
  config.inputs.count = config.hdr.num_inputs = 33;
  EXPECT_NE(memory.run(config), 0);
  EXPECT_TRUE(std::string(tilehost_ev_error()).starts_with("hdr.num_inputs:"));
}

}  // namespace
}  // namespace tilehost::testing
