#include <numeric>

#include "ascendc/cube/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using enum TPosition;

// Small whole numbers, so that every sum is exact in every type.
int left_value(int row, int k) { return (row * 7 + k * 3 + row * k) % 15 - 7; }
int right_value(int k, int col) { return (k * 5 + col * 11 + k * col) % 13 - 6; }

template <typename T>
void set_element(Bytes& to, int index, int value) {
  const T element = static_cast<T>(value);
  Bytes bytes(sizeof element);
  std::memcpy(bytes.data(), &element, sizeof element);
  move_element(to, index, bytes, 0, ascendc::kBitsIn<T>);
}

template <typename T>
void put_inputs(const MmadParams& p) {
  constexpr int kC0 = 256 / ascendc::kBitsIn<T>;
  Bytes left(16 << 10);
  Bytes right(16 << 10);
  const int padded_k = up(p.k, p.kDirectionAlign && kC0 == 8 ? 16 : kC0);
  for (int k = 0; k < p.k; ++k) {
    for (int row = 0; row < p.m; ++row)
      set_element<T>(left, p.m == 1 ? k : in_left(row, k, padded_k, kC0), left_value(row, k));
    for (int col = 0; col < p.n; ++col) set_element<T>(right, in_right(k, col, p.n, kC0), right_value(k, col));
  }
  put(at(A2), left);
  put(at(B2), right);
}

template <typename Sum, typename Expected>
void expect_sums(int m, int n, const Expected& expected) {
  const std::vector<Sum> sums = get(at<Sum>(CO1), up(m, 16) * up(n, 16));
  for (int row = 0; row < m; ++row) {
    for (int col = 0; col < n; ++col) ASSERT_EQ(sums[in_sums(row, col, m)], expected(row, col)) << row << ", " << col;
  }
}

template <typename Sum, typename T>
void expect_products() {
  for (MmadParams params :
       {MmadParams(30, 40, 70, 0, false, true), {1, 50, 36, 0, false, true}, {17, 16, 36, 0, false, true}}) {
    params.kDirectionAlign = params.m == 17;
    const auto product = [&](int row, int col) {
      int sum = 0;
      for (int k = 0; k < params.k; ++k) sum += left_value(row, k) * right_value(k, col);
      return sum;
    };
    run_ascendc([&] {
      put_inputs<T>(params);
      std::vector<Sum> bias(128);
      std::iota(bias.begin(), bias.end(), 100);
      put(at<Sum>(C2), bias);
      const auto expect = [&](int products, int first_bias) {
        expect_sums<Sum>(params.m, params.n, [&](int row, int col) {
          return products * product(row, col) + (first_bias == 0 ? 0 : first_bias + col);
        });
      };
      MmadParams step = params;
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), step);
      expect(1, 0);
      step.isBias = true;
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), step);
      expect(2, 0);
      step.isBias = step.cmatrixInitVal = false;
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), step);
      expect(3, 0);
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), at<Sum>(C2, 64), step);
      expect(1, 116);
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), at<Sum>(CO1), step);
      expect(2, 116);
      step.cmatrixSource = true;
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), step);
      expect(1, 100);
    });
  }
}

TEST(Mmad, StartsFromZeroSumsOrABiasInEveryType) {
  expect_products<int32_t, int4b_t>();
  expect_products<int32_t, int8_t>();
  expect_products<float, half>();
  expect_products<float, bfloat16_t>();
  expect_products<float, float>();
}

TEST(Mmad, ShortensFloatsInHf32Mode) {
  const float tie = 1 + 0x1p-12F;
  run_ascendc([&] {
    put(at<float>(A2), {tie});
    put(at<float>(B2), {1.0F});
    const auto product = [] {
      Mmad(at<float>(CO1), at<float>(A2), at<float>(B2), {1, 1, 1, 0, false, true});
      return get(at<float>(CO1), 1)[0];
    };
    SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
    EXPECT_EQ(product(), tie);
    SetHF32Mode(HF32Mode::ENABLE);
    EXPECT_EQ(product(), 1 + 0x1p-11F);
    SetHF32TransMode(false);
    EXPECT_EQ(product(), 1);
    SetHF32Mode(false);
    EXPECT_EQ(product(), tie);
  });
}

TEST(Mmad, FollowsTheModeAndArgumentsOfEachTurnOfALoop) {
  const float fine = 0x1p-14F;
  run_ascendc([&] {
    put(at<float>(A2), {1 + fine, 2.0F});
    put(at<float>(B2), {1.0F, 3.0F});
    put(at<float>(B2, 512), {2.0F, 6.0F});
    std::mt19937 random(1);
    float sum = 0;
    for (int turn = 0; turn < 300; ++turn) {
      const bool shortens = random() % 2 == 0, doubles = random() % 2 == 0, restarts = turn == 0 || random() % 2 == 0;
      const auto depth = static_cast<uint16_t>(1 + random() % 2);
      SetHF32Mode(shortens);
      Mmad(at<float>(CO1), at<float>(A2), at<float>(B2, doubles ? 512 : 0), {1, 1, depth, 0, false, restarts});
      sum = (restarts ? 0 : sum) + (1 + (shortens ? 0 : fine) + (depth == 2 ? 6.0F : 0)) * (doubles ? 2.0F : 1);
      ASSERT_EQ(get(at<float>(CO1), 1)[0], sum) << "turn " << turn;
    }
  });
}

TEST(MmadWithSparse, PicksTwoOfEveryFourByTheIndices) {
  constexpr int kM = 20, kN = 32, kK = 128, kSkipped = 512;
  const Bytes weights = noise(kSkipped + kK / 2 * kN, 6);
  Bytes indices = noise(weights.size() / 4, 7);
  for (std::uint8_t& byte : indices) byte &= ~((byte & 0xaa) >> 1);  // An index is 0, 1 or 2.
  run_ascendc([&] {
    put_inputs<int8_t>({kM, 0, kK, 0, false, true});
    put(at(B1), weights);
    put(at(B1, 4096), indices);
    LoadDataWithSparse(at<int8_t>(B2, 1024), at<int8_t>(B1), at(B1, 4096), {1, 4, 0, 0, 0, false, 0});
    for (const int products : {1, 2}) {
      PipeBarrier<PIPE_ALL>();
      MmadWithSparse(at<int32_t>(CO1), at<int8_t>(A2), at<int8_t>(B2, 1024), {kM, kN, kK, 0, false, products == 1});
      expect_sums<int32_t>(kM, kN, [&](int row, int col) {
        int sum = 0;
        for (int kept = 0; kept < kK / 2; ++kept) {
          const int at = kSkipped + in_right(kept, col, kN, 32);
          const int k = kept / 2 * 4 + kept % 2 + (indices[at / 4] >> at % 4 * 2 & 3);
          sum += left_value(row, k) * static_cast<std::int8_t>(weights[at]);
        }
        return products * sum;
      });
    }
  });
}

Texts findings_of_two_products(std::uint16_t side, bool barrier) {
  const FreshChecker checker;
  return texts_of(findings_of(device::kCubeBlock, 1, [&] {
    put_inputs<half>({side, side, 16, 0, false, true});
    Mmad(at<float>(CO1), at<half>(A2), at<half>(B2), {side, side, 16, 0, false, true});
    if (barrier) PipeBarrier<PIPE_M>();
    Mmad(at<float>(CO1), at<half>(A2), at<half>(B2), {side, side, 16, 0, false, false});
  }));
}

TEST(Mmad, SmallAccumulationsNeedABarrier) {
  const Texts texts = findings_of_two_products(48, false);
  ASSERT_EQ(texts.size(), 1);
  EXPECT_TRUE(texts[0].starts_with("warning: Mmad")) << texts[0];
  EXPECT_EQ(findings_of_two_products(48, true), Texts());
  EXPECT_EQ(findings_of_two_products(64, false), Texts());
}

Texts findings_of_unit_flags(std::uint8_t product_flag, std::uint8_t store_flag) {
  const FreshChecker checker;
  const DeviceArray<float> out(2 * 64 * 64);
  return texts_of(findings_of(device::kCubeBlock, 1, [&] {
    put_inputs<half>({64, 64, 16, 0, false, true});
    for (int round = 0; round < 2; ++round) {
      Mmad(at<float>(CO1), at<half>(A2), at<half>(B2), {64, 64, 16, product_flag, false, true});
      Fixpipe(tensor_of(out)[round * 64 * 64], at<float>(CO1),
              {64, 64, 64, 64, false, NoQuant, 0, 1, 0, 0, store_flag});
    }
  }));
}

TEST(Mmad, UnitFlagsOrderItWithFixpipe) {
  EXPECT_EQ(findings_of_unit_flags(3, 3), Texts());
  EXPECT_TRUE(findings_of_unit_flags(0, 0).at(0).starts_with("error: Fixpipe reads"));
  EXPECT_EQ(findings_of_unit_flags(2, 3).at(0),
            "warning: Fixpipe waits for unit flags that no earlier Mmad with unitFlag 3 has set");
  EXPECT_EQ(findings_of_unit_flags(3, 2).at(0),
            "warning: Mmad waits for unit flags that no earlier Fixpipe with unitFlag 3 has cleared");
}

TEST(Mmad, NamesAnIgnoredBiasAndAMisplacedMatrix) {
  EXPECT_EQ(texts_of(findings_of([] {
              put_inputs<half>({32, 16, 16, 0, false, true});
              Mmad(at<float>(CO1), at<half>(A2, 32), at<half>(B2), at<float>(C2), {16, 16, 16, 0, false, true});
            })),
            (Texts{"error: Mmad needs its left matrix at a multiple of 512 bytes, but it is at 32",
                   "warning: Mmad ignores its bias, because cmatrixInitVal is true"}));
}

}  // namespace
}  // namespace tilehost::testing
