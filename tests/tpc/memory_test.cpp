#include <stdexcept>

#include "tilehost/dialects/tpc/runtime/split.hpp"
#include "tpc/fixture.hpp"

namespace tilehost::tpc {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using testing::expect_stop;
using testing::Findings;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<int> counting(int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST(Tensors, LoadsArePaddedAndStoresClippedAtAnyCoordinates) {
  constexpr int kWidth = 100;
  std::mt19937 random(1);
  const std::vector<int> input = counting(kWidth * 3);
  Tensor source(input.data(), {kWidth, 3});
  source.pad = 777;
  for (int round = 0; round < 200; ++round) {
    const int5 at = {static_cast<int>(random() % 260) - 100, static_cast<int>(random() % 5) - 1, 99};
    std::vector<int> output(input.size(), -1);
    std::vector<int> expected = output;
    run({1}, {source, {output.data(), {kWidth, 3}}}, [&] {
      const int64 loaded = v_i32_ld_tnsr_b(at, 0);
      for (int lane = 0; lane < 64; ++lane) {
        const bool inside = at[0] + lane >= 0 && at[0] + lane < kWidth && at[1] >= 0 && at[1] < 3;
        const int index = at[1] * kWidth + at[0] + lane;
        ASSERT_EQ(loaded[lane], inside ? index : 777);
        if (inside) expected[index] = index;
      }
      v_i32_st_tnsr(at, 1, loaded);
    });
    ASSERT_EQ(output, expected);
  }
}

TEST(Tensors, PartsOfARegister) {
  std::vector<int> values = counting(64);
  std::vector<std::uint16_t> narrow(65, 9);
  run({1}, {{values.data(), {64}}, {narrow.data(), {65}}}, [] {
    const int64 some = v_i32_ld_tnsr_partial_b({10}, 0, 2, 5, 0, -1);
    EXPECT_THAT(std::vector(some.lanes + 4, some.lanes + 9), ElementsAre(-1, 10, 11, 12, -1));
    EXPECT_EQ(v_i32_ld_tnsr_high_b({3}, 0, 0, -1)[32], 3);
    EXPECT_EQ(v_i32_ld_tnsr_low_b({3}, 0, 0, -1)[32], -1);
    v_i32_st_tnsr_partial({1}, 0, ramp<int>(100), 1, 7);
    v_u16_st_tnsr({0}, 1, ramp<int>(0x10000), SW_PACK | SW_PCK_32_TO_16);
    aso(SW_VPU);
    EXPECT_EQ(lanes(int64(v_u16_ld_tnsr_b({0}, 1, SW_UNPACK | SW_UNPCK_16_TO_32))), lanes(ramp<int>()));
  });
  EXPECT_THAT(std::vector(values.begin(), values.begin() + 4), ElementsAre(0, 107, 108, 3));
  EXPECT_EQ(narrow[63], 63);
  EXPECT_EQ(narrow[64], 9);
}

TEST(Tensors, ADescriptorChangeIsThatCoresOwn) {
  const std::vector<int> values = counting(256);
  run({8}, {{values.data(), {64, 4}}}, [] {
    EXPECT_EQ(get_dim_size(0, 0), 64U);
    EXPECT_EQ(get_dim_stride(0, 1), 64U);
    set_dim_size(0, 0, 10);
    set_dim_stride(0, 1, 20);
    set_pad_value_int(0, -5);
    const int64 row = v_i32_ld_tnsr_b({0, 2}, 0);
    EXPECT_EQ(row[9], 49);
    EXPECT_EQ(row[10], -5);
    set_pad_value_uchar(0, 0x81);
    EXPECT_EQ(get_pad_value_uint(0), 0x81818181);
    EXPECT_EQ(get_pad_value_char(0), -127);
    set_pad_value_bf16(0, 1.5F);
    EXPECT_EQ(get_pad_value_ushort(0), 0x3fc0);
  });
  const auto stray = [] {
    set_dim_stride(0, 1, 100);
    v_i32_ld_tnsr_b({0, 3}, 0);
  };
  expect_stop([&] { run({1}, {{values.data(), {64, 4}}}, stray); }, "lead to elements .300, 364.");
}

TEST(Pointers, LoadStoreAndMoveOn) {
  std::vector<int> values = counting(8);
  run({1}, {{values.data(), {4, 2}}}, [] {
    auto* pointer = static_cast<int*>(gen_addr({1, 1}, 0));
    EXPECT_EQ(s_i32_ld_g_inc(&pointer), 5);
    EXPECT_THAT(lanes(v_i32_ld_g(pointer)), Each(6));
    s_i32_st_g(pointer, 60);
    update_addr(&pointer, get_addr(gen_addr({2}, 0)));
    EXPECT_EQ(s_i32_ld_g(pointer), 2);
    s_f32_st_l(16, 2.5F);
    EXPECT_EQ(s_f32_ld_l(16), 2.5F);
    v_i32_st_l_v(512, 1);
    v_i32_st_l_v_vb(512, 2, 0, v_u32_cmp_eq_b(V_LANE_ID_32, 0));
    EXPECT_EQ(v_i32_reduce_add(v_i32_ld_l_v_b(512))[0], 65);
  });
  EXPECT_EQ(values[6], 60);
}

TEST(Split, CoversTheSpaceOnceAndCutsEveryDimension) {
  const Split split({5, 9, 1, 7, 2}, 24);
  std::vector<int> visits(5 * 9 * 7 * 2);
  for (int index = 0; index < split.count(); ++index) {
    const auto [first, size] = split.box(index);
    EXPECT_TRUE(size[0] < 5 && size[1] < 9 && size[3] < 7 && size[4] < 2);
    for (int member = 0; member < size[0] * size[1] * size[3]; ++member) {
      ++visits[((first[4] * 7 + first[3] + member / size[0] / size[1]) * 9 + first[1] + member / size[0] % size[1]) *
                   5 +
               first[0] + member % size[0]];
    }
  }
  EXPECT_LE(split.count(), 24);
  EXPECT_THAT(visits, Each(1));
}

std::vector<std::string> errors_of(const Sizes& space, const Tensor& tensor, const std::function<void()>& body,
                                   LocalBytes local = {}) {
  const Findings findings;
  run(space, {tensor}, body, "gaudi", local);
  return findings.errors();
}

TEST(Checks, TwoMembersWritingOneElement) {
  std::vector<int> values(200);
  const Tensor tensor(values.data(), {200});
  const auto store = [](int count) {
    return [count] {
      v_i32_st_tnsr_partial({get_index_space_offset()[0] * 25}, 0, 1, static_cast<std::int8_t>(count - 1), 0);
    };
  };
  EXPECT_THAT(errors_of({8}, tensor, store(25)), IsEmpty());
  EXPECT_THAT(errors_of({8}, tensor, store(26)), ElementsAre("two index-space members write element 25 of tensor 0"));
  const auto add = [] { v_i32_st_tnsr_rmw({0}, 0, 2, MkRMW(e_rmw_int32, e_rmw_add, e_rmw_atomic, e_tnsr_dt_srf)); };
  EXPECT_THAT(errors_of({8}, tensor, add), IsEmpty());
  EXPECT_EQ(values[63], 17);
}

TEST(Checks, AStoreThatCombinesRacesOnlyWithAnotherCoresPlainOne) {
  std::vector<int> values(128);
  const Tensor tensor(values.data(), {128});
  const auto add = [](int at) {
    v_i32_st_tnsr_rmw({at}, 0, 2, MkRMW(e_rmw_int32, e_rmw_add, e_rmw_atomic, e_tnsr_dt_srf));
  };
  const auto kernel = [=](int storer, int stored) {
    return [=] {
      const int member = get_index_space_offset()[0];
      if (member == storer) v_i32_st_tnsr_partial({stored}, 0, 1, 0, 0);
      add(member == 0 ? 8 : 0);
    };
  };
  EXPECT_THAT(errors_of({4}, tensor, kernel(0, 64)), IsEmpty());
  EXPECT_THAT(errors_of({4}, tensor, kernel(3, 72)), IsEmpty());
  EXPECT_THAT(errors_of({4}, tensor, kernel(3, 64)), ElementsAre(HasSubstr("write element 64 ")));
  EXPECT_THAT(errors_of({2}, tensor, kernel(0, 5)), ElementsAre(HasSubstr("write element 5 ")));
  EXPECT_THAT(errors_of({1}, tensor, [=] { add(0), v_i32_ld_tnsr_b({63}, 0); }),
              ElementsAre(HasSubstr("earlier store")));
}

TEST(Masks, HaveABitInMemoryForEachByte) {
  std::vector<std::uint8_t> bits(40, 7);
  const char256 bytes = random_bits<std::int8_t>(1);
  run({1}, {{bits.data(), {40}}}, [&] {
    v_i1_st_tnsr({1}, 0, v_i8_cmp_less_b(bytes, 0));
    aso(SW_VPU);
    const char256 loaded = v_i8_mov_vb(1, 0, 0, v_i1_ld_tnsr_b({1}, 0));
    for (int lane = 0; lane < 256; ++lane) {
      ASSERT_EQ(bits[1 + lane / 8] >> lane % 8 & 1, bytes[lane] < 0);
      ASSERT_EQ(loaded[lane], bytes[lane] < 0);
    }
  });
  EXPECT_EQ(bits[0], 7);
  EXPECT_EQ(bits[33], 7);
}

TEST(Checks, ALoadAfterAStoreNeedsAFence) {
  std::vector<int> values(128);
  const auto kernel = [](int from, bool fenced) {
    return [=] {
      v_i32_st_tnsr({0}, 0, v_i32_ld_tnsr_b({0}, 0));
      if (fenced) aso(SW_VPU);
      v_i32_ld_tnsr_b({from}, 0);
    };
  };
  EXPECT_THAT(errors_of({1}, {values.data(), {128}}, kernel(63, false)), ElementsAre(HasSubstr("earlier store")));
  EXPECT_THAT(errors_of({1}, {values.data(), {128}}, kernel(63, true)), IsEmpty());
  EXPECT_THAT(errors_of({1}, {values.data(), {128}}, kernel(64, false)), IsEmpty());
}

TEST(Checks, AnEarlierLoadThroughAPointerDoesNotExcuseALaterOne) {
  std::vector<int> values(128);
  const auto kernel = [](bool fenced) {
    return [=] {
      for (int round = 0; round < 2; ++round) {
        void* address = gen_addr({5}, 0);
        s_i32_ld_g(address);
        v_i32_st_tnsr({0}, 0, 1);
        if (fenced || round == 0) aso(SW_VPU);
        s_i32_ld_g(address);
      }
    };
  };
  EXPECT_THAT(errors_of({1}, {values.data(), {128}}, kernel(false)), ElementsAre(HasSubstr("earlier store")));
  EXPECT_THAT(errors_of({1}, {values.data(), {128}}, kernel(true)), IsEmpty());
}

TEST(Checks, TheDeclaredPatternHoldsForAPointerThatMovesOn) {
  const std::vector<int> values(64 * 4);
  Tensor tensor(values.data(), {64, 4});
  tensor.pattern[1] = {0, 1, 0, 0};
  const auto load = [](int ahead) { return [ahead] { s_i32_ld_g(static_cast<int*>(gen_addr({62}, 0)) + ahead); }; };
  EXPECT_THAT(errors_of({1}, tensor, load(1)), IsEmpty());
  EXPECT_THAT(errors_of({1}, tensor, load(2)), ElementsAre(HasSubstr("coordinate 1 of dimension 1")));
}

TEST(Checks, TheDeclaredPatternHolds) {
  const std::vector<int> values(64 * 4);
  Tensor tensor(values.data(), {64, 4});
  tensor.pattern[1] = {0, 1, 0, 0};
  const auto load = [](int ahead) { return [ahead] { v_i32_ld_tnsr_b({0, get_index_space_offset()[0] + ahead}, 0); }; };
  EXPECT_THAT(errors_of({4}, tensor, load(0)), IsEmpty());
  EXPECT_THAT(errors_of({4}, tensor, load(3)), ElementsAre(HasSubstr("coordinate 3 of dimension 1")));
  EXPECT_THAT(errors_of({4}, tensor, load(4)), IsEmpty());
}

TEST(Checks, TheDeclaredPatternHoldsForACoordinateThatIsLeftOut) {
  const std::vector<int> values(64 * 4);
  Tensor tensor(values.data(), {64, 4});
  const auto load = [] { v_i32_ld_tnsr_b({0}, 0); };
  tensor.pattern[1] = {0, 0, 0, 1};
  EXPECT_THAT(errors_of({1}, tensor, load), IsEmpty());
  tensor.pattern[1] = {0, 0, 1, 2};
  EXPECT_THAT(errors_of({1}, tensor, load), ElementsAre(HasSubstr("coordinate 0 of dimension 1")));
}

TEST(Checks, ALookupShrinksLocalMemory) {
  const Tensor none(nullptr, 4, {0});
  const auto cephes = [] { v_exp_cephes_f32(1); };
  EXPECT_THAT(errors_of({1}, none, cephes, {.vector = 80 << 10}), IsEmpty());
  EXPECT_THAT(errors_of({1}, none, cephes, {.vector = 81 << 10}), ElementsAre(HasSubstr("room for 81920")));
  EXPECT_THAT(errors_of({1}, none, cephes, {.scalar = 1025}), ElementsAre(HasSubstr("room for 1024")));
  EXPECT_THAT(errors_of({1}, none, [] { v_exp_f32(1); }, {.vector = 17 << 10}),
              ElementsAre(AllOf(HasSubstr("room for 16384"), HasSubstr("lookup"))));
}

TEST(Checks, APointerOutOfBounds) {
  std::vector<int> values(4);
  const Tensor tensor(values.data(), {4});
  expect_stop([&] { run({1}, {tensor}, [] { s_i32_st_g(gen_addr({4}, 0), 1); }); }, "coordinates outside tensor 0");
  expect_stop([&] { run({1}, {tensor}, [&] { s_i32_ld_g(values.data() + 4); }); }, "is in no tensor");
  const Findings findings;
  run({1}, {tensor}, [] { s_i32_ld_g(gen_addr({-1}, 0)); });
  ASSERT_EQ(findings.all().size(), 1U);
  EXPECT_EQ(findings.all()[0].kind, device::FindingKind::kOutOfBounds);
}

TEST(Launch, RefusesWhatItCannotRun) {
  const double wide = 0;
  EXPECT_THROW(run({1}, {{&wide, {1}}}, [] {}), std::invalid_argument);
  EXPECT_THROW(Sizes({1, 1, 1, 1, 1, 1}), std::invalid_argument);
  EXPECT_THROW(Kernel::named("absent"), std::invalid_argument);
  EXPECT_THROW(Kernel::from_object("junk", 4), std::invalid_argument);
}

}  // namespace
}  // namespace tilehost::tpc
