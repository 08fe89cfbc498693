#include <set>

#include "tilehost/dialects/tpc/runtime/lfsr.hpp"
#include "tpc/fixture.hpp"

namespace tilehost::tpc {
namespace {

TEST(Convert, EachRoundingSwitchAgreesWithTheCLibrary) {
  const float64 x = generate<float>([](int lane) { return (lane - 32) * 0.25F; });
  const std::pair<int, float (*)(float)> modes[] = {
      {SW_RHNE, rintf}, {SW_RZ, truncf}, {SW_RU, ceilf}, {SW_RD, floorf}, {SW_RHAZ, roundf}};
  run([&] {
    for (const auto& [mode, round] : modes) {
      set_convert_csr_value(mode >> 16);
      for (int lane = 0; lane < 64; ++lane) {
        ASSERT_EQ(v_convert_f32_to_i32_b(x, mode)[lane], round(x[lane]));
        ASSERT_EQ(v_convert_f32_to_i32_b(x, SW_CSR)[lane], round(x[lane]));
        ASSERT_EQ(v_f32_nearbyint_b(x, mode)[lane], round(x[lane]));
        ASSERT_EQ(s_convert_int32_to_i8(lane - 32, -2, mode), round(x[lane]));
      }
    }
  });
}

// The inlined path and the engine's are separate code.
TEST(Convert, TheInlinePathMatchesTheEngineOnAnyBits) {
  run([] {
    for (unsigned seed = 0; seed < 50; ++seed) {
      const float128 x = {random_bits<float>(seed), v_convert_i32_to_f32_b(random_bits<int>(seed) >> 14) * 0.5F};
      ASSERT_EQ(lanes(v_convert_f32_to_i32_b(x.v1)), lanes(v_convert_f32_to_i32_b(x.v1, SW_CSR)));
      ASSERT_EQ(lanes(v_convert_f32_to_u32_b(x.v1)), lanes(v_convert_f32_to_u32_b(x.v1, SW_CSR)));
      ASSERT_EQ(lanes(v_convert_f32_to_i16_all_b(x)), lanes(v_convert_f32_to_i16_all_b(x, SW_CSR)));
      ASSERT_EQ(lanes(ushort128(v_convert_f32_to_f16_all_b(x))),
                lanes(ushort128(v_convert_f32_to_f16_all_b(x, SW_CSR))));
    }
    EXPECT_EQ(s_convert_f32_to_f16(1e9F, SW_CLIP_FP), 65504.0F);
  });
}

TEST(Convert, LaneOrder) {
  const float128 wide = v_convert_bf16_to_f32_all_b(ramp<bf16>());
  EXPECT_EQ(wide.v1[9], 18);
  EXPECT_EQ(wide.v2[9], 19);
  EXPECT_EQ(v_convert_i8_to_i32_b(ramp<std::int8_t>())[9], 36);
  const char256 third = v_convert_f32_to_i8_b(ramp<float>(), 2, 0, -1);
  for (int lane = 0; lane < 256; ++lane) EXPECT_EQ(third[lane], lane % 4 == 2 ? lane / 4 : -1);
  EXPECT_EQ(v_convert_f32_to_bf16_single_b(ramp<float>(), 0, 7)[11], 7.0F);
  run([&] {
    EXPECT_EQ(lanes(convert_float128_to_short128(wide, 0)), lanes(ramp<std::int16_t>()));
    EXPECT_EQ(lanes(convert_float128_to_short128({ramp<float>(), ramp<float>(64)}, SW_LINEAR)),
              lanes(ramp<std::int16_t>()));
    EXPECT_EQ(convert_short128_to_float128(ramp<std::int16_t>(), SW_LINEAR).v2[0], 64);
    EXPECT_EQ(convert_short256_to_float256(convert_uchar256_to_short256(V_LANE_ID_8, 0), 0).v4[5], 23);
  });
}

TEST(Convert, NibblesSaturateAndShareAByte) {
  EXPECT_EQ(s_convert_int8_to_i4(-100, -1), -8);
  EXPECT_EQ(s_convert_uint8_to_u4(22, -2), 6);
  EXPECT_EQ(uchar256(v_convert_int8_to_i4_all_b({-2, 100}, 0))[9], 0x7e);
}

TEST(Lanes, ShufflesStayInTheirDualGroup) {
  const int64 from_second_group = v_i32_shuffle_b(ramp<int>(), 0x80 | 0x20 | 3, 0, -1);
  for (int lane = 0; lane < 64; ++lane) EXPECT_EQ(from_second_group[lane], lane / 16 * 16 + 11);
  EXPECT_EQ(v_i32_shuffle_b(ramp<int>(), 3, 0, -1)[0], -1);
}

TEST(Lanes, GroupMoves) {
  const int64 x = ramp<int>();
  const int64 swapped = v_i32_mov_group_b(x, ~0U, 63, 0);
  const int64 moved = v_i32_mov_dual_group_b(x, 0xff, 3, 1, MkWr(false, true), -1);
  const int64 reversed = v_i32_mov_dual_group_all_b(x, ~0U, 3, 2, 1, 0, MkWrA(3, 3, 3, 3), 0);
  for (int lane = 0; lane < 64; ++lane) {
    EXPECT_EQ(swapped[lane], lane ^ 8);
    EXPECT_EQ(moved[lane], lane == 24 || lane == 25 ? lane + 32 : -1);
    EXPECT_EQ(reversed[lane], lane ^ 48);
  }
  const short128 spread = v_i16_unpack_b(ramp<std::int16_t>(), SW_GROUP_1, -1);
  EXPECT_EQ(spread[32 + 6], 32 + 16 + 3);
  EXPECT_EQ(spread[32 + 7], -1);
  EXPECT_EQ(v_i16_pack_b(spread, SW_GROUP_0, 0)[32 + 3], 32 + 16 + 3);
}

TEST(Lanes, Reductions) {
  EXPECT_THAT(lanes(v_f32_reduce_add(ramp<float>())), ::testing::Each(2016));
  EXPECT_EQ(v_bf16_reduce_nolut_add(ramp<bf16>())[127], 8128.0F);
  const auto least = v_i32_reduce_argmin(ramp<int>() ^ 21);
  EXPECT_EQ(least.v1[0], 21U);
  EXPECT_EQ(least.v2[63], 0);
}

TEST(Functions, AgreeWithTheCLibrary) {
  const float64 x = generate<float>([](int lane) { return (lane + 1) * 0.11F; });
  run([&] {
    for (int lane = 0; lane < 64; ++lane) {
      const double value = x[lane];
      EXPECT_FLOAT_EQ(v_exp_cephes_f32(x)[lane], std::exp(value));
      EXPECT_FLOAT_EQ(v_sigmoid_f32(x)[lane], 1 / (1 + std::exp(-value)));
      EXPECT_FLOAT_EQ(v_atan_f32(x)[lane], std::atan(value));
      EXPECT_FLOAT_EQ(v_pow_f32(x, 1.5F)[lane], std::pow(value, 1.5));
      EXPECT_NEAR(log_bf16(ramp<bf16>(1))[lane], std::log(lane + 1), 0.02);
    }
  });
}

TEST(Lookup, ReadsUserTablesAndTheDerivedCosine) {
  std::vector<float> table(64 + 128);
  std::iota(table.begin(), table.end(), 0.0F);
  run({1}, {{table.data(), {192}}}, [] {
    set_lut_32(0);
    const uint64 entries = V_LANE_ID_32 & 31;
    EXPECT_EQ(v_f32_lookup(entries, 3, SW_LUT_PTR)[40], 8);
    EXPECT_EQ(v_f32_lookup_2c(entries, 1 << 2 | 3, SW_LUT_PTR).v2[40], 64 + 3 * 8 + 2);
    EXPECT_EQ(v_f32_lookup_1c(entries, 1 << 2 | 3, SW_LUT_PTR)[11], 64 + 32 + 3);

    const float64 x = ramp<float>() * 0.0123F;
    const auto [interval, start] = v_f32_get_lut_entry_and_interval_start_b(x, 17, SW_LUT_SIN_COS);
    const float128 rest = v_f32_lookup_2c(interval + 64, e_fp32_sin_cos);
    const float64 cosine =
        v_f32_lookup_1c(interval + 64, e_fp32_sin_cos) + (x - start) * (rest.v1 + (x - start) * rest.v2);
    for (int lane = 0; lane < 64; ++lane) EXPECT_FLOAT_EQ(cosine[lane], std::cos(x[lane]));
  });
  testing::expect_stop([] { run([] { v_f32_lookup_1c(0, 128); }); }, "built-in lookup table 128 is not implemented");
}

TEST(Lookup, NarrowEntriesReachTheTablesEndAndNoFurther) {
  std::vector<std::int16_t> table(64 + 5 * 3);
  std::iota(table.begin(), table.end(), 0);
  const auto with_table = [&](auto body) {
    run({1}, {{table.data(), {std::ssize(table)}}}, [&] {
      set_lut_32(0);
      body();
    });
  };
  with_table([] {
    const short256 rest = v_i16_lookup_2c(v_u16_min_b(V_LANE_ID_16, 25), 0, SW_LUT_PTR);
    EXPECT_EQ(rest.v1[20], 3 * 20 + 1);
    EXPECT_EQ(rest.v2[127], 64 + 3 * 4 + 2);
    const short128 single = v_i16_lookup(V_LANE_ID_32, 0, SW_LUT_PTR, -1);
    EXPECT_EQ(single[2 * 63], 63);
    EXPECT_EQ(single[2 * 63 + 1], -1);
  });
  testing::expect_stop([&] { with_table([] { v_i16_lookup_2c(V_LANE_ID_16, 0, SW_LUT_PTR); }); },
                       "lane 26 looks up entry 26, beyond the end of table 0");
}

// The step is linear over GF(2), so it is a matrix, and any number of steps is a power of that.
std::uint32_t after_steps(std::uint32_t state, std::uint32_t steps) {
  using Matrix = std::array<std::uint32_t, 32>;
  const auto times = [](const Matrix& matrix, std::uint32_t vector) {
    std::uint32_t product = 0;
    for (int bit = 0; bit < 32; ++bit) product ^= (vector >> bit & 1) * matrix[bit];
    return product;
  };
  Matrix power;
  for (int bit = 0; bit < 32; ++bit) power[bit] = lfsr_step(1U << bit);
  for (; steps != 0; steps /= 2) {
    if (steps % 2 != 0) state = times(power, state);
    const Matrix half_as_many = power;
    for (std::uint32_t& column : power) column = times(half_as_many, column);
  }
  return state;
}

TEST(Lfsr, HasTheLongestPeriod) {
  EXPECT_EQ(after_steps(1, UINT32_MAX), 1U);
  for (const std::uint32_t factor : {3, 5, 17, 257, 65537}) EXPECT_NE(after_steps(1, UINT32_MAX / factor), 1U);
}

TEST(Lfsr, EveryLaneOfEveryCoreStartsDifferent) {
  std::vector<std::uint32_t> states(64 * 64);
  const auto store = [] { v_u32_st_tnsr({0, get_index_space_offset()[0]}, 0, LFSR); };
  run({64}, {{states.data(), {64, 64}}}, store, "gaudi3");
  const std::set<std::uint32_t> different(states.begin(), states.end());
  EXPECT_EQ(different.size(), states.size());
  EXPECT_FALSE(different.contains(0));
}

TEST(Lfsr, AdvancesOnlyWhenAsked) {
  run([] {
    write_lfsr_b(uint64(1));
    write_lfsr_vb(uint64(2), v_u32_cmp_eq_b(V_LANE_ID_32, 1));
    write_lfsr_b(uint64(3), false);
    read_lfsr_b(0, 0, false);
    EXPECT_EQ(uint64(LFSR_NO_CHANGE)[0], 1U);
    EXPECT_EQ(uint64(LFSR)[1], 2U);
    EXPECT_EQ(uint64(LFSR_NO_CHANGE)[0], 0x800002CCU);
    EXPECT_EQ(uint64(LFSR)[1], 1U);
    write_lfsr_s(6);
    EXPECT_EQ(S_LFSR, 6);
    EXPECT_EQ(S_LFSR_NO_CHANGE, 3);
  });
}

TEST(Lfsr, StochasticRoundingIsUnbiased) {
  run([] {
    constexpr int kRounds = 4000;
    for (const float value : {2.125F, -2.5F, 0.9F, 3.0F}) {
      int64 total = 0;
      for (int round = 0; round < kRounds; ++round) total += v_convert_f32_to_i32_b(value, SW_SR);
      EXPECT_NEAR(v_i32_reduce_add(total)[0] / (64.0 * kRounds), value, 0.005);
    }
  });
}

}  // namespace
}  // namespace tilehost::tpc
