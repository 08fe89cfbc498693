#include <algorithm>
#include <cmath>

#include "ascendc/cube/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using enum TPosition;

constexpr int kRows = 20;
constexpr int kOutputs = 16 << 10;

int sum_at(int index) { return index * 37 % 1201 - 600; }

// Scales with few bits, so that a product is exact and only the last rounding matters.
float scale_of(int col) { return 0.125F * static_cast<float>(col % 11 + 1); }
int offset_of(int col) { return col % 9 * 5 - 20; }

template <typename To>
std::uint64_t packed_for(int col) {
  return ascend::bits_of(scale_of(col)) | static_cast<std::uint64_t>(offset_of(col) & 511) << 37 |
         std::uint64_t{std::is_same_v<To, int8_t>} << 46;
}

template <typename To>
To converted(int sum, QuantMode_t mode, bool relu, int col) {
  const bool scaled = mode != NoQuant && mode != F322F16 && mode != F322BF16;
  if (mode != VDEQF16 && mode != VREQ8 && mode != VQF322B8_PRE) col = 3;
  const float value = static_cast<float>(relu ? std::max(sum, 0) : sum) * (scaled ? scale_of(col) : 1);
  if constexpr (sizeof(To) == 1) {
    const int whole = std::clamp(static_cast<int>(std::nearbyint(value)), -256, 255) + offset_of(col);
    return static_cast<To>(std::clamp<int>(whole, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
  } else {
    return static_cast<To>(value);
  }
}

enum class Path { kRows, kFractals, kSplit, kL1 };

struct Transfer {
  QuantMode_t mode;
  Path path;
  int cols;
  bool relu;
  bool by_registers;  // DataCopy, not Fixpipe.

  int matrices() const { return path == Path::kRows && cols < 100 ? 2 : 1; }
  int pitch() const { return path == Path::kRows ? cols + 5 : 50; }
  int index_of(int matrix, int row, int col, int size) const {
    if (path == Path::kRows) return matrix * 3000 + row * pitch() + col;
    const int width = path == Path::kSplit ? 8 : size == 1 ? 32 : 16;
    const int row_width = std::min(width, cols - col / width * width);
    return col / width * pitch() * 32 / size + row * row_width + col % width;
  }
};

template <typename Target, typename From>
void store(const Target& to, const LocalTensor<From>& from, const Transfer& t) {
  using To = typename Target::PrimType;
  const bool rows = t.path == Path::kRows;
  if (t.by_registers) {
    DataCopy(at<uint64_t>(C2PIPE2GM, 128), at<uint64_t>(C1, 1 << 16), up(t.cols, 16));
    SetFixPipeConfig(at<uint64_t>(C2PIPE2GM, 128));
    SetFixpipePreQuantFlag(packed_for<To>(3));
    SetFixpipeNz2ndFlag(t.matrices(), 12, 3000);
    return DataCopy(to, from,
                    DataCopyCO12DstParams(t.cols, kRows, t.pitch(), 32, t.mode, t.relu, t.path == Path::kSplit, rows));
  }
  const FixpipeParamsV220 params(t.cols, kRows, 32, t.pitch(), t.relu, t.mode, packed_for<To>(3), t.matrices(), 12,
                                 3000, 0, t.path == Path::kSplit);
  const auto scales = at<uint64_t>(C1, 1 << 16);
  rows ? Fixpipe(to, from, scales, params) : Fixpipe<To, From, CFG_NZ>(to, from, scales, params);
}

template <typename To, typename From>
void expect_transfer(const Transfer& t) {
  SCOPED_TRACE(::testing::Message() << "mode " << t.mode << ", path " << static_cast<int>(t.path) << ", " << t.cols
                                    << " columns, registers " << t.by_registers);
  std::vector<To> expected(kOutputs, static_cast<To>(9));
  const DeviceArray<To> out(expected);
  std::vector<To> result;
  run_ascendc(device::kCubeBlock, 1, [&] {
    std::vector<From> sums(10 << 10);
    for (std::size_t index = 0; index < sums.size(); ++index) sums[index] = static_cast<From>(sum_at(index));
    std::vector<std::uint64_t> scales(up(t.cols, 16));
    for (std::size_t col = 0; col < scales.size(); ++col) scales[col] = packed_for<To>(col);
    put(at<From>(CO1), sums);
    put(at<uint64_t>(C1, 1 << 16), scales);
    put(at<To>(C1), expected);
    t.path == Path::kL1 ? store(at<To>(C1), at<From>(CO1), t) : store(tensor_of(out), at<From>(CO1), t);
    result = get(at<To>(C1), kOutputs);
  });
  if (t.path != Path::kL1) result = out.download();
  for (int matrix = 0; matrix < t.matrices(); ++matrix) {
    for (int row = 0; row < kRows; ++row) {
      for (int col = 0; col < t.cols; ++col) {
        expected[t.index_of(matrix, row, col, sizeof(To))] =
            converted<To>(sum_at(matrix * 12 * 256 + in_sums(row, col, kRows)), t.mode, t.relu, col);
      }
    }
  }
  EXPECT_TRUE(std::equal(result.begin(), result.end(), expected.begin(), expected.end(),
                         [](To a, To b) { return ascend::bits_of(a) == ascend::bits_of(b); }));
}

template <typename To, typename From>
void expect_modes(std::initializer_list<QuantMode_t> modes) {
  for (const QuantMode_t mode : modes) {
    for (const bool by_registers : {false, true}) {
      expect_transfer<To, From>({mode, Path::kRows, 41, by_registers, by_registers});
      expect_transfer<To, From>({mode, Path::kFractals, 48, !by_registers, by_registers});
      if (sizeof(To) < 4) expect_transfer<To, From>({mode, Path::kL1, 64, false, by_registers});
      if (std::is_same_v<To, float>) expect_transfer<To, From>({mode, Path::kSplit, 40, false, by_registers});
    }
    // More parameters than the fix pipe's buffer holds.
    expect_transfer<To, From>({mode, Path::kRows, 300, false, false});
    expect_transfer<To, From>({mode, Path::kFractals, 304, true, false});
  }
}

TEST(Fixpipe, StoresFloatSums) {
  expect_modes<float, float>({NoQuant});
  expect_modes<half, float>({F322F16});
  expect_modes<bfloat16_t, float>({F322BF16});
  expect_modes<int8_t, float>({QF322B8_PRE, VQF322B8_PRE});
  expect_modes<uint8_t, float>({QF322B8_PRE, VQF322B8_PRE});
}

TEST(Fixpipe, StoresIntegerSums) {
  expect_modes<int32_t, int32_t>({NoQuant});
  expect_modes<half, int32_t>({DEQF16, VDEQF16});
  expect_modes<int8_t, int32_t>({REQ8, VREQ8});
  expect_modes<uint8_t, int32_t>({REQ8, VREQ8});
}

TEST(Fixpipe, AddsIntoAWindowOfAWiderMatrix) {
  const DeviceArray<float> out(std::vector<float>{1, 2, 3, 4, 5, 6});
  run_ascendc([&] {
    put(at<float>(CO1), {10, 20});
    put(at<float>(CO1)[16], {30, 40});
    SetAtomicAdd<float>();
    Fixpipe(tensor_of(out), at<float>(CO1), {2, 2, 16, 3, false});
    SetAtomicNone();
  });
  EXPECT_EQ(out.download(), (std::vector<float>{11, 22, 3, 34, 45, 6}));
}

TEST(Fixpipe, FollowsTheAtomicMode) {
  const auto combined = [](void (*set_mode)()) {
    const DeviceArray<float> out(std::vector<float>{1, 5});
    run_ascendc([&] {
      put(at<float>(CO1), {3, 3});
      set_mode();
      Fixpipe(tensor_of(out), at<float>(CO1), {2, 1, 16, 2, false});
      SetAtomicNone();
    });
    return out.download();
  };
  EXPECT_EQ(combined([] { SetAtomicAdd<float>(); }), (std::vector<float>{4, 8}));
  EXPECT_EQ(combined([] { SetAtomicMax<float>(); }), (std::vector<float>{3, 5}));
  EXPECT_EQ(combined([] { SetAtomicMin<float>(); }), (std::vector<float>{1, 3}));
}

TEST(Fixpipe, OverflowsToInfinityUnlessTheCoreSaturates) {
  for (const bool saturates : {false, true}) {
    const DeviceArray<half> out(1);
    run_ascendc(device::kCubeBlock, 1, [&] {
      put(at<float>(CO1), {-1e6F});
      SetSaturationFlag<SaturationMode::FLOAT>(saturates);
      Fixpipe(tensor_of(out), at<float>(CO1), {1, 1, 16, 1, false, F322F16, 0, 1, 0, 0, 0});
    });
    EXPECT_EQ(out.download()[0].bits, saturates ? 0xfbff : 0xfc00);
  }
}

TEST(Fixpipe, RefusesAModeThatDoesNotFitItsTypesOrLacksParameters) {
  const auto store_with = [](QuantMode_t mode) {
    run_ascendc([&] {
      Fixpipe<half, int32_t, CFG_NZ>(at<half>(C1), at<int32_t>(CO1), {16, 16, 16, 16, false, mode, 0, 1, 0, 0, 0});
    });
  };
  expect_stop([&] { store_with(F322F16); }, "quantization mode");
  expect_stop([&] { store_with(VDEQF16); }, "needs a tensor of parameters");
}

}  // namespace
}  // namespace tilehost::testing
