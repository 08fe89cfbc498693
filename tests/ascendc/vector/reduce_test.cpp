// Reductions, against the documented order of their sums.
#include <algorithm>
#include <cmath>

#include "ascendc/vector/vector_support.hpp"
#include "support/simd_targets.hpp"

namespace tilehost::testing {
namespace {

template <typename T>
T tree_sum(std::vector<T> level) {
  while (level.size() > 1) {
    if (level.size() % 2 != 0) level.push_back(0);
    level = tabulate<T>(static_cast<int>(level.size()) / 2, [&](int at) { return level[2 * at] + level[2 * at + 1]; });
  }
  return level[0];
}

template <typename T>
void check_groups() {
  constexpr int kLanes = 256 / sizeof(T), kPerBlock = kLanes / 8, kOutputs = 1024;
  const std::vector<T> values = samples<T>(4096, 1, 3000, 0.0137);
  std::mt19937_64 random(1);
  const auto kernel = [&] {
    const LocalTensor<T> src = holding(1, values);
    for (int round = 0; round < 120; ++round) {
      const auto below = [&](int end) { return static_cast<int>(random() % end); };
      const int times = 1 + below(5), dst_stride = 1 + below(2), block = below(2) == 0 ? 1 : below(4);
      const int stride = below(2) == 0 ? 8 : below(20);
      uint64_t mask[] = {FULL_MASK, kLanes > 64 ? FULL_MASK : 0};
      if (below(3) == 0) mask[0] = random() & random() << below(64), mask[1] &= random();
      if (below(3) == 0) mask[0] >>= below(64), mask[1] = 0;
      const LocalTensor<T> dst = holding(0, std::vector<T>(kOutputs, 999));
      const int kind = round % 6;
      if (kind == 0) PairReduceSum(dst, src, times, mask, dst_stride, block, stride);
      if (kind == 1) BlockReduceSum(dst, src, times, mask, dst_stride, block, stride);
      if (kind == 2) WholeReduceSum(dst, src, mask, times, dst_stride, block, stride);
      if (kind == 3) ReduceDataBlock<ReduceType::MAX>(dst, src, mask, times, dst_stride, block, stride);
      if (kind == 4) WholeReduceMax(dst, src, mask, times, dst_stride, block, stride, ReduceOrder::ORDER_ONLY_VALUE);
      if (kind == 5) BlockReduceMin(dst, src, times, mask, dst_stride, block, stride);
      const int group = kind == 0 ? 2 : kind % 2 == 1 ? kPerBlock : kLanes, results = kLanes / group;
      expect_each("groups", dst, kOutputs, [&](int at) -> T {
        const int repeat = at / (dst_stride * results), first = at % (dst_stride * results) * group;
        std::vector<T> leaves, active;
        for (int lane = first; repeat < times && lane < std::min(first + group, kLanes); ++lane) {
          const T value = values[(repeat * stride + lane / kPerBlock * block) * kPerBlock + lane % kPerBlock];
          const bool takes_part = (mask[lane / 64] >> lane % 64 & 1) != 0;
          leaves.push_back(takes_part ? value : T(0));
          if (takes_part) active.push_back(value);
        }
        if (active.empty()) return 999;
        const auto [low, high] = std::minmax_element(active.begin(), active.end());
        return kind <= 2 ? tree_sum(leaves) : kind == 5 ? *low : *high;
      });
    }
  };
  test::for_each_simd_target([&] { run_ascendc(kernel); });
}

TEST(VectorReduce, GroupsOfHalf) { check_groups<half>(); }
TEST(VectorReduce, GroupsOfFloat) { check_groups<float>(); }

template <typename T>
void check_many_repeats() {
  constexpr int kLanes = 256 / sizeof(T);
  const std::vector<T> values = samples<T>(48 * kLanes, 1, 3000, 0.0137);
  const auto kernel = [&] {
    const LocalTensor<T> dst = in_slot<T>(0, 48), src = holding(1, values);
    const auto repeat = [&](int at) { return std::vector<T>(&values[at * kLanes], &values[at * kLanes] + kLanes); };
    for (const int times : {37, 48}) {
      WholeReduceSum(dst, src, kLanes, times, 1, 1, 8);
      expect_each("sums", dst, times, [&](int at) { return tree_sum(repeat(at)); });
      WholeReduceMin(dst, src, kLanes, times, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
      expect_each("minima", dst, times, [&](int at) { return std::ranges::min(repeat(at), std::less<float>()); });
    }
  };
  test::for_each_simd_target([&] { run_ascendc(kernel); });
}

TEST(VectorReduce, ManyRepeatsOfHalf) { check_many_repeats<half>(); }
TEST(VectorReduce, ManyRepeatsOfFloat) { check_many_repeats<float>(); }

TEST(VectorReduce, ExtremesOfManyRepeatsKeepANaN) {
  std::vector<float> values = samples<float>(4096, 1, 30000);
  values[64 * 5 + 37] = NAN;
  const auto kernel = [&] {
    const LocalTensor<float> dst = in_slot<float>(0, 64);
    WholeReduceMax(dst, holding(1, values), 64, 64, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    EXPECT_TRUE(std::isnan(dst.GetValue(5)));
    dst.SetValue(5, 0);
    expect_each("maxima", dst, 64, [&](int at) {
      const auto first = values.begin() + 64L * at;
      return at == 5 ? 0 : *std::max_element(first, first + 64);
    });
  };
  test::for_each_simd_target([&] { run_ascendc(kernel); });
}

TEST(VectorReduce, OrdersOfValueAndIndex) {
  run_ascendc([] {
    std::vector<half> values(256, 5);
    values[9] = values[40] = 2;
    values[128 + 70] = 1;
    values[128 + 120] = 0;  // Outside the mask.
    const LocalTensor<half> src = holding(1, values), dst = in_slot<half>(0, 16);
    const auto words = [&](ReduceOrder order) {
      ReduceRepeat<ReduceType::MIN>(dst, src, 100, 2, 1, 1, 8, order);
      return get(dst.ReinterpretCast<uint16_t>(), 4);
    };
    EXPECT_THAT(words(ReduceOrder::ORDER_VALUE_INDEX), ::testing::ElementsAre(0x4000, 9, 0x3c00, 70));
    EXPECT_THAT(words(ReduceOrder::ORDER_INDEX_VALUE), ::testing::ElementsAre(9, 0x4000, 70, 0x3c00));
    EXPECT_THAT(words(ReduceOrder::ORDER_ONLY_INDEX), ::testing::ElementsAre(9, 0, 70, 0));
    half value = 0, index = 0;
    GetReduceMaxMinCount(value, index);
    EXPECT_EQ(value, 1);
    EXPECT_EQ(index.bits, 198);

    // The register outlives the tensor that the call wrote.
    ReduceRepeat<ReduceType::MAX>(dst, src, 128, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    Duplicate(dst, half(9), 16);
    GetReduceMaxMinCount(value, index);
    EXPECT_EQ(value, 5);
  });
}

template <typename T>
void expect_sums_of_every_length() {
  constexpr int kLanes = 256 / sizeof(T);
  const std::vector<T> values = samples<T>(19 * kLanes, 1, 3000, 0.00137);
  const LocalTensor<T> src = holding(1, values), dst = in_slot<T>(0, 16), tmp = in_slot<T>(2, 64);
  const auto roots_of = [&](int count, int lanes) {
    std::vector<T> roots;
    for (int first = 0; first < count; first += lanes) {
      roots.push_back(tree_sum<T>({values.data() + first, values.data() + std::min(first + lanes, count)}));
    }
    return roots;
  };
  for (int count = 1; count <= 19 * kLanes; count += count < 40 ? 1 : 8 + count % 3) {
    T sum = 0;
    for (const T root : roots_of(count, kLanes)) sum = sum + root;
    ReduceSum(dst, src, tmp, count);
    ASSERT_EQ(dst.GetValue(0), sum) << count;
  }
  for (const int blocks : {3, 4, 8}) {
    const int lanes = blocks * kLanes / 8;
    for (int times = 1; times <= 19; ++times) {
      ReduceSum(dst, src, tmp, lanes, times, blocks);
      ASSERT_EQ(dst.GetValue(0), tree_sum<T>(roots_of(times * lanes, lanes))) << times << " of " << lanes;
    }
  }
}

TEST(VectorReduce, SumsKeepTheirOrderAtEveryLength) {
  test::for_each_simd_target([] {
    run_ascendc([] { expect_sums_of_every_length<float>(); });
    run_ascendc([] { expect_sums_of_every_length<half>(); });
  });
}

TEST(VectorReduce, WholeTensors) {
  run_ascendc([] {
    const std::vector<half> values = samples<half>(1000, 1, 3000, 0.0137);
    const LocalTensor<half> src = holding(1, values), dst = in_slot<half>(0, 16), tmp = in_slot<half>(2, 64);
    const auto sum_of = [&](int first, int end) {
      return tree_sum<half>({&values[first], &values[first] + (end - first)});
    };
    for (const int count : {1, 127, 128, 129, 1000}) {
      half sum = 0;
      for (int first = 0; first < count; first += 128) sum = sum + sum_of(first, std::min(first + 128, count));
      ReduceSum(dst[1], src, tmp, count);
      EXPECT_EQ(dst.GetValue(1), sum);
      EXPECT_EQ(GetAccVal<half>(), sum);
      const auto highest = std::max_element(values.begin(), values.begin() + count);
      ReduceMax(dst, src, tmp, count, true);
      EXPECT_EQ(dst.GetValue(0), *highest);
      EXPECT_EQ(dst.GetValue(1).bits, highest - values.begin());
      ReduceMin(dst, src, tmp, count);
      EXPECT_EQ(dst.GetValue(0), *std::min_element(values.begin(), values.begin() + count));
    }
    ReduceSum(dst, src, tmp, 100, 5, 9);
    EXPECT_EQ(dst.GetValue(0), tree_sum(tabulate<half>(5, [&](int at) { return sum_of(at * 144, at * 144 + 100); })));
    uint64_t odd_lanes[2] = {0xaaaaaaaaaaaaaaaa, 0xaaaaaaaaaaaaaaaa};
    const auto odd_sum = [&](int repeat) {
      return tree_sum(tabulate<half>(64, [&](int at) { return values[repeat * 144 + 2 * at + 1]; }));
    };
    ReduceSum(dst, src, tmp, odd_lanes, 5, 9);
    EXPECT_EQ(dst.GetValue(0), tree_sum(tabulate<half>(5, odd_sum)));
    ReduceMax(dst, src, tmp, 128, 7, 8);
    EXPECT_EQ(dst.GetValue(0), *std::max_element(values.begin(), values.begin() + 7 * 128));
    SetMaskCount();
    RepeatReduceSum(dst, src, 1, 300, 0, 1, 1, 8);
    expect_each("counter mode", dst, 3, [&](int at) { return sum_of(at * 128, std::min(at * 128 + 128, 300)); });
  });
}

TEST(VectorReduce, SaturatesAtEachLevel) {
  run_ascendc([] {
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    const LocalTensor<half> dst = in_slot<half>(0, 16);
    BlockReduceSum(dst, holding<half>(1, {40000, 40000, -20000, 0}), 1, 4, 1, 1, 8);
    EXPECT_EQ(dst.GetValue(0), half(65504 - 20000));
  });
}

}  // namespace
}  // namespace tilehost::testing
