#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "support/simd_targets.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::engine {
namespace {

std::vector<std::byte> random_bytes(std::size_t count, std::mt19937& random) {
  std::vector<std::byte> bytes(count);
  std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
  return bytes;
}

TEST(Records, TakeEachByteFromItsSourceAndStayWithinTheirSlack) {
  std::mt19937 random(1);
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  for (int trial = 0; trial < 1000; ++trial) {
    RecordShuffle shuffle = {1 + below(kLongestRecord), 1 + below(kLongestRecord), {}};
    for (std::int8_t& source : shuffle.sources) source = static_cast<std::int8_t>(below(shuffle.from_bytes + 1) - 1);
    const std::int64_t count = below(70);
    const std::vector<std::byte> from = random_bytes(count * shuffle.from_bytes + kLongestRecord, random);
    test::for_each_simd_target([&] {
      std::vector<std::byte> to(count * shuffle.to_bytes + kLongestRecord + 1, std::byte{7});
      shuffle_records(to.data(), from.data(), count, shuffle);
      for (std::int64_t at = 0; at < count * shuffle.to_bytes; ++at) {
        const std::int8_t source = shuffle.sources[at % shuffle.to_bytes];
        const std::int64_t record = at / shuffle.to_bytes * shuffle.from_bytes;
        ASSERT_EQ(to[at], source == RecordShuffle::kZero ? std::byte{0} : from[record + source]) << "trial " << trial;
      }
      ASSERT_EQ(to.back(), std::byte{7});
    });
  }
}

TEST(Records, OfThreeElementsGoToPlanesAndBack) {
  std::mt19937 random(1);
  for (const DType type : {DType::kU8, DType::kU16, DType::kU32, DType::kU64}) {
    for (std::int64_t count = 1; count < 200; count += 1 + count / 8) {
      const std::int64_t size = size_of(type), pitch = (count + 1) * size;
      const std::vector<std::byte> records = random_bytes(3 * count * size, random);
      const auto in_records = [&](const void* base) { return View(base, type, {{count, 3 * size}, {3, size}}); };
      test::for_each_simd_target([&] {
        std::vector<std::byte> planes(3 * pitch), back(records.size());
        const View in_planes(planes.data(), type, {{count, size}, {3, pitch}});
        copy(in_planes, in_records(records.data()));
        for (std::int64_t at = 0; at < std::ssize(planes); ++at) {
          const std::int64_t index = at % pitch / size;
          ASSERT_EQ(planes[at], index == count ? std::byte{0} : records[(3 * index + at / pitch) * size + at % size]);
        }
        copy(in_records(back.data()), in_planes);
        ASSERT_TRUE(back == records);
      });
    }
  }
}

}  // namespace
}  // namespace tilehost::engine
