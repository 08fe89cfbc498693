#include <algorithm>

#include "ascendc/cube/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using enum AippInputFormat;

constexpr int kWidth = 12, kHeight = 10;
const Bytes kPicture = noise(kWidth * kHeight * 4, 8);

int colour_at(AippInputFormat format, bool swapped, int y, int x, int channel) {
  const int pixel = y * kWidth + x;
  if (format == RGB888_U8) return kPicture[pixel * 3 + (swapped ? 2 - channel : channel)];
  if (format == XRGB8888_U8) return kPicture[pixel * 4 + (swapped ? 3 - channel : channel)];
  if (channel == 0) return kPicture[pixel];
  return kPicture[kWidth * kHeight + y / 2 * kWidth + x / 2 * 2 + (swapped ? 2 - channel : channel - 1)];
}

// The place in the picture that a place in its padding repeats.
int inside(int place, int extent, int before, int after, int mode) {
  if (place >= 0 && place < extent) return place;
  if (mode == 1) return place < 0 ? 0 : extent - 1;
  if (mode == 2) return place < 0 ? place + before : place - after;
  return place < 0 ? -1 - place : 2 * extent - 1 - place;
}

template <typename T>
void expect_picture(AippInputFormat format, int mode) {
  const bool swapped = mode % 2 == 1;
  const std::uint8_t vertical = mode == 0 ? 0 : 2;
  const LoadImageToLocalParams crop(6, 4, 2, 4, kWidth, vertical, vertical / 2, 3, 2);
  const int channels = mode < 2 ? 4 : 32 / sizeof(T);
  AippParams<T> params;
  params.paddingParams = {static_cast<uint32_t>(mode), T(1), T(2), T(3), T(4)};
  params.swapParams = {swapped, swapped, swapped};
  params.dtcParams = {100, 110, 120, half(1), half(2), half(3), half(0.5F), half(0.25F), half(0.125F)};
  params.cPaddingParams = {mode < 2 ? 1U : 0U, T(7)};

  std::vector<float> expected;
  for (int y = -crop.topPadSize; y < 4 + crop.botPadSize; ++y) {
    for (int x = -3; x < 6 + 2; ++x) {
      for (int channel = 0; channel < channels; ++channel) {
        if (channel >= (format == YUV400_U8 ? 1 : 3)) {
          expected.push_back(7);
        } else if (mode == 0 && (x < 0 || x >= 6)) {
          expected.push_back(1 + channel);
        } else {
          const int value =
              colour_at(format, swapped, 4 + inside(y, 4, 2, 1, mode), 2 + inside(x, 6, 3, 2, mode), channel) - 100 -
              10 * channel;
          expected.push_back(sizeof(T) == 1 ? std::clamp(value, -128, 127)
                                            : static_cast<float>(value - 1 - channel) / (2 << channel));
        }
      }
    }
  }
  const DeviceArray<std::uint8_t> picture(kPicture);
  run_ascendc([&] {
    SetAippFunctions(tensor_of(picture), tensor_of(picture)[kWidth * kHeight], format, params);
    LoadImageToLocal(at<T>(TPosition::A1), crop);
    const std::vector<T> loaded = get(at<T>(TPosition::A1), expected.size());
    EXPECT_EQ(std::vector<float>(loaded.begin(), loaded.end()), expected) << static_cast<int>(format) << ", " << mode;
  });
}

TEST(LoadImageToLocal, CropsConvertsAndPadsEveryFormat) {
  for (const AippInputFormat format : {YUV420SP_U8, XRGB8888_U8, RGB888_U8, YUV400_U8}) {
    for (int mode = 0; mode < 4; ++mode) {
      expect_picture<int8_t>(format, mode);
      expect_picture<half>(format, mode);
    }
  }
}

}  // namespace
}  // namespace tilehost::testing
