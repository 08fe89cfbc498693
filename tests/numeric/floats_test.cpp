#include "tilehost/numeric/floats.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/number_samples.hpp"

namespace tilehost::numeric {
namespace {

static_assert(std::is_trivial_v<Half> && sizeof(Half) == 2 && sizeof(Float8E4M3) == 1 && sizeof(Int4x2) == 1);
static_assert(Half(1.5) + Half(2) == 3.5F && BFloat16(Half(3)) == 3);
static_assert(dtype_of<const Half> == DType::kF16 && dtype_of<long long> == DType::kI64 &&
              dtype_of<bool> == DType::kU8);

TEST(Floats, TheQuickEncoderMatchesTheGeneralOne) {
  for (const DType to :
       {DType::kF16, DType::kBF16, DType::kF8E4M3, DType::kF8E5M2, DType::kF4E2M1x2, DType::kF4E1M2x2}) {
    for (const std::uint64_t bits : testing::samples_of(DType::kF32)) {
      const float value = float_of(bits);
      ASSERT_EQ(encode_nearest(format_of(to), value), encode(to, exact(value))) << name_of(to) << " " << value;
    }
  }
}

TEST(Floats, DoublesAndLongIntegersAreRoundedOnce) {
  EXPECT_EQ(Half(1 + 0x1p-11 + 0x1p-40).bits, 0x3c01);
  EXPECT_EQ(BFloat16((1 << 30) + (1 << 22) + 1).bits, 0x4e81);
}

TEST(Floats, IntegersRoundToBf16AsDoublesDo) {
  for (std::uint32_t high = 0; high < 1 << 12; ++high) {
    for (int shift = 0; shift <= 20; ++shift) {
      for (const std::uint32_t low : {0U, 1U, 0x80U, 0x100U, ~0U, ~0xffU}) {
        const std::uint32_t word = (high << shift) + low;
        const auto negated = static_cast<std::int32_t>(-word);
        ASSERT_EQ(BFloat16(word).bits, BFloat16(static_cast<double>(word)).bits) << word;
        ASSERT_EQ(BFloat16(negated).bits, BFloat16(static_cast<double>(negated)).bits) << negated;
      }
    }
  }
}

TEST(Floats, KnownPatterns) {
  EXPECT_EQ(Half(65504).bits, 0x7bff);
  EXPECT_EQ(Half(65520).bits, 0x7c00);
  EXPECT_EQ(Half::from_bits(1), 0x1p-24F);
  EXPECT_EQ(BFloat16(-2.5F).bits, 0xc020);
  EXPECT_EQ(Float8E4M3(448).bits, 0x7e);
  EXPECT_EQ(Float8E5M2(57344).bits, 0x7b);
  EXPECT_EQ(Float8E8M0(0.25F).bits, 125);
  EXPECT_EQ(Float8E8M0::from_bits(0), 0x1p-127F);
  EXPECT_EQ(HiFloat8(40).bits, 0x45);
  EXPECT_TRUE(std::isnan(HiFloat8::from_bits(0x80)));
  EXPECT_EQ(Int4x2(0x7e)[0], -2);
  EXPECT_EQ(Float4E2M1x2(0xf1)[1], -6);
}

TEST(Floats, BehaveAsArithmeticTypes) {
  Half value = 1;
  value += 0.5F;
  value *= value;
  volatile Half slot = -value;
  value = slot;
  EXPECT_EQ(value, -2.25);
  EXPECT_LT(value, 0);
  EXPECT_EQ(static_cast<int>(value), -2);
}

}  // namespace
}  // namespace tilehost::numeric
