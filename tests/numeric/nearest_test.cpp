#include "tilehost/numeric/nearest.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace tilehost::numeric {
namespace {

template <typename T>
class NearestInteger : public ::testing::Test {
 protected:
  static std::int64_t expected(long double value) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(value) ? 0 : std::llrint(std::clamp<long double>(value, Limits::min(), Limits::max()));
  }

  std::mt19937 random_{1};
};

using Integers = ::testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>;
TYPED_TEST_SUITE(NearestInteger, Integers);

TYPED_TEST(NearestInteger, OfAFloatIsThatOfTheCLibrary) {
  for (int quarters = -300000; quarters < 300000; ++quarters) {
    for (const float value : {0.25F * static_cast<float>(quarters), float_of(this->random_())})
      ASSERT_EQ(nearest_integer<TypeParam>(value), this->expected(value)) << value;
  }
}

template <typename T, typename From>
void check_scaled(From value) {
  using enum ShiftRounding;
  using Limits = std::numeric_limits<T>;
  for (int exponent = -128; exponent < 128; ++exponent) {
    const long double exact = std::clamp<long double>(std::ldexp(value * 1.0L, exponent), Limits::min(), Limits::max());
    for (const auto& [rounding, expected] :
         {std::pair(kNearestEven, std::rint(exact)), std::pair(kHalfUp, std::floor(exact + 0.5L)),
          std::pair(kDown, std::floor(exact)), std::pair(kUp, std::ceil(exact)),
          std::pair(kTowardZero, std::trunc(exact))}) {
      ASSERT_EQ(scaled_integer<T>(value, exponent, rounding), expected)
          << +value << " " << exponent << " " << static_cast<int>(rounding);
    }
  }
}

// Few bits make ties likely.
std::uint32_t some_bits(std::mt19937& random, int round) { return random() >> round % 32 << round / 32; }

TYPED_TEST(NearestInteger, OfAScaledIntegerIsToo) {
  for (int round = 0; round < 1024; ++round) {
    const std::uint32_t bits = some_bits(this->random_, round);
    check_scaled<TypeParam>(bits);
    check_scaled<TypeParam>(static_cast<std::int32_t>(bits));
    check_scaled<TypeParam>(static_cast<std::int32_t>(0 - bits));
    check_scaled<TypeParam>(static_cast<std::int16_t>(bits));
  }
}

TEST(ScaledInteger, SaturatesAt32Bits) {
  std::mt19937 random(1);
  for (int round = 0; round < 1024; ++round) {
    const std::uint32_t bits = some_bits(random, round);
    check_scaled<std::uint32_t>(bits);
    check_scaled<std::int32_t>(static_cast<std::int32_t>(bits));
    check_scaled<std::int32_t>(static_cast<std::int32_t>(0 - bits));
  }
}

}  // namespace
}  // namespace tilehost::numeric
