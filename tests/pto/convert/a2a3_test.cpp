#include <algorithm>
#include <cmath>

#include "pto/convert/cast_cases.hpp"

namespace tilehost::testing {
namespace {

using namespace ::pto;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint8_t;

TEST(Tcvt, EveryPairInEveryMode) {
  check_casts_from<float, float, int16_t, int32_t, int64_t>();
  check_casts_from<float, half, bfloat16_t>(Overflow::kSaturate);
  check_casts_from<half, float, int32_t, int16_t, int8_t, uint8_t>();
  check_casts_from<bfloat16_t, float, int32_t>();
  check_casts_from<int16_t, half, float>();
  check_casts_from<int32_t, float, int16_t, int64_t>();
  check_casts_from<int64_t, float, int32_t>();
  check_casts_from<int8_t, half>();
  check_casts_from<uint8_t, half>();
}

TEST(Tcvt, ModesThatFallBack) {
  const SaturationMode on = SaturationMode::ON;
  check_cast<half, float>(RoundMode::CAST_ODD, on, {Rounding::kOdd, Overflow::kSaturate});
  check_cast<half, float>(RoundMode::CAST_NONE, on, {Rounding::kNearestEven, Overflow::kSaturate});
  check_cast<int32_t, float>(RoundMode::CAST_NONE, on, {Rounding::kTowardZero});
  check_cast<float, float>(RoundMode::CAST_NONE, on, {});
  check_cast<half, int32_t>(RoundMode::CAST_FLOOR, on, {Rounding::kNearestEven, Overflow::kSaturate});
}

template <typename To, typename From>
void expect_default(Overflow overflow) {
  expect_cast(run_cast<To, From>([](auto& dst, auto& src) { TCVT(dst, src, RoundMode::CAST_RINT); }),
              pto::dtype_of<To>(), pto::dtype_of<From>(), {Rounding::kNearestEven, overflow});
}

TEST(Tcvt, SixPairsWrapByDefault) {
  expect_default<int8_t, half>(Overflow::kWrap);
  expect_default<uint8_t, half>(Overflow::kWrap);
  expect_default<int16_t, half>(Overflow::kWrap);
  expect_default<int16_t, float>(Overflow::kWrap);
  expect_default<int16_t, int32_t>(Overflow::kWrap);
  expect_default<int32_t, int64_t>(Overflow::kWrap);
  expect_default<int32_t, float>(Overflow::kSaturate);
}

TEST(Tcvt, OtherPairsWrapOnlyWithATemporary) {
  check_cast<int32_t, float>(RoundMode::CAST_RINT, SaturationMode::OFF, {});
  const auto with_tmp = [](auto& dst, auto& src) {
    auto tmp = placed<VecTile<int32_t, 8, 128>>(0x8000, 8, 128);
    TCVT(dst, src, tmp, RoundMode::CAST_TRUNC, SaturationMode::OFF);
  };
  expect_cast(run_cast<int32_t, float>(with_tmp), DType::kI32, DType::kF32, {Rounding::kTowardZero, Overflow::kWrap});
  expect_cast(run_cast<int8_t, half>(with_tmp), DType::kI8, DType::kF16, {Rounding::kTowardZero, Overflow::kWrap});
}

TEST(Tcvt, Int4RowsAreAsFarApartAsByteRows) {
  std::vector<half> input(2 * 64);
  for (std::size_t at = 0; at < input.size(); ++at) input[at] = static_cast<int>(at % 21) - 10;
  run_pto([&] {
    auto src = placed<VecTile<half, 2, 64>>(0, 2, 64);
    auto packed = placed<VecTile<int4b_t, 2, 64>>(0x400, 2, 64);
    put(src, input);
    TCVT(packed, src, RoundMode::CAST_RINT);
    pipe_barrier(PIPE_V);
    TCVT(src, packed, RoundMode::CAST_NONE);
    const auto bytes = get(placed<VecTile<uint8_t, 2, 64>>(0x400, 2, 64));
    EXPECT_EQ(bytes[2], 0xba);       // -6, -5
    EXPECT_EQ(bytes[64 + 2], 0xcb);  // -5, -4
    const auto back = get(src);
    for (std::size_t at = 0; at < input.size(); ++at) EXPECT_EQ(back[at], std::clamp<float>(input[at], -8, 7));
  });
}

constexpr int kRows = 8, kCols = 96, kValidRows = 5, kValidCols = 71;

template <typename T>
auto filled(std::uint32_t address, const std::vector<T>& values) {
  auto tile = placed<VecTile<T, kRows, kCols>>(address, kValidRows, kValidCols);
  put(tile, values);
  return tile;
}

auto column(std::uint32_t address, const std::vector<float>& values) {
  auto tile = placed<Tile<TileType::Vec, float, kRows, 1, BLayout::ColMajor>>(address);
  put(tile, values);
  return tile;
}

// `instruction(dst)` must give `element(index, row)` in the valid region, and leave the rest alone.
template <typename To, typename Instruction, typename Element>
void expect_elements(const Instruction& instruction, const Element& element) {
  auto expected = random_integers<To>(kRows * kCols, 0, 9, 9);
  std::vector<To> output;
  run_pto([&] {
    auto dst = filled(0x8000, expected);
    instruction(dst);
    output = get(dst);
  });
  for (int row = 0; row < kValidRows; ++row) {
    for (int col = 0; col < kValidCols; ++col) expected[row * kCols + col] = element(row * kCols + col, row);
  }
  EXPECT_EQ(bit_patterns(output), bit_patterns(expected));
}

const std::vector<float> kScales = {0.5F, 0.37F, -1.25F, 0.01F, 3, 0, 0, 0};
const std::vector<float> kOffsets = {1, 128, 0.5F, -7, 255, 0, 0, 0};

TEST(Tquant, MultipliesAddsRoundsAndSaturates) {
  auto input = random_integers<float>(kRows * kCols, -300, 300, 1);
  input[0] = INFINITY;
  input[1] = -INFINITY;
  expect_elements<int8_t>(
      [&](auto& dst) {
        auto src = filled(0, input), tmp = filled(0x2000, input);
        auto scale = column(0x4000, kScales);
        TQUANT<QuantType::INT8_SYM>(dst, src, scale, tmp);
      },
      [&](int at, int row) { return std::clamp(std::nearbyint(input[at] * kScales[row]), -128.0F, 127.0F); });
  expect_elements<uint8_t>(
      [&](auto& dst) {
        auto src = filled(0, input);
        auto scale = column(0x4000, kScales), offset = column(0x5000, kOffsets);
        TQUANT<QuantType::INT8_ASYM>(dst, src, scale, &offset);
      },
      [&](int at, int row) {
        return std::clamp(std::nearbyint(input[at] * kScales[row] + kOffsets[row]), 0.0F, 255.0F);
      });
}

template <typename From>
void check_dequantize() {
  const auto input = random_bits<From>(kRows * kCols, 2);
  expect_elements<float>(
      [&](auto& dst) {
        auto src = filled(0, input);
        auto scale = column(0x4000, kScales), offset = column(0x5000, kOffsets);
        TDEQUANT(dst, src, scale, offset);
      },
      [&](int at, int row) { return (input[at] - kOffsets[row]) * kScales[row]; });
}

TEST(Tdequant, SubtractsThenMultiplies) {
  check_dequantize<int8_t>();
  check_dequantize<int16_t>();
}

template <typename To, typename From>
void check_relu_convert(int reach, float unit, float largest) {
  auto first = random_integers<From>(kRows * kCols, -reach, reach, 3);
  const auto second = random_integers<From>(kRows * kCols, -reach, reach, 4);
  for (From& value : first) value = static_cast<From>(value * unit);
  for (const int sign : {1, -1}) {
    expect_elements<To>(
        [&](auto& dst) {
          auto a = filled(0, first), b = filled(0x2000, second);
          sign > 0 ? TADDRELUCONV(dst, a, b) : TSUBRELUCONV(dst, a, b);
        },
        [&](int at, int) {
          const float sum = std::clamp<float>(static_cast<From>(first[at] + sign * second[at]), 0, largest);
          return std::is_integral_v<To> ? std::nearbyint(sum) : sum;
        });
  }
}

TEST(ReluConvert, SumsInTheSourceTypeThenSaturates) {
  check_relu_convert<half, float>(60000, 0.7F, 65504);
  check_relu_convert<int8_t, half>(150, 0.13F, 127);
  check_relu_convert<int8_t, int16_t>(150, 1, 127);
}

TEST(Tadddeqrelu, ScalesTheIntegerSum) {
  const auto first = random_integers<int32_t>(kRows * kCols, -20000000, 20000000, 5);
  const auto second = random_integers<int32_t>(kRows * kCols, -1000, 1000, 6);
  expect_elements<half>(
      [&](auto& dst) {
        auto a = filled(0, first), b = filled(0x2000, second), tmp = filled(0x4000, second);
        TADDDEQRELU(dst, a, b, 0.004F, tmp);
      },
      [&](int at, int) { return std::clamp<float>(static_cast<float>(first[at] + second[at]) * 0.004F, 0, 65504); });
}

}  // namespace
}  // namespace tilehost::testing
