#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <vector>

#include "support/simd_targets.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::engine {
namespace {

constexpr int kBytes = 256;

// A vector of just this size lets AddressSanitizer see a step beyond it.
std::vector<std::byte> counting(int count) {
  std::vector<std::byte> bytes(count);
  std::iota(reinterpret_cast<std::uint8_t*>(bytes.data()), reinterpret_cast<std::uint8_t*>(bytes.data()) + count, 7);
  return bytes;
}

TEST(Clipper, PadsWhatItDoesNotLoad) {
  test::for_each_simd_target([] {
    for (int begin = 0; begin <= kBytes; begin += begin < 70 ? 1 : 31) {
      for (int end = begin; end <= kBytes; ++end) {
        const std::vector<std::byte> part = counting(end - begin);
        std::array<std::byte, kBytes> array = {};
        clipper().load(array.data(), kBytes, part.data(), begin, end, 0x04030201);
        for (int at = 0; at < kBytes; ++at) {
          const std::byte expected = at >= begin && at < end ? part[at - begin] : static_cast<std::byte>(1 + at % 4);
          ASSERT_EQ(array[at], expected) << at << " of [" << begin << ", " << end << ")";
        }
      }
    }
  });
}

TEST(Clipper, StoresNoMoreThanItsPart) {
  test::for_each_simd_target([] {
    for (int count = 0; count <= kBytes; ++count) {
      std::vector<std::byte> expected = counting(count);
      std::vector<std::byte> row(kBytes);
      clipper().store(row.data(), expected.data(), count);
      expected.resize(kBytes);
      ASSERT_EQ(row, expected) << count;
    }
  });
}

}  // namespace
}  // namespace tilehost::engine
