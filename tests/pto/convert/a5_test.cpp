#define __NPU_ARCH__ 3101
#include <algorithm>
#include <cmath>

#include "pto/convert/cast_cases.hpp"
#include "support/simd_targets.hpp"

namespace tilehost::testing {
namespace {

using namespace ::pto;
using std::int16_t, std::int32_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint8_t;

TEST(TcvtA5, PairsOfItsOwnInEveryMode) {
  check_casts_from<bfloat16_t, half>(Overflow::kSaturate);
  check_casts_from<int16_t, uint8_t, uint32_t, int32_t>();
  check_casts_from<int32_t, uint16_t, uint8_t>();
  check_casts_from<uint32_t, uint8_t, uint16_t, int16_t>();
  check_casts_from<uint8_t, uint16_t>();
  check_casts_from<int8_t, int16_t, int32_t>();
  check_casts_from<float8_e4m3_t, float>();
  check_casts_from<float8_e5m2_t, float>();
  check_casts_from<hifloat8_t, float>();
}

TEST(TcvtA5, EightBitFloatsIgnoreTheModes) {
  check_cast<float8_e4m3_t, float>(RoundMode::CAST_FLOOR, SaturationMode::ON, {});
  check_cast<float8_e5m2_t, float>(RoundMode::CAST_FLOOR, SaturationMode::ON, {});
  check_cast<hifloat8_t, float>(RoundMode::CAST_RINT, SaturationMode::ON, {Rounding::kHalfAway});
  check_cast<hifloat8_t, half>(RoundMode::CAST_ROUND, SaturationMode::ON, {Rounding::kHalfAway});
}

TEST(TcvtA5, SaturationOffWrapsAndOverflows) {
  check_cast<uint8_t, int32_t>(RoundMode::CAST_RINT, SaturationMode::OFF, {Rounding::kNearestEven, Overflow::kWrap});
  check_cast<half, float>(RoundMode::CAST_RINT, SaturationMode::OFF, {});
}

TEST(TcvtA5, Fp4DropsAnOddLastValueAndClearsTheRestOfTheRow) {
  run_pto([] {
    auto src = placed<VecTile<bfloat16_t, 2, 64>>(0, 2, 3);
    auto packed = placed<VecTile<float4_e2m1x2_t, 2, 64>>(0x400, 2, 3);
    auto bytes = placed<VecTile<uint8_t, 2, 32>>(0x400, 2, 32);
    std::vector<bfloat16_t> input(2 * 64, 1);
    input[1] = -2.5F;
    input[64] = 100;
    put(src, input);
    put(bytes, std::vector<uint8_t>(64, 0xee));
    TCVT(packed, src, RoundMode::CAST_RINT);
    std::vector<uint8_t> expected(64);
    expected[0] = 0xc2;
    expected[32] = 0x27;
    EXPECT_EQ(get(bytes), expected);

    TCVT(src, packed, RoundMode::CAST_RINT);
    input[1] = -2;
    input[64] = 6;
    input[2] = input[66] = 0;
    EXPECT_EQ(bit_patterns(get(src)), bit_patterns(input));
  });
}

constexpr int kRows = 128, kCols = 96;

struct MxCase {
  MxQuantAlg algorithm;
  int axis;
  int rows;
  int cols;
  int exponent_pitch;
  bool interleaved = false;
};

// Groups of very different sizes, with a zero one, a subnormal one, an infinity and a NaN.
template <typename T>
std::vector<T> mx_input() {
  std::vector<T> values = random_integers<T>(kRows * kCols, -1000, 1000, 7);
  for (int at = 0; at < kRows * kCols; ++at) {
    const int row = at / kCols, col = at % kCols;
    values[at] = std::ldexp(static_cast<float>(values[at]), row / 32 * 5 + col / 32 * 3 + (row + col) % 3 - 18);
    if (row < 32 && col < 32) values[at] = 0;
    if (row < 32 && col / 32 == 1) values[at] = pto::from_bits<T>(at % 5);
  }
  values[40 * kCols + 3] = -INFINITY;
  values[50 * kCols + 40] = NAN;
  return values;
}

int expected_exponent(float maximum, bool fp4, bool ocp) {
  if (std::isnan(maximum)) return 255;
  if (ocp) return std::max(0, (std::isinf(maximum) ? 128 : std::max(std::ilogb(maximum), -127)) + 127 - (fp4 ? 2 : 8));
  int code = 0;
  while (code < 254 && std::ldexp(1.0F, code - 127) < maximum * (1.0F / (fp4 ? 6 : 448))) ++code;
  return code;
}

void expect_mx(const MxCase& test, const std::vector<float>& input, const std::vector<uint8_t>& elements,
               const std::vector<uint8_t>& exponents) {
  const bool fp4 = test.algorithm == MxQuantAlg::OcpMxFp4E2M1 || test.algorithm == MxQuantAlg::NvMxFp4E2M1;
  const bool ocp = test.algorithm == MxQuantAlg::OcpMxFp4E2M1 || test.algorithm == MxQuantAlg::OcpMxFp8E4M3;
  const DType type = fp4 ? DType::kF4E2M1x2 : DType::kF8E4M3;
  for (int row = 0; row < test.rows; ++row) {
    for (int col = 0; col < test.cols; ++col) {
      float maximum = 0;
      for (int member = 0; member < 32; ++member) {
        const int other_row = test.axis == 0 ? row / 32 * 32 + member : row;
        const int other_col = test.axis == 1 ? col / 32 * 32 + member : col;
        const float magnitude = other_col < test.cols ? std::abs(input[other_row * kCols + other_col]) : 0;
        if (std::isnan(magnitude) || magnitude > maximum) maximum = magnitude;
      }
      const int code = expected_exponent(maximum, fp4, ocp);
      const int place = test.axis == 1     ? row * test.exponent_pitch + col / 32
                        : test.interleaved ? row / 64 * test.exponent_pitch + 2 * col + row / 32 % 2
                                           : row / 32 * test.exponent_pitch + col;
      ASSERT_EQ(exponents[place], code) << row << ", " << col;
      const auto scaled = numeric::exact(std::ldexp(input[row * kCols + col], 127 - code));
      ASSERT_EQ(value_at(type, elements.data(), row * kCols + col),
                code == 255 ? value_mask(type) / 2 : rounded_to(type, scaled, {.overflow = Overflow::kSaturate}))
          << row << ", " << col;
    }
  }
}

template <typename T, int ExpRows, int ExpCols, typename Quantize>
void check_mx(const MxCase& test, const Quantize& quantize) {
  const std::vector<T> input = mx_input<T>();
  test::for_each_simd_target([&] {
    run_pto([&] {
      auto src = placed<VecTile<T, kRows, kCols>>(0, test.rows, test.cols);
      auto dst = placed<VecTile<uint8_t, kRows, kCols>>(0x10000, test.rows, test.cols);
      auto exponents = placed<VecTile<uint8_t, ExpRows, ExpCols>>(0x14000, ExpRows, ExpCols);
      auto maxima = placed<VecTile<T, 1, 512>>(0x16000, 1, 512), scaling = placed<VecTile<T, 1, 512>>(0x17000, 1, 512);
      put(src, input);
      quantize(dst, src, &exponents, &maxima, &scaling);
      expect_mx(test, {input.begin(), input.end()}, get(dst), get(exponents));
    });
  });
}

template <typename T, MxQuantAlg kAlgorithm>
void check_every_order() {
  const auto along_rows = [](auto& dst, auto& src, auto... more) { TQUANT<1, kAlgorithm>(dst, src, more...); };
  check_mx<T, 1, 384>({kAlgorithm, 1, 128, 96, 3}, along_rows);
  check_mx<T, 128, 32>({kAlgorithm, 1, 61, 45, 32}, along_rows);
  check_mx<T, 4, 96>({kAlgorithm, 0, 96, 70, 96},
                     [](auto& dst, auto& src, auto... more) { TQUANT<0, kAlgorithm>(dst, src, more...); });
  check_mx<T, 2, 192>({kAlgorithm, 0, 128, 34, 192, true},
                      [](auto& dst, auto& src, auto... more) { TQUANT<0, kAlgorithm, true>(dst, src, more...); });
}

TEST(TquantMx, Fp8) {
  check_every_order<float, MxQuantAlg::OcpMxFp8E4M3>();
  check_every_order<half, MxQuantAlg::OcpMxFp8E4M3>();
  check_every_order<bfloat16_t, MxQuantAlg::NvMxFp8E4M3>();
}

TEST(TquantMx, Fp4) {
  check_every_order<bfloat16_t, MxQuantAlg::OcpMxFp4E2M1>();
  check_every_order<half, MxQuantAlg::NvMxFp4E2M1>();
}

TEST(TquantMx, TheOlderFormsGroupAlongRows) {
  check_mx<float, 1, 384>({MxQuantAlg::OcpMxFp8E4M3, 1, 128, 96, 3},
                          [](auto& dst, auto& src, auto... more) { TQUANT<QuantType::MXFP8>(dst, src, more...); });
}

TEST(TquantMx, LeavesMaximaReciprocalsAndZigzagExponents) {
  run_pto([] {
    auto src = placed<VecTile<float, 16, 128>>(0, 16, 128);
    auto dst = placed<VecTile<int8_t, 16, 128>>(0x2000, 16, 128);
    auto exponents = placed<VecTile<uint8_t, 1, 64>>(0x3000, 1, 64),
         zigzag = placed<VecTile<uint8_t, 1, 64>>(0x3100, 1, 64);
    auto maxima = placed<VecTile<float, 1, 64>>(0x3200, 1, 64), scaling = placed<VecTile<float, 1, 64>>(0x3400, 1, 64);
    std::vector<float> input(16 * 128);
    for (int group = 0; group < 64; ++group) input[32 * group + group % 32] = std::ldexp(-1.5F, group);
    put(src, input);
    TQUANT<QuantType::MXFP8, VecStoreMode::NZ>(dst, src, &exponents, &maxima, &scaling, &zigzag);
    for (int group = 0; group < 64; ++group) {
      EXPECT_EQ(get(maxima)[group], std::ldexp(1.5F, group));
      EXPECT_EQ(get(scaling)[group], std::ldexp(1.0F, 8 - group));
      EXPECT_EQ(get(zigzag)[group % 4 / 2 * 32 + group / 4 * 2 + group % 2], 119 + group);
    }
  });
}

}  // namespace
}  // namespace tilehost::testing
