// Element-wise calls, conversions and quantization, against their definitions.
#include <cmath>

#include "ascendc/vector/vector_support.hpp"

namespace tilehost::testing {
namespace {

constexpr int kCount = 300;

template <typename T>
void check_numbers() {
  run_ascendc([] {
    const std::vector<T> a = samples<T>(kCount, 1, 40), b = samples<T>(kCount, 2, 40);
    const LocalTensor<T> x = holding(1, a), y = holding(2, b);
    LocalTensor<T> z = in_slot<T>(0, kCount);
    const auto expect = [&](const char* what, double (*definition)(double, double)) {
      expect_each(what, z, kCount, [&](int at) { return definition(a[at], b[at]); });
    };
    z = x + y, expect("+", [](double p, double q) { return p + q; });
    z = x - y, expect("-", [](double p, double q) { return p - q; });
    z = x * y, expect("*", [](double p, double q) { return p * q; });
    Max(z, x, y, kCount), expect("Max", [](double p, double q) { return std::max(p, q); });
    Min(z, x, y, kCount), expect("Min", [](double p, double q) { return std::min(p, q); });
    Adds<T, T>(z, x, 3, kCount), expect("Adds", [](double p, double) { return p + 3; });
    Muls(z, x, 3, kCount), expect("Muls", [](double p, double) { return p * 3; });
    Maxs(z, x, 3, kCount), expect("Maxs", [](double p, double) { return std::max(p, 3.0); });
    Mins(z, x, 3, kCount), expect("Mins", [](double p, double) { return std::min(p, 3.0); });
    CreateVecIndex(z, -7, kCount), expect_each("CreateVecIndex", z, kCount, [](int at) { return at - 7; });
    if constexpr (!std::is_integral_v<T>) {
      Abs(z, x, kCount), expect("Abs", [](double p, double) { return std::abs(p); });
      Relu(z, x, kCount), expect("Relu", [](double p, double) { return std::max(p, 0.0); });
      LeakyRelu(z, x, 0.25, kCount), expect("LeakyRelu", [](double p, double) { return p < 0 ? p / 4 : p; });
      AddRelu(z, x, y, kCount), expect("AddRelu", [](double p, double q) { return std::max(p + q, 0.0); });
      SubRelu(z, x, y, kCount), expect("SubRelu", [](double p, double q) { return std::max(p - q, 0.0); });
      put(z, b), Axpy(z, x, 2, kCount), expect("Axpy", [](double p, double q) { return 2 * p + q; });
      put(z, a), MulAddDst(z, x, y, kCount), expect("MulAddDst", [](double p, double q) { return p * q + p; });
      put(z, a), FusedMulAdd(z, x, y, kCount), expect("FusedMulAdd", [](double p, double q) { return p * p + q; });
      put(z, b), MulAddRelu(z, x, y, kCount);
      expect("MulAddRelu", [](double p, double q) { return std::max(p * q + q, 0.0); });
    }
  });
}

TEST(VectorArithmetic, Half) { check_numbers<half>(); }
TEST(VectorArithmetic, Float) { check_numbers<float>(); }
TEST(VectorArithmetic, Int16) { check_numbers<int16_t>(); }
TEST(VectorArithmetic, Int32) { check_numbers<int32_t>(); }

// The square of 1 + step is 1 + 2 step once it is rounded.
template <typename T>
void check_axpy_rounding(float step) {
  run_ascendc([=] {
    const LocalTensor<T> x = holding(1, std::vector<T>(kCount, 1 + step));
    const LocalTensor<T> sums = holding(2, std::vector<T>(kCount, -1 - 2 * step));
    Axpy(sums, x, T(1 + step), kCount);
    expect_each("Axpy", sums, kCount, [](int) { return 0; });
  });
}

TEST(VectorArithmetic, AxpyRoundsItsProduct) {
  check_axpy_rounding<half>(0x1p-6F);
  check_axpy_rounding<float>(0x1p-13F);
}

TEST(VectorArithmetic, DivisionRootsAndTranscendentals) {
  run_ascendc([] {
    const std::vector<float> a = tabulate<float>(kCount, [](int at) { return 0.01 + at * 0.13; });
    const LocalTensor<float> x = holding(1, a);
    LocalTensor<float> z = in_slot<float>(0, kCount);
    const auto expect = [&](double (*definition)(double)) {
      const std::vector<float> results = get(z, kCount);
      for (int at = 0; at < kCount; ++at) {
        ASSERT_NEAR(results[at], definition(a[at]), std::abs(definition(a[at])) * 0x1p-22);
      }
    };
    Exp(z, x, kCount), expect([](double p) { return std::exp(p); });
    Ln(z, x, kCount), expect([](double p) { return std::log(p); });
    Rsqrt(z, x, kCount), expect([](double p) { return 1 / std::sqrt(p); });
    Reciprocal(z, x, kCount), expect([](double p) { return 1 / p; });
    Sqrt(z, x, kCount), expect([](double p) { return std::sqrt(p); });
    z = x / z, expect([](double p) { return std::sqrt(p); });
  });
}

TEST(VectorLogic, BitsAndShifts) {
  run_ascendc([] {
    const std::vector<int16_t> a = samples<int16_t>(128, 1, 32767), b = samples<int16_t>(128, 2, 32767);
    const LocalTensor<int16_t> x = holding(1, a), y = holding(2, b);
    LocalTensor<int16_t> z = in_slot<int16_t>(0, 128);
    z = x & y, expect_each("And", z, 128, [&](int at) { return a[at] & b[at]; });
    Or(z.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), y.ReinterpretCast<int32_t>(), 128);
    expect_each("Or counts 16-bit units", z, 128, [&](int at) { return a[at] | b[at]; });
    Not(z, x, 128), expect_each("Not", z, 128, [&](int at) { return ~a[at]; });
    ShiftLeft(z, x, 3, 128);
    expect_each("the sign stays", z, 128, [&](int at) { return (a[at] * 8 & 0x7fff) | (a[at] & 0x8000); });
    ShiftLeft(z.ReinterpretCast<uint16_t>(), x.ReinterpretCast<uint16_t>(), 3, 128);
    expect_each("unsigned", z, 128, [&](int at) { return a[at] * 8; });
    ShiftRight(z, x, 16, 128), expect_each("ShiftRight", z, 128, [&](int at) { return a[at] < 0 ? -1 : 0; });
    ShiftRight(z, x, 5, 128, 1, {}, true), expect_each("rounded", z, 128, [&](int at) { return (a[at] + 16) >> 5; });
  });
}

TEST(VectorCast, RoundingModes) {
  run_ascendc([] {
    const std::vector<float> a = samples<float>(kCount, 1, 50, 0.25);
    const LocalTensor<float> x = holding(1, a), whole = in_slot<float>(2, kCount);
    const LocalTensor<int32_t> z = in_slot<int32_t>(0, kCount);
    const std::pair<RoundMode, float (*)(float)> modes[] = {{RoundMode::CAST_RINT, nearbyintf},
                                                            {RoundMode::CAST_FLOOR, floorf},
                                                            {RoundMode::CAST_CEIL, ceilf},
                                                            {RoundMode::CAST_ROUND, roundf},
                                                            {RoundMode::CAST_TRUNC, truncf}};
    for (const auto& mode : modes) {
      Cast(z, x, mode.first, kCount), expect_each("to int32_t", z, kCount, [&](int at) { return mode.second(a[at]); });
      Cast(whole, x, mode.first, kCount);
      expect_each("to float", whole, kCount, [&](int at) { return mode.second(a[at]); });
    }
    Cast(z.ReinterpretCast<half>(), holding<float>(1, {2048.5}), RoundMode::CAST_ODD, 1);
    expect_each("to odd", z.ReinterpretCast<half>(), 1, [](int) { return 2050; });
  });
}

TEST(VectorCast, SaturationFlags) {
  run_ascendc([] {
    const LocalTensor<half> z = in_slot<half>(0, 16);
    const LocalTensor<float> x = holding<float>(1, {1e9, -1e9, 300, NAN});
    Cast(z, x, RoundMode::CAST_NONE, 3);
    EXPECT_THAT(numbers(get(z, 3)), ::testing::ElementsAre(INFINITY, -INFINITY, 300));
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    EXPECT_EQ((GetCtrlSpr<48, 48>()), 0);
    Cast(z, x, RoundMode::CAST_NONE, 4);
    Add(z, z, z, 4);
    EXPECT_THAT(numbers(get(z, 4)), ::testing::ElementsAre(65504, -65504, 600, 0));
    const LocalTensor<int16_t> narrow = z.ReinterpretCast<int16_t>();
    Cast(narrow, holding<int32_t>(1, {0x12345}), RoundMode::CAST_NONE, 1);
    EXPECT_EQ(get(narrow, 1)[0], 32767);
    SetSaturationFlag<SaturationMode::CAST>(false);
    Cast(narrow, holding<int32_t>(1, {0x12345}), RoundMode::CAST_NONE, 1);
    EXPECT_EQ(get(narrow, 1)[0], 0x2345);
  });
}

TEST(VectorCast, Int4UnderAMask) {
  run_ascendc([] {
    const std::vector<half> a = samples<half>(256, 1, 10);
    const LocalTensor<int4b_t> packed = holding(2, std::vector<uint8_t>(128, 0x11)).ReinterpretCast<int4b_t>();
    const LocalTensor<half> z = in_slot<half>(0, 256);
    const uint64_t mask[] = {0xcccccccccccccccc, 0xcccccccccccccccc};
    Cast(packed, holding(1, a), RoundMode::CAST_RINT, mask, 2, {1, 1, 2, 8});
    Cast(z, packed, RoundMode::CAST_NONE, 256);
    expect_each("there and back", z, 256, [&](int at) { return at % 4 < 2 ? 1 : std::clamp<float>(a[at], -8, 7); });
  });
}

TEST(VectorCast, AfterArithmetic) {
  run_ascendc([] {
    const std::vector<half> a = samples<half>(kCount, 1, 200, 0.5), b = samples<half>(kCount, 2, 40, 0.5);
    const LocalTensor<half> x = holding(1, a), y = holding(2, b);
    const LocalTensor<int8_t> z = in_slot<int8_t>(0, kCount);
    const auto byte = [](float value, float low) { return std::clamp<float>(std::nearbyint(value), low, 127); };
    AddReluCast(z, x, y, kCount), expect_each("AddReluCast", z, kCount, [&](int at) { return byte(a[at] + b[at], 0); });
    SubReluCast(z, x, y, kCount), expect_each("SubReluCast", z, kCount, [&](int at) { return byte(a[at] - b[at], 0); });
    MulCast(z, x, y, kCount), expect_each("MulCast", z, kCount, [&](int at) { return byte(a[at] * b[at], -128); });

    const std::vector<int32_t> sums = samples<int32_t>(kCount, 3, 90000);
    const LocalTensor<int32_t> wide = holding(3, sums);
    SetDeqScale(half(0.125));
    Cast(x, wide, RoundMode::CAST_NONE, kCount), expect_each("Cast", x, kCount, [&](int at) { return sums[at] / 8.0; });
    CastDeq(y, wide, kCount), expect_each("CastDeq", y, kCount, [&](int at) { return sums[at] / 8.0; });
    AddDeqRelu(x, wide, wide, kCount);
    expect_each("AddDeqRelu", x, kCount, [&](int at) { return std::max(sums[at] / 4.0, 0.0); });
  });
}

TEST(VectorCast, DequantFillsHalfBlocks) {
  run_ascendc([] {
    const std::vector<int16_t> a = samples<int16_t>(160, 1, 300);
    const LocalTensor<int16_t> x = holding(1, a);
    const LocalTensor<int8_t> z = in_slot<int8_t>(0, 320);
    SetDeqScale(0.5F, -3, true);
    CastDequant<int8_t, int16_t, false, false>(z, x, 160);
    VdeqInfo info;
    for (int lane = 0; lane < 16; ++lane) {
      info.vdeqScale[lane] = static_cast<float>(lane) / 8;
      info.vdeqOffset[lane] = static_cast<int16_t>(lane);
      info.vdeqSignMode[lane] = true;
    }
    SetDeqScale(in_slot<uint64_t>(2, 16), info);
    CastDequant<int8_t, int16_t, true, true>(z, x, 160);
    expect_each("both halves", z, 320, [&](int at) {
      const int lane = at % 16, value = a[at / 32 * 16 + lane];
      const double result = at % 32 < 16 ? std::nearbyint(value * 0.5) - 3 : std::nearbyint(value * lane / 8.0) + lane;
      return std::clamp(result, -128.0, 127.0);
    });
  });
}

TEST(VectorQuantization, QuantRoundsToHalfAtEachStep) {
  run_ascendc([] {
    const std::vector<float> a = samples<float>(256, 1, 9000, 0.011), scales = samples<float>(64, 2, 200, 0.013);
    const LocalTensor<float> x = holding(1, a), factors = holding(2, scales);
    const LocalTensor<int8_t> z = in_slot<int8_t>(0, 256);
    const auto quantized = [&](int at, float scale, float offset) {
      const float value = to_half(to_half(to_half(a[at]) * to_half(scale)) + to_half(offset));
      return std::clamp<float>(std::nearbyint(value), -128, 127);
    };
    AscendQuant(z, x, 1.7F, 0.3F), expect_each("per tensor", z, 256, [&](int at) { return quantized(at, 1.7, 0.3); });
    AscendQuant<float>(z, x, in_slot<uint8_t>(3, 1024), factors, 2.0F, 32, 128);
    expect_each("per channel", z, 128, [&](int at) { return quantized(at, scales[at % 32], 2); });
    AscendQuant(z, x, factors, factors);
    expect_each("offsets too", z, 256, [&](int at) { return quantized(at, scales[at % 64], scales[at % 64]); });
  });
}

TEST(VectorQuantization, DequantPadsAndFoldsRows) {
  run_ascendc([] {
    const std::vector<int32_t> a = samples<int32_t>(64, 1, 5000);
    const std::vector<float> scales = samples<float>(16, 2, 100, 0.017);
    const auto product = [&](int at, int column) { return static_cast<float>(a[at]) * scales[column]; };
    const LocalTensor<int32_t> x = holding(1, a);
    const LocalTensor<bfloat16_t> padded = holding(0, std::vector<bfloat16_t>(64, 0));
    AscendDequant(padded, x, holding(2, scales), {4, 8, 5});
    expect_each("padded", padded, 64,
                [&](int at) { return at % 16 < 5 ? product(at / 16 * 8 + at % 16, at % 16) : 0; });
    const LocalTensor<half> folded = in_slot<half>(0, 64);
    const auto word = [&](int at) { return ascend::bits_of(scales[at]) | uint64_t{1} << 46; };
    AscendDequant(folded, x, holding(2, tabulate<uint64_t>(16, word)));
    expect_each("folded", folded, 64, [&](int at) { return product(at, at % 16); });
    const LocalTensor<float> z = in_slot<float>(0, 64);
    AscendDequant(z, x, 0.5F, in_slot<uint8_t>(3, 256), {2, 32, 32});
    expect_each("one scale", z, 64, [&](int at) { return a[at] / 2.0; });
  });
}

TEST(VectorQuantization, AntiQuantByGroups) {
  run_ascendc([] {
    const std::vector<int8_t> a = samples<int8_t>(512, 1, 127);
    const std::vector<half> scales = samples<half>(64, 2, 100, 0.017), offsets = samples<half>(64, 3, 100, 0.3);
    const LocalTensor<int8_t> x = holding(1, a);
    const LocalTensor<half> z = in_slot<half>(0, 1024), scale = holding(2, scales), offset = holding(3, offsets);
    const auto restored = [&](int at, int factor) { return to_half(a[at] + offsets[factor]) * scales[factor]; };
    AscendAntiQuant<int8_t, half, false>(z, x, offset, scale, 16, {2, 32, 2, 32});
    expect_each("down columns", z, 512, [&](int at) { return restored(at, at / 256 * 32 + at % 32); });
    AscendAntiQuant<int8_t, half, true>(z, x, offset, scale, 64, {8, 2, 8, 2});
    expect_each("along rows", z, 512, [&](int at) { return restored(at, at / 32); });
    LocalTensor<half> shaped = offset;
    const uint32_t extents[] = {1, 64};
    shaped.SetShapeInfo({2, extents});
    AscendAntiQuant<int8_t, half, false>(z, x, shaped, scale, 8);
    expect_each("only the offsets have a shape", z, 512, [&](int at) { return restored(at, at % 64); });
    const LocalTensor<bfloat16_t> wide = z.ReinterpretCast<bfloat16_t>();
    AscendAntiQuant<int4b_t, bfloat16_t, false>(wide, x.ReinterpretCast<int4b_t>(), 2, 3, 32);
    expect_each("4-bit", wide, 1024, [&](int at) { return 3 * (2 + int4b_t(a[at / 2] >> at % 2 * 4)); });
  });
}

}  // namespace
}  // namespace tilehost::testing
