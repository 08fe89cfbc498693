#include "tilehost/numeric/nearest.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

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

TYPED_TEST(NearestInteger, OfAScaledIntegerIsToo) {
  const auto check = [this](auto value) {
    for (int exponent = -128; exponent < 128; ++exponent) {
      ASSERT_EQ(nearest_integer<TypeParam>(value, exponent), this->expected(std::ldexp(value * 1.0L, exponent)))
          << value << " " << exponent;
    }
  };
  for (int round = 0; round < 1000; ++round) {
    // Few bits make ties likely.
    const std::uint32_t bits = this->random_() >> round % 32 << round / 32;
    check(bits);
    check(static_cast<std::int32_t>(bits));
    check(static_cast<std::int32_t>(0 - bits));
    check(static_cast<std::int16_t>(bits));
  }
}

}  // namespace
}  // namespace tilehost::numeric
