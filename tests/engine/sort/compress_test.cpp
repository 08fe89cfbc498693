#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "support/simd_targets.hpp"
#include "tilehost/engine/gather.hpp"

namespace tilehost::engine {
namespace {

TEST(Compress, KeepsTheElementsWhoseBitsAreSet) {
  std::mt19937 random(1);
  const auto random_bytes = [&](std::int64_t count) {
    std::vector<std::byte> bytes(count);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
    return bytes;
  };
  for (std::int64_t count = 0; count < 300; ++count) {
    const int size = 2 << random() % 2;
    const std::vector<std::byte> in = random_bytes(count * size);
    const std::vector<std::byte> bits = random_bytes((count + 7) / 8);
    std::vector<std::byte> expected;
    for (std::int64_t byte = 0; byte < count * size; ++byte) {
      if ((std::to_integer<int>(bits[byte / size / 8]) >> byte / size % 8 & 1) != 0) expected.push_back(in[byte]);
    }
    test::for_each_simd_target([&] {
      std::vector<std::byte> values = in;
      values.resize(compress(values.data(), values.data(), bits.data(), count, size) * size);
      ASSERT_EQ(values, expected) << count << " of " << size << " bytes";
    });
  }
}

}  // namespace
}  // namespace tilehost::engine
