#include <algorithm>
#include <bit>
#include <limits>

#include "tpc/fixture.hpp"

namespace tilehost::tpc {
namespace {

using ::testing::Each;

template <typename T>
T clamped(long double value) {
  return static_cast<T>(std::clamp<long double>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <typename T>
class IntegerLanes : public ::testing::Test {};
using Integers = ::testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t>;
TYPED_TEST_SUITE(IntegerLanes, Integers);

TYPED_TEST(IntegerLanes, MatchTheirScalarDefinitions) {
  using T = TypeParam;
  using V = Vector<T>;
  using U = std::make_unsigned_t<T>;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const V a = random_bits<T>(seed);
    const V b = random_bits<T>(seed + 100);
    const V saturated = Intrinsic<bool, Binary<Add, V>>()(a, b, SW_SAT);
    const V reversed = Intrinsic<bool, Binary<Subtract, V>>()(a, b, SW_SAT | SW_NEG);
    const V wrapped = a + b;
    const V larger = Intrinsic<bool, Binary<Extreme<true>, V>>()(a, b);
    const V scaled = Intrinsic<bool, ByBytes<ArithmeticShift, V>>()(a, 3);
    const V halved = Intrinsic<bool, ByBytes<ArithmeticShift, V>>()(a, -2, SW_RHU);
    const char256 shifts = random_bits<std::int8_t>(seed) >> static_cast<int>(seed % 4);
    const V by_lane = Intrinsic<bool, ByBytes<ArithmeticShift, V>>()(a, shifts, SW_RHU);
    const V logical = Intrinsic<bool, Shifted<Shift<false>, V>>()(a, 3);
    const uchar256 ones = Intrinsic<bool, ToBytes<CountBits, V>>()(a, SW_COUNT_ONES);
    for (int lane = 0; lane < V::kLanes; ++lane) {
      const long double x = a[lane];
      const long double y = b[lane];
      ASSERT_EQ(saturated[lane], clamped<T>(x + y));
      ASSERT_EQ(reversed[lane], clamped<T>(y - x));
      ASSERT_EQ(wrapped[lane], static_cast<T>(static_cast<std::int64_t>(x + y)));
      ASSERT_EQ(larger[lane], std::max(x, y));
      ASSERT_EQ(scaled[lane], clamped<T>(x * 8));
      ASSERT_EQ(halved[lane], std::floor(x / 4 + 0.5L));
      ASSERT_EQ(by_lane[lane], clamped<T>(std::floor(std::ldexp(x, shifts[lane * sizeof(T)]) + 0.5L)));
      ASSERT_EQ(static_cast<U>(logical[lane]), static_cast<U>(a[lane]) / 8);
      ASSERT_EQ(ones[lane * sizeof(T)], std::popcount(static_cast<U>(a[lane])));
    }
  }
}

TEST(Predication, IncomeSurvivesWhereThePredicateEqualsThePolarity) {
  const float64 x = ramp<float>();
  EXPECT_THAT(lanes(v_f32_add_b(x, 1, 0, 7, false)), Each(7));
  EXPECT_EQ(v_f32_add_b(x, 1, 0, 7, false, true)[5], 6);
  EXPECT_EQ(s_i32_add(2, 3, 0, 9, true, true), 9);
  const bool64 low = v_f32_cmp_less_b(x, 10);
  const float64 first = v_f32_add_vb(x, 100, 0, -1, low);
  const float64 rest = v_f32_add_vb(x, 100, 0, -1, low, true);
  for (int lane = 0; lane < 64; ++lane) {
    EXPECT_EQ(first[lane], lane < 10 ? lane + 100 : -1);
    EXPECT_EQ(rest[lane], lane < 10 ? -1 : lane + 100);
  }
  EXPECT_EQ(read_lane_id_2b_vb(9, v_u16_cmp_geq_b(V_LANE_ID_16, 127))[127], 127);
  EXPECT_EQ(read_lane_id_2b_vb(9, v_u16_cmp_geq_b(V_LANE_ID_16, 127))[126], 9);
  EXPECT_EQ(V_LANE_ID_8[255], 255);
  EXPECT_EQ(V_LANE_ID_32[63], 63U);
}

TEST(Multiply, WideAccumulatorsAreInterleaved) {
  const char256 a = random_bits<std::int8_t>(1);
  const char256 b = random_bits<std::int8_t>(2);
  const int256 start = {1, 2, 3, 4};
  const int256 sums = v_i8_mac_zp_vb(a, b, 5, start, SW_NEG_ZP, v_u8_cmp_neq_b(V_LANE_ID_8, 6));
  const int64* parts[] = {&sums.v1, &sums.v2, &sums.v3, &sums.v4};
  for (int lane = 0; lane < 256; ++lane) {
    EXPECT_EQ((*parts[lane % 4])[lane / 4], 1 + lane % 4 + (lane == 6 ? 0 : a[lane] * (b[lane] - 5)));
  }
  const float128 products = v_bf16_mac_acc32_b(ramp<bf16>(), 3, {1, 2}, SW_NEG);
  EXPECT_EQ(products.v1[50], 1 - 300);
  EXPECT_EQ(products.v2[50], 2 - 303);
}

TEST(Multiply, SumsSaturateOrWrapNearTheirLimits) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const short128 a = random_bits<std::int16_t>(seed), b = random_bits<std::int16_t>(seed + 100);
    const uchar256 c = a, d = b;
    const int64 start = random_bits<int>(seed + 200);
    const uint64 near_ends = int64(start / 0x8000);
    for (const int sign : {1, -1}) {
      const int switches = sign < 0 ? SW_NEG : 0;
      const int128 saturated = v_i16_mac_b(a, b, {start, start}, switches | SW_SAT);
      const int128 wrapped = v_i16_mac_b(a, b, {start, start}, switches);
      const uint256 of_bytes = v_u8_mac_b(c, d, {near_ends, near_ends, near_ends, near_ends}, switches | SW_SAT);
      for (int word = 0; word < 64; ++word) {
        const std::int64_t sum = start[word] + std::int64_t{sign} * a[2 * word + 1] * b[2 * word + 1];
        ASSERT_EQ(saturated.v2[word], clamped<int>(sum));
        ASSERT_EQ(wrapped.v2[word], static_cast<int>(sum));
        ASSERT_EQ(of_bytes.v1[word],
                  clamped<unsigned>(near_ends[word] + std::int64_t{sign} * c[4 * word] * d[4 * word]));
      }
    }
  }
}

template <typename T>
void check_scaled_mac(unsigned seed) {
  const Vector<T> a = random_bits<T>(seed), b = random_bits<T>(seed + 100), c = random_bits<T>(seed + 200);
  const char256 inner = -(random_bits<std::int8_t>(seed + 300) & (seed < 4 ? 15 : 127));
  const char256 outer = -(random_bits<std::int8_t>(seed + 400) & 15);
  const bool of_sum = seed % 2 != 0, half_up = seed / 2 % 2 != 0;
  const int switches = (of_sum ? SW_NORMALIZE_C : SW_NORMALIZE_AB) | (half_up ? SW_RHU : 0);
  const Vector<T> result = Intrinsic<bool, ScaledMac<T>>()(a, b, inner, outer, switches, c);
  const auto shifted = [=](double value, int count) {
    return std::floor(std::ldexp(value, count) + (half_up ? 0.5 : 0));
  };
  for (int lane = 0; lane < Vector<T>::kLanes; ++lane) {
    const double product = 1.0 * a[lane] * b[lane];
    const double sum = shifted(of_sum ? c[lane] : product, inner[lane * sizeof(T)]) + (of_sum ? product : c[lane]);
    ASSERT_EQ(result[lane], clamped<T>(shifted(sum, outer[lane * sizeof(T)])));
  }
}

TEST(Multiply, ScaledSumsRoundAtEachShift) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    check_scaled_mac<std::int8_t>(seed);
    check_scaled_mac<std::uint8_t>(seed);
    check_scaled_mac<std::int16_t>(seed);
    check_scaled_mac<std::uint16_t>(seed);
  }
  testing::expect_stop([] { run([] { v_i8_msac_b(1, 1, 0, V_LANE_ID_8 >> 7); }); }, "msac with a positive shift");
}

TEST(Multiply, IsFusedAndKeepsEveryBit) {
  const float near_one = 1 + 0x1p-23F;
  EXPECT_EQ(s_f32_mac(near_one, near_one, -(1 + 0x1p-22F)), 0x1p-46F);
  const int128 product = v_i32_mul_b(-0x40000001, 16);
  EXPECT_EQ(std::int64_t{product.v2[0]} * (1LL << 32) + static_cast<std::uint32_t>(product.v1[0]), -0x400000010);
  EXPECT_EQ(s_u32_mul(0xffffffff, 4, SW_UPPER32), 3U);
  EXPECT_EQ(v_i32_mul_round_b(INT32_MIN, INT32_MIN)[0], INT32_MAX);
  EXPECT_EQ(v_i16_msac_b(100, 100, -4, -1, SW_NORMALIZE_AB, 5)[0], (10000 / 16 + 5) / 2);
  EXPECT_EQ(u32_udiv(17, 5, SW_DIV_MODE_MOD), 2U);
}

TEST(Floats, NaNsZerosAndClasses) {
  EXPECT_TRUE(std::isnan(s_f32_max(1, NAN)));
  EXPECT_TRUE(std::isnan(s_f32_min(NAN, 1)));
  EXPECT_EQ(s_f32_max(NAN, 1, SW_SUP_NAN), 1);
  EXPECT_EQ(s_i8_abs(-128), 127);
  EXPECT_EQ(s_i8_abs(-128, SW_NO_SAT), -128);
  const float members[] = {-INFINITY, -1, -0x1p-140F, -0.0F, 0, 0x1p-140F, 1, INFINITY, as_float(0x7f800001), NAN};
  for (int bit = 0; bit < 10; ++bit) EXPECT_EQ(as_int(s_f32_fclass(members[bit])), 1 << bit);
  const auto special = [](float x, int function) { return s_f32_calc_fp_special(s_f32_fclass(x), 0, function, 42); };
  EXPECT_EQ(special(-0.0F, SW_RECIP), -INFINITY);
  EXPECT_EQ(special(3, SW_RECIP), 42);
  EXPECT_TRUE(std::isnan(special(-3, SW_LOG)));
  EXPECT_EQ(special(-INFINITY, SW_EXP), 0);
  EXPECT_EQ(s_f32_extract_exp(10), 3);
  EXPECT_EQ(v_f32_form_fp_num_ie_b(4, -1, 1.5F, SW_ADD_BIAS)[0], -24);
  EXPECT_EQ(v_bf16_form_fp_num_b(8, 1, 1.25F)[0], 10.0F);
}

TEST(Select, FollowsTheKeys) {
  const float64_int64_pair_t winner = v_f32_sel2_grt_i32_b(ramp<int>(), 31, 1.5F, 2.5F);
  for (int lane = 0; lane < 64; ++lane) {
    EXPECT_EQ(winner.v1[lane], lane > 31 ? 1.5F : 2.5F);
    EXPECT_EQ(winner.v2[lane], std::max(lane, 31));
  }
  EXPECT_EQ(v_i16_sel_eq_u16_b(V_LANE_ID_16, 2, 7, 8, SW_MASK_EQ_ZERO)[5], 7);
  EXPECT_EQ(v_i16_sel_eq_u16_b(V_LANE_ID_16, 2, 7, 8, SW_MASK_EQ_ZERO)[6], 8);
}

template <typename T>
void expect_order_of_floats() {
  constexpr std::uint16_t kInfinity = numeric::format_of(T::kDType).infinity;
  std::vector<T> values;
  for (const int magnitude : {0, 1, 2, 0x3ff, 0x400, 0x3c00, kInfinity - 1, +kInfinity, kInfinity + 1, 0x7fff}) {
    for (const int sign : {0, 0x8000}) values.push_back(T::from_bits(sign | magnitude));
  }
  for (const T a : values) {
    for (const T b : values) {
      using enum Comparison;
      const float x = a;
      const float y = b;
      ASSERT_EQ((std::array{holds<kLess>(0, a, b), holds<kLessEqual>(0, a, b), holds<kEqual>(0, a, b),
                            holds<kNotEqual>(0, a, b), holds<kGreaterEqual>(0, a, b), holds<kGreater>(0, a, b)}),
                (std::array{x<y, x <= y, x == y, x != y, x >= y, x> y}))
          << x << " " << y;
    }
  }
}

TEST(Compare, ShortFloatsAreOrderedAsTheirValues) {
  expect_order_of_floats<half>();
  expect_order_of_floats<bf16>();
}

TEST(Compare, APairIsOneNumber) {
  EXPECT_TRUE(s_i32_x2_cmp_less({1, 0}, {-1, 0}));
  EXPECT_TRUE(s_i32_x2_cmp_less({5, -1}, {1, 0}));
  EXPECT_FALSE(s_u32_x2_cmp_eq({5, 1}, {5, 2}));
}

TEST(Bits, FindReverseAndMasks) {
  EXPECT_EQ(s_u16_brev(0x0003), 0xc000);
  EXPECT_EQ(s_u32_find_first(0x50, SW_FIND_ONE | SW_MSB), 6);
  EXPECT_EQ(s_u8_find_first(0x0f, SW_FIND_ZERO | SW_LSB), 4);
  EXPECT_EQ((int64(-8) >> 1)[0], -4);
  EXPECT_FALSE(s_i1_not(true));
  const uint64 nibbles = V_LANE_ID_32 & 15;
  EXPECT_EQ(lanes(v_u32_mov_i1_b(v_i1_not_b(v_i1_mov_u32_b(nibbles)))), lanes(nibbles ^ 15));
}

TEST(Language, CastsKeepBitsAndListsAreNotBroadcasts) {
  EXPECT_EQ(static_cast<int64>(float64(1))[0], 0x3f800000);
  const int5 listed = {3};
  const int5 spread = 3;
  EXPECT_THAT(listed.dims, ::testing::ElementsAre(3, 0, 0, 0, 0));
  EXPECT_THAT((spread + listed).dims, ::testing::ElementsAre(6, 3, 3, 3, 3));
  EXPECT_THAT(i_i32_mul(spread, 2, 0b00110, 0, listed).dims, ::testing::ElementsAre(3, 6, 6, 0, 0));
}

TEST(Language, AnUnimplementedSwitchIsNamed) {
  testing::expect_stop([] { s_u32_add(1, 2, SW_CARRY); }, "SW_CARRY is not implemented");
}

}  // namespace
}  // namespace tilehost::tpc
