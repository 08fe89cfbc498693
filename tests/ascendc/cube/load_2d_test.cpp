#include <algorithm>

#include "ascendc/cube/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using enum TPosition;

const Bytes kSource = noise(48 << 10, 1);
const Bytes kBackground = noise(32 << 10, 2);

// Element indices of a load of whole fractals, whose elements are 16 bits.
Bytes expected_fractals(const LoadData2DParams& params) {
  Bytes expected = kBackground;
  for (int repeat = 0; repeat < params.repeatTimes; ++repeat) {
    const int fractal = params.startIndex + repeat * params.srcStride * (params.addrMode == 0 ? 1 : -1);
    for (int index = 0; index < 256; ++index) {
      move_element(expected, repeat * (params.dstGap + 1) * 256 + index, kSource,
                   fractal * 256 + (params.ifTranspose ? index % 16 * 16 + index / 16 : index), 16);
    }
  }
  return expected;
}

TEST(LoadData, FollowsTheParametersOfEachTurnOfALoop) {
  run_ascendc([] {
    put(at(A1), kSource);
    std::mt19937 random(1);
    const auto either = [&](int first) { return static_cast<std::uint8_t>(first + random() % 2); };
    for (int turn = 0; turn < 400; ++turn) {
      const LoadData2DParams params = {either(8), either(2), either(1), 0, either(0), either(0) == 1, either(0)};
      put(at(A2), kBackground);
      LoadData(at<half>(A2), at<half>(A1), params);
      ASSERT_TRUE(get(at(A2), kBackground.size()) == expected_fractals(params)) << "turn " << turn;
    }
  });
}

TEST(LoadData, MovesAndTransposesFractalsFromL1) {
  for (const LoadData2DParams& params : {LoadData2DParams(0, 9, 1, 0, 0, false, 0),
                                         {3, 5, 4, 0, 2, false, 0},
                                         {2, 3, 0, 0, 1, true, 0},
                                         {20, 6, 3, 0, 0, true, 1},
                                         {1, 0, 1, 0, 0, false, 0}}) {
    for (const TPosition to : {A2, B2}) {
      EXPECT_EQ(after_load(to, kBackground, kSource, [&] { LoadData(at<half>(to), at<half>(A1), params); }),
                expected_fractals(params));
    }
  }
}

TEST(LoadData, MovesFractalsFromGlobalMemory) {
  const DeviceArray<std::uint8_t> source(kSource);
  const LoadData2DParams params(12, 4, 3, 0, 1, false, 1);
  for (const TPosition to : {B1, A2, B2}) {
    EXPECT_EQ(after_load(to, kBackground, {}, [&] { LoadData(at(to), tensor_of(source), params); }),
              expected_fractals(params));
  }
}

template <typename T>
void expect_turned_squares() {
  constexpr int kBits = ascendc::kBitsIn<T>;
  constexpr int kC0 = 256 / kBits;
  constexpr int kSide = std::max(kC0, 16);
  // The fractal of a square that holds an element, and its place there.
  const auto fractal = [](int row, int col) { return row / 16 + col / kC0; };
  const auto place = [](int row, int col) { return row % 16 * kC0 + col % kC0; };
  for (const LoadData2dTransposeParams& params :
       {LoadData2dTransposeParams(0, 3, 1, 3, 0), {2, 4, 3, 0, 4}, {9, 3, 2, 8, 1, 1}}) {
    Bytes expected = kBackground;
    for (int repeat = 0; repeat < params.repeatTimes; ++repeat) {
      const int square = params.startIndex + repeat * params.srcStride * (params.addrMode == 0 ? 1 : -1);
      for (int row = 0; row < kSide; ++row) {
        for (int col = 0; col < kSide; ++col) {
          const int to = repeat * (params.dstGap + 1) + fractal(col, row) * (params.dstFracGap + 1);
          move_element(expected, to * 16 * kC0 + place(col, row), kSource,
                       square * kSide * kSide + fractal(row, col) * 16 * kC0 + place(row, col), kBits);
        }
      }
    }
    EXPECT_EQ(after_load(B2, kBackground, kSource, [&] { LoadDataWithTranspose(at<T>(B2), at<T>(B1), params); }),
              expected)
        << kBits << " bits";
  }
}

TEST(LoadDataWithTranspose, TurnsSquaresOfEverySize) {
  expect_turned_squares<int4b_t>();
  expect_turned_squares<int8_t>();
  expect_turned_squares<bfloat16_t>();
  expect_turned_squares<float>();
}

TEST(Fill, CountsBlocksInL1AndFractalsInL0) {
  for (const TPosition to : {A1, A2, B2}) {
    const int block = to == A1 ? 32 : 512;
    Bytes expected = kBackground;
    for (int repeat = 0; repeat < 3; ++repeat) {
      for (int byte = 0; byte < 2 * block; ++byte) expected[repeat * 7 * block + byte] = 1 + byte % 4;
    }
    EXPECT_EQ(after_load(to, kBackground, {}, [&] { Fill(at<uint32_t>(to), {3, 2, 5, 0x04030201}); }), expected);
    for (std::size_t byte = 0; byte < expected.size(); ++byte) {
      if (byte < 21U * block && byte % (7 * block) < 2U * block) expected[byte] = 1 + byte % 2;
    }
    EXPECT_EQ(after_load(to, kBackground, {}, [&] { InitConstValue(at<int16_t>(to), {3, 2, 5, 0x0201}); }), expected);
  }
}

TEST(DataCopy, FillsTheBiasAndFixpipeBuffersInTheirOwnUnits) {
  const Bytes background = noise(1024, 3);
  for (const auto& [to, unit] : {std::pair(C2, 64), {C2PIPE2GM, 128}}) {
    const TPosition position = to;
    Bytes expected = background;
    std::copy_n(kSource.begin(), 2 * unit, expected.begin());
    EXPECT_EQ(after_load(to, background, kSource,
                         [&, unit = unit] { DataCopy(at<float>(position), at<float>(C1), unit / 2); }),
              expected);
    std::copy_n(kSource.begin() + 2 * unit + 96, 2 * unit, expected.begin() + 3 * unit);
    EXPECT_EQ(after_load(to, background, kSource,
                         [&] { DataCopy(at<float>(position), at<float>(C1), DataCopyParams(2, 2, 3, 1)); }),
              expected);
  }
}

TEST(DataCopy, WidensAHalfBias) {
  std::vector<float> expected(64);
  for (int index = 0; index < 64; ++index) expected[index] = 0.25F * static_cast<float>(index) - 3;
  const std::vector<half> halves(expected.begin(), expected.end());
  run_ascendc([&] {
    put(at<half>(C1), halves);
    DataCopy(at<float>(C2), at<half>(C1), DataCopyParams(1, 2, 0, 0));
    EXPECT_EQ(get(at<float>(C2), 64), expected);
  });
}

TEST(Cube, AVectorCoreOfAMixedKernelSkipsEveryCall) {
  const DeviceArray<float> out(std::vector<float>(256, 7));
  const auto kernel = [&] {
    Fill(at<half>(A1), {1, 16, 0, half(2)});
    Fill(at<float>(C1, 512), {1, 2, 0, 3.0F});
    PipeBarrier<PIPE_ALL>();
    LoadData(at<half>(A2), at<half>(A1), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
    LoadDataWithTranspose(at<half>(B2), at<half>(A1), {0, 1, 1, 0, 0});
    DataCopy(at<float>(C2), at<float>(C1, 512), 16);
    PipeBarrier<PIPE_ALL>();
    Mmad(at<float>(CO1), at<half>(A2), at<half>(B2), at<float>(C2), {16, 16, 16, 0, false, false});
    PipeBarrier<PIPE_ALL>();
    Fixpipe(tensor_of(out), at<float>(CO1), {16, 16, 16, 16, false});
  };
  const auto findings = findings_of(device::kVectorBlock, 1, kernel);
  ASSERT_FALSE(findings.empty());
  for (const std::string& text : texts_of(findings)) EXPECT_NE(text.find("does nothing here"), std::string::npos);
  EXPECT_EQ(out.download(), std::vector<float>(256, 7));
  run_ascendc(device::kMixedBlock, 1, kernel);
  EXPECT_EQ(out.download(), std::vector<float>(256, 67));
}

TEST(Cube, RefusesPathsThatTheChipLacks) {
  expect_stop([] { run_ascendc([] { DataCopy(at<half>(A1), at<half>(VECOUT), 16); }); }, "high-level Matmul");
  expect_stop([] { run_ascendc([] { DataCopy(at<float>(VECIN), at<float>(CO1), 16); }); }, "no path from CO1 to VECIN");
  expect_stop([] { run_ascendc([] { LoadData(at(A2), at(A1), LoadData2DParams(0, 1, 1, 0, 0, true, 0)); }); },
              "ifTranspose needs 16-bit");
}

}  // namespace
}  // namespace tilehost::testing
