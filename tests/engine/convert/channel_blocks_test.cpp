#include "tilehost/engine/channel_blocks.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <numeric>
#include <random>
#include <vector>

#include "support/simd_targets.hpp"

namespace tilehost::engine {
namespace {

TEST(ChannelBlocks, GiveTheBytesOfAPlainConversion) {
  std::mt19937 random(1);
  const auto below = [&](int end) { return static_cast<std::int64_t>(random() % end); };
  for (int trial = 0; trial < 300; ++trial) {
    const DType from = trial % 3 == 0 ? DType::kF32 : trial % 3 == 1 ? DType::kF16 : DType::kBF16;
    const DType to = below(2) == 0 ? DType::kI8 : DType::kU8;
    const std::int64_t images = 1 + below(2), pixels = 1 + below(23), blocks = 1 + below(4);
    const std::int64_t size = size_of(from), pitch = blocks * 16 + below(3), plane = (pixels + below(4)) * 16;

    std::vector<float> floats(images * pixels * pitch), scales(blocks * 16);
    for (float& value : floats)
      value = below(50) == 0 ? std::bit_cast<float>(static_cast<std::uint32_t>(random()))
                             : static_cast<float>(below(1201) - 600) / 4;
    for (float& scale : scales) scale = static_cast<float>(1 + below(4)) / 2;
    std::vector<std::int32_t> zero_points(scales.size());
    for (std::int32_t& zero_point : zero_points) zero_point = static_cast<std::int32_t>(below(200) - 100);
    std::vector<std::byte> source(floats.size() * size);
    convert(View::dense(source.data(), from, std::ssize(floats)),
            View::dense(floats.data(), DType::kF32, std::ssize(floats)));

    const auto view = [&](const void* base, DType type, std::int64_t image, std::int64_t pixel, std::int64_t block) {
      return View(base, type, {{images, image}, {pixels, pixel}, {blocks, block}, {16, size_of(type)}});
    };
    const View src = view(source.data(), from, pixels * pitch * size, pitch * size, 16 * size);
    const View scale = view(scales.data(), DType::kF32, 0, 0, 64);
    const View zero_point = view(zero_points.data(), DType::kI32, 0, 0, 64);
    Conversion conversion = {.scale = scales[0],
                             .rounding = static_cast<Rounding>(below(static_cast<int>(Rounding::kDown) + 1))};
    if (below(2) == 0) conversion.scale = scale;
    if (below(3) != 0) conversion.zero_point = below(2) == 0 ? Parameter<std::int32_t>(zero_point) : zero_points[0];
    if (below(4) == 0) conversion.overflow = Overflow::kWrap;
    if (below(4) == 0) conversion.limits = {3, 100};

    const std::int64_t shift = below(8) * 8;
    const auto planes = [&](std::vector<std::byte>& bytes) {
      return view(&bytes[shift], to, blocks * plane, 16, plane);
    };
    std::vector<std::byte> expected(images * blocks * plane + 64);
    convert(planes(expected), src, conversion);
    test::for_each_simd_target([&] {
      std::vector<std::byte> actual(expected.size());
      ASSERT_TRUE(convert_channel_blocks(planes(actual), src, conversion,
                                         trial % 2 == 0 ? Stores::kStreaming : Stores::kCached));
      ASSERT_TRUE(actual == expected) << "trial " << trial;
    });
  }
}

TEST(ChannelBlocks, TakeOneRowAsOneBlock) {
  std::vector<float> values(112);
  std::iota(values.begin(), values.end(), -50.0F);
  std::vector<std::int8_t> bytes(values.size());
  ASSERT_TRUE(convert_channel_blocks(View::dense(bytes.data(), DType::kI8, 112),
                                     View::dense(values.data(), DType::kF32, 112), {.scale = 2.0F, .zero_point = 1},
                                     Stores::kStreaming));
  for (int at = 0; at < 112; ++at) ASSERT_EQ(bytes[at], 2 * at - 99);
}

TEST(ChannelBlocks, ComeBackAsFloats) {
  std::uint8_t planes[2][3][16];
  std::iota(&planes[0][0][0], &planes[0][0][0] + 96, 80);
  float scales[32];
  std::iota(scales, scales + 32, 3.0F);
  const View scale(scales, DType::kF32, {{3, 0}, {2, 64}, {16, 4}});
  for (const DType type : {DType::kI8, DType::kU8}) {
    test::for_each_simd_target([&] {
      alignas(64) float pixels[3][32];
      ASSERT_TRUE(convert_channel_blocks({pixels, DType::kF32, {{3, 128}, {2, 64}, {16, 4}}},
                                         {planes, type, {{3, 16}, {2, 48}, {16, 1}}},
                                         {.bias = 5.0F, .scale = scale, .divide = true}, Stores::kStreaming));
      for (int at = 0; at < 96; ++at) {
        const std::uint8_t byte = planes[at % 32 / 16][at / 32][at % 16];
        const int code = type == DType::kI8 ? static_cast<std::int8_t>(byte) : byte;
        ASSERT_EQ(pixels[at / 32][at % 32], static_cast<float>(code - 5) / scales[at % 32]);
      }
    });
  }
}

TEST(ChannelBlocks, ComeBackAsAnyFloatAtAnyAlignment) {
  std::int8_t planes[2][8][16];
  std::iota(&planes[0][0][0], &planes[0][0][0] + 256, -128);
  const View src(planes, DType::kI8, {{8, 16}, {2, 128}, {16, 1}});
  for (const DType to : {DType::kF32, DType::kF16, DType::kBF16}) {
    const std::int64_t size = size_of(to);
    const auto pixels = [&](std::vector<std::byte>& bytes) {
      return View(&bytes[1], to, {{8, 37 * size}, {2, 16 * size}, {16, size}});
    };
    // The second overflows f16, and the third is subnormal there.
    for (const float scale : {3.7F, 0.001F, 3e6F}) {
      const Conversion conversion = {.bias = -3.0F, .scale = scale, .divide = true};
      std::vector<std::byte> expected(size * 8 * 37);
      convert(pixels(expected), src, conversion);
      test::for_each_simd_target([&] {
        std::vector<std::byte> actual(expected.size());
        ASSERT_TRUE(convert_channel_blocks(pixels(actual), src, conversion, Stores::kStreaming));
        ASSERT_TRUE(actual == expected) << name_of(to) << " over " << scale;
      });
    }
  }
}

TEST(ChannelBlocks, LeaveOtherJobsAlone) {
  const float values[64] = {};
  std::int8_t bytes[64];
  const View src(values, DType::kF32, {{2, 128}, {2, 64}, {16, 4}});
  const View dst(bytes, DType::kI8, {{2, 16}, {2, 32}, {16, 1}});
  const View per_pixel(values, DType::kF32, {{2, 4}, {2, 0}, {16, 0}});
  EXPECT_TRUE(convert_channel_blocks(dst, src, {.scale = 2.0F}, Stores::kCached));
  EXPECT_FALSE(convert_channel_blocks(dst, src, {.scale = per_pixel}, Stores::kCached));
  EXPECT_FALSE(convert_channel_blocks(dst, src, {.scale = 2.0F, .offset = 1.0F}, Stores::kCached));
}

}  // namespace
}  // namespace tilehost::engine
