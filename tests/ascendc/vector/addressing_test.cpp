// Repeats, strides and masks, against the address formula.
#include <algorithm>

#include "ascendc/vector/vector_support.hpp"
#include "support/simd_targets.hpp"

namespace tilehost::testing {
namespace {

constexpr int kBytes = 0x4000;

enum Form { kLeading, kBits, kLeadingOutside, kBitsOutside, kCounter, kCounterOutside, kFormCount };

struct Shape {
  Form form;
  int times;
  int lanes;
  uint64_t mask[2];
  int block[3];
  int repeat[3];

  Shape(std::mt19937_64& random, int lanes) : lanes(lanes) {
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    form = static_cast<Form>(below(kFormCount));
    times = below(7);
    const bool dense = below(4) == 0, even = below(4) == 0;
    for (int operand = 0; operand < 3; ++operand) {
      block[operand] = dense || below(2) == 0 ? 1 : std::max(below(9), operand == 0 ? 1 : 0);
      repeat[operand] = dense ? 8 : even ? 8 * block[operand] : below(2) == 0 ? below(9) : below(40);
    }
    const bool bits = form == kBits || form == kBitsOutside;
    mask[0] = bits ? random() >> below(64) : below(counts() ? 6 * lanes : lanes * 3 / 2);
    if (!bits && below(3) == 0) mask[0] = lanes;
    mask[1] = bits && lanes > 64 && below(4) != 0 ? random() >> below(64) : 0;
  }

  bool counts() const { return form >= kCounter; }
  int repeats() const { return counts() ? static_cast<int>(mask[0] + lanes - 1) / lanes : times; }
  bool has(int number, int lane) const {
    if (counts()) return number * lanes + lane < static_cast<int>(mask[0]);
    if (form == kBits || form == kBitsOutside) return (mask[lane / 64] >> lane % 64 & 1) != 0;
    return lane < static_cast<int>(mask[0]);
  }
  template <typename T>
  int index(int operand, int number, int lane) const {
    constexpr int kPerBlock = 32 / sizeof(T);
    return (number * repeat[operand] + lane / kPerBlock * block[operand]) * kPerBlock + lane % kPerBlock;
  }

  // `call(sets_mask, mask)` makes the call.
  template <typename Call>
  void run(const Call& call) const {
    counts() ? SetMaskCount() : SetMaskNorm();
    if (form == kLeading) return call(std::true_type(), mask[0]);
    if (form == kBits || form == kCounter) return call(std::true_type(), mask);
    if (form == kLeadingOutside) SetVectorMask<half>(static_cast<int>(mask[0]));
    if (form == kBitsOutside) SetVectorMask<half>(mask[1], mask[0]);
    if (form == kCounterOutside) SetVectorMask<half, MaskMode::COUNTER>(static_cast<int>(mask[0]));
    call(std::false_type(), MASK_PLACEHOLDER);
  }

  BinaryRepeatParams binary() const { return {block[0], block[1], block[2], repeat[0], repeat[1], repeat[2]}; }
  UnaryRepeatParams unary() const { return {block[0], block[1], repeat[0], repeat[1]}; }
};

// `lane_value(old, a, b, number of the lane among all)` defines the call.
template <typename To, typename From, typename Call, typename Definition>
void check_formula(const Call& call, const Definition& lane_value) {
  constexpr int kLanes = 256 / std::max(sizeof(To), sizeof(From));
  const std::vector<To> before = samples<To>(kBytes / sizeof(To), 1, 9);
  const std::vector<From> a = samples<From>(kBytes / sizeof(From), 2, 9),
                          b = samples<From>(kBytes / sizeof(From), 3, 9);
  std::mt19937_64 random(kLanes);
  const auto kernel = [&] {
    const LocalTensor<From> src0 = holding(1, a), src1 = holding(2, b);
    for (int round = 0; round < 150; ++round) {
      const Shape shape(random, kLanes);
      const LocalTensor<To> dst = holding(0, before);
      shape.run([&](auto sets_mask, auto mask) { call(sets_mask, dst, src0, src1, mask, shape); });
      std::vector<To> expected = before;
      for (int number = 0; number < shape.repeats(); ++number) {
        for (int lane = 0; lane < kLanes; ++lane) {
          if (!shape.has(number, lane)) continue;
          To& result = expected[shape.index<To>(0, number, lane)];
          result = static_cast<To>(lane_value(result, a[shape.index<From>(1, number, lane)],
                                              b[shape.index<From>(2, number, lane)], number * kLanes + lane));
        }
      }
      ASSERT_TRUE(get(dst, before.size()) == expected) << "round " << round << ", form " << shape.form;
    }
  };
  test::for_each_simd_target([&] {
    for (const std::string& text : texts_of(findings_of(kernel))) {
      EXPECT_THAT(text, ::testing::HasSubstr("only the last has any effect"));
    }
  });
}

template <typename T>
void check_sub() {
  check_formula<T, T>([](auto sets, auto dst, auto a, auto b, auto mask,
                         const Shape& shape) { Sub<T, sets.value>(dst, a, b, mask, shape.times, shape.binary()); },
                      [](float, float a, float b, int) { return a - b; });
}

TEST(AddressFormula, BinaryHalf) { check_sub<half>(); }
TEST(AddressFormula, BinaryFloat) { check_sub<float>(); }
TEST(AddressFormula, BinaryInt16) { check_sub<int16_t>(); }

TEST(AddressFormula, Scalar) {
  check_formula<int32_t, int32_t>(
      [](auto sets, auto dst, auto a, auto, auto mask, const Shape& shape) {
        Muls<int32_t, sets.value>(dst, a, 3, mask, shape.times, shape.unary());
      },
      [](int, int a, int, int) { return 3 * a; });
}

TEST(AddressFormula, AccumulatesIntoAWiderType) {
  check_formula<float, half>(
      [](auto sets, auto dst, auto a, auto b, auto mask, const Shape& shape) {
        MulAddDst<float, half, sets.value>(dst, a, b, mask, shape.times, shape.binary());
      },
      [](float old, float a, float b, int) { return old + a * b; });
}

template <typename To, typename From>
void check_cast() {
  check_formula<To, From>(
      [](auto sets, auto dst, auto a, auto, auto mask, const Shape& shape) {
        Cast<To, From, sets.value>(dst, a, RoundMode::CAST_NONE, mask, shape.times, shape.unary());
      },
      [](auto, auto a, auto, int) { return static_cast<float>(a); });
}

TEST(AddressFormula, NarrowingCast) { check_cast<int8_t, half>(); }
TEST(AddressFormula, WideningCast) { check_cast<int64_t, int32_t>(); }

TEST(AddressFormula, FloatCast) { check_cast<half, float>(); }

TEST(AddressFormula, ManyMaskedRepeatsOfACast) {
  run_ascendc([] {
    const std::vector<half> values = samples<half>(150 * 16 + 112, 1, 50);
    const LocalTensor<int8_t> dst = holding(0, std::vector<int8_t>(150 * 64));
    uint64_t odd_lanes[] = {0x2aaaaaaaaaaaaaaa, 0};
    Cast(dst, holding(1, values), RoundMode::CAST_NONE, odd_lanes, 150, {1, 2, 2, 1});
    expect_each("cast", dst, 150 * 64, [&](int at) {
      const int lane = at % 64;
      return lane % 2 == 1 && lane < 63 ? static_cast<float>(values[at / 64 * 16 + lane / 16 * 32 + lane % 16]) : 0;
    });
  });
}

TEST(AddressFormula, Duplicate) {
  check_formula<half, half>(
      [](auto sets, auto dst, auto, auto, auto mask, const Shape& shape) {
        Duplicate<half, sets.value>(dst, 77, mask, shape.times, shape.block[0], shape.repeat[0]);
      },
      [](float, float, float, int) { return 77; });
}

TEST(AddressFormula, Select) {
  const std::vector<uint8_t> bits = tabulate<uint8_t>(128, [](int index) { return index * 37 + 5; });
  check_formula<half, half>(
      [&](auto sets, auto dst, auto a, auto b, auto mask, const Shape& shape) {
        constexpr SELMODE kMode = SELMODE::VSEL_TENSOR_TENSOR_MODE;
        const LocalTensor<uint8_t> choices = holding(3, bits);
        if (sets) return Select(dst, choices, a, b, kMode, mask, shape.times, shape.binary());
        SetCmpMask(holding<uint64_t>(4, {choices.GetPhyAddr(), 0}));
        Select<half, kMode>(dst, a, b, shape.times, shape.binary());
      },
      [&](float, float a, float b, int lane) { return (bits[lane / 8] >> lane % 8 & 1) != 0 ? a : b; });
}

TEST(RepeatParams, HaveTheDocumentedFieldsAndDefaults) {
  const auto fields = [](const BinaryRepeatParams& params) {
    return std::vector<unsigned>{params.blockNumber,   params.dstBlkStride,     params.src0BlkStride,
                                 params.src1BlkStride, params.dstRepStride,     params.src0RepStride,
                                 params.src1RepStride, params.repeatStrideMode, params.strideSizeMode};
  };
  EXPECT_THAT(fields({}), ::testing::ElementsAre(8, 1, 1, 1, 8, 8, 8, 0, 0));
  EXPECT_THAT(fields({2, 3, 4, 5, 6, 263}), ::testing::ElementsAre(8, 2, 3, 4, 5, 6, 7, 0, 0));
  EXPECT_EQ(sizeof(BinaryRepeatParams), 12);
  const UnaryRepeatParams unary = {300, 2, 3, 4, true};
  EXPECT_EQ(unary.dstBlkStride, 300);
  EXPECT_TRUE(unary.halfBlock);
}

TEST(MaskRegister, IsSharedWithBuiltInsKeptByRepeatFormsAndResetByCountForms) {
  run_ascendc([] {
    const LocalTensor<float> dst = holding(0, std::vector<float>(64));
    set_vector_mask(0, 0b110);
    Duplicate<float, false>(dst, 1, MASK_PLACEHOLDER, 1, 1, 8);
    expect_each("built-in", dst, 64, [](int at) { return at == 1 || at == 2; });
    Duplicate(dst, 2.0F, 3, 1, 1, 8);
    Adds<float, false>(dst, dst, 1, MASK_PLACEHOLDER, 1, {});
    expect_each("kept", dst, 64, [](int at) { return at < 3 ? 3 : 0; });
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(5);
    Adds<float, false>(dst, dst, 1, 1);
    expect_each("counted", dst, 64, [](int at) { return at < 3 ? 4 : at < 5; });
    Duplicate(dst, 0.0F, 1);
    Duplicate<float, false>(dst, 9, MASK_PLACEHOLDER, 1, 1, 8);
    expect_each("reset", dst, 64, [](int) { return 9; });
  });
}

TEST(MaskRegister, IsSetByWholeRepeatsAndMakesTheirMaskACount) {
  run_ascendc([] {
    const LocalTensor<float> dst = holding(0, std::vector<float>(128));
    const LocalTensor<half> halves = holding(1, std::vector<half>(128));
    Adds(dst, dst, 1, 64, 2, {});
    Adds<half, false>(halves, halves, 1, MASK_PLACEHOLDER, 1, {});
    expect_each("64 lanes", halves, 128, [](int at) { return at < 64; });
    SetMaskCount();
    Adds(dst, dst, 1, 64, 2, {});
    expect_each("64 elements", dst, 128, [](int at) { return at < 64 ? 2 : 1; });
  });
}

TEST(Overlap, PermittedOnesWorkInOrder) {
  run_ascendc([] {
    const std::vector<float> values = samples<float>(512, 1, 50);
    LocalTensor<float> x = holding(0, values);
    const LocalTensor<float> sums = holding(1, std::vector<float>(128));
    Add(sums, x, sums, 64, 8, {2, 1, 2, 0, 8, 0});
    expect_each("accumulated", sums, 128, [&](int at) {
      float sum = 0;
      for (int row = 0; at / 8 % 2 == 0 && row < 8; ++row) sum += values[row * 64 + at / 16 * 8 + at % 8];
      return sum;
    });
    Adds(x, x, 1.0F, 64, 4, {1, 1, 8, 16});
    expect_each("compacted", x, 256, [&](int at) { return values[at / 64 * 128 + at % 64] + 1; });
    x = holding(0, values);
    const LocalTensor<half> halves = x.ReinterpretCast<half>();
    Cast(halves, x, RoundMode::CAST_NONE, 512);
    expect_each("narrowed", halves, 512, [&](int at) { return values[at]; });
    Adds(halves[512], halves, half(0), 512);
    Cast(x, halves[512], RoundMode::CAST_NONE, 512);
    expect_each("widened from the upper half", x, 512, [&](int at) { return values[at]; });
  });
}

}  // namespace
}  // namespace tilehost::testing
