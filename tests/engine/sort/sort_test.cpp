#include "tilehost/engine/sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "support/simd_targets.hpp"
#include "tilehost/numeric/floats.hpp"

namespace tilehost::engine {
namespace {

using Records = std::vector<std::uint64_t>;

double key_of(std::uint64_t record, DType type) {
  if (type == DType::kF32) return std::bit_cast<float>(static_cast<std::uint32_t>(record));
  return static_cast<float>(numeric::Half::from_bits(static_cast<std::uint16_t>(record)));
}

void stable_sort(Records::iterator first, Records::iterator last, DType type) {
  std::stable_sort(first, last, [&](auto a, auto b) { return key_of(a, type) > key_of(b, type); });
}

// Many ties, both zeros, subnormals and infinities; no NaN.
Records random_records(std::size_t count, DType type, std::mt19937& random) {
  const std::uint32_t infinity = type == DType::kF32 ? 0x7f800000 : 0x7c00;
  const std::uint32_t sign = type == DType::kF32 ? 0x80000000 : 0x8000;
  Records records(count);
  for (std::uint64_t& record : records) {
    const std::uint64_t magnitudes[] = {0, 1, infinity, infinity / 2, random() % infinity, random() % infinity};
    record = magnitudes[random() % 6] | (random() % 2 * sign) | std::uint64_t{random()} << 32;
  }
  return records;
}

Records sorted_runs(const Records& input, DType type, std::int64_t written) {
  const std::int64_t count = std::ssize(input);
  const std::vector<std::uint16_t> halves(input.begin(), input.end());
  const std::vector<std::uint32_t> floats(input.begin(), input.end());
  std::vector<std::uint32_t> payloads;
  for (const std::uint64_t record : input) payloads.push_back(record >> 32);
  const void* keys = type == DType::kF32 ? static_cast<const void*>(floats.data()) : halves.data();
  Records out(written);
  sort_runs({out.data(), DType::kU64, {{1, 0}, {written, 8}}}, {keys, type, {{1, 0}, {count, numeric::size_of(type)}}},
            {payloads.data(), DType::kU32, {{1, 0}, {count, 4}}});
  return out;
}

TEST(Sort, RunsMatchAStableSort) {
  test::for_each_simd_target([] {
    std::mt19937 random(1);
    for (const DType type : {DType::kF32, DType::kF16}) {
      for (std::int64_t count = 1; count < 140; ++count) {
        Records expected = random_records(count, type, random);
        const std::int64_t written = count % 2 == 0 ? count : (count + 31) / 32 * 32;
        const Records actual = sorted_runs(expected, type, written);
        for (std::int64_t i = 0; i < count; i += 32)
          stable_sort(expected.begin() + i, expected.begin() + std::min(count, i + 32), type);
        expected.resize(written, type == DType::kF32 ? 0xff800000 : 0xfc00);
        ASSERT_EQ(actual, expected) << count;
      }
    }
  });
}

TEST(Sort, ANanLiesBeyondTheInfinityOfItsSign) {
  test::for_each_simd_target([] {
    EXPECT_EQ(sorted_runs({0xffffffff, 0x7f800000, 0xff800000, 0x7fc00000}, DType::kF32, 4),
              (Records{0x7fc00000, 0x7f800000, 0xff800000, 0xffffffff}));
  });
}

TEST(Sort, MergeMatchesAStableSortUpToWhereItStops) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const DType type = trial % 2 == 0 ? DType::kF32 : DType::kF16;
    const MergeUntil until = trial % 4 < 2 ? MergeUntil::kAllEmpty : MergeUntil::kOneEmpty;
    std::vector<Records> lists(2 + random() % 3);
    std::vector<View> views;
    Records expected;
    for (Records& list : lists) {
      list = random_records(1 + random() % (trial % 3 == 0 ? 3 : trial % 50 == 0 ? 300 : 40), type, random);
      stable_sort(list.begin(), list.end(), type);
      views.push_back(View::dense(list.data(), DType::kU64, std::ssize(list)));
      expected.insert(expected.end(), list.begin(), list.end());
    }
    Records actual(expected.size());
    stable_sort(expected.begin(), expected.end(), type);
    auto stop = expected.end();
    for (const Records& list : lists) {
      if (until == MergeUntil::kOneEmpty)
        stop = std::min(stop, std::find(expected.begin(), expected.end(), list.back()) + 1);
    }
    std::fill(stop, expected.end(), 0);
    const auto taken = merge(reinterpret_cast<std::byte*>(actual.data()), views, type, until);
    ASSERT_EQ(actual, expected);
    for (std::size_t list = 0; list < lists.size(); ++list) {
      ASSERT_EQ(taken[list], std::count_if(expected.begin(), stop,
                                           [&](auto record) { return std::ranges::count(lists[list], record) > 0; }));
    }
  }
}

TEST(Sort, AnUnsortedListIsMergedByItsHeads) {
  const Records first = {1, 5};
  const Records second = {3, 2};
  const View lists[] = {View::dense(first.data(), DType::kU64, 2), View::dense(second.data(), DType::kU64, 2)};
  Records out(4);
  merge(reinterpret_cast<std::byte*>(out.data()), lists, DType::kF32, MergeUntil::kAllEmpty);
  EXPECT_EQ(out, (Records{3, 2, 1, 5}));
}

TEST(Sort, OneRiseAnywhereMakesAListUnsorted) {
  const Records least = {0};
  for (std::size_t count = 2; count < 30; ++count) {
    for (std::size_t rise = 1; rise < count; ++rise) {
      Records list(count);
      std::iota(list.rbegin(), list.rend(), 1);
      std::swap(list[rise - 1], list[rise]);
      const View lists[] = {View::dense(list.data(), DType::kU64, std::ssize(list)),
                            View::dense(least.data(), DType::kU64, 1)};
      Records out(count + 1);
      merge(reinterpret_cast<std::byte*>(out.data()), lists, DType::kF32, MergeUntil::kAllEmpty);
      list.push_back(0);
      ASSERT_EQ(out, list);
    }
  }
}

}  // namespace
}  // namespace tilehost::engine
