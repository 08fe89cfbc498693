#include "tilehost/engine/generate.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "support/simd_targets.hpp"

namespace tilehost::engine {
namespace {

using Words = std::vector<std::uint32_t>;

Words random_words(std::int64_t rows, std::int64_t cols, const Philox& state) {
  Words words(rows * cols);
  fill_random({words.data(), DType::kU32, {{rows, 4 * cols}, {cols, 4}}}, state);
  return words;
}

// The known-answer vectors of the Random123 library.
TEST(Generate, PhiloxGivesThePublishedWords) {
  test::for_each_simd_target([] {
    EXPECT_EQ(random_words(1, 4, {{}, {}, 10}), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT_EQ(random_words(1, 4, {{}, {}, 7}), (Words{0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x4f730a48}));
    EXPECT_EQ(random_words(1, 4, {{0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 10}),
              (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
  });
}

TEST(Generate, PhiloxCountsAcrossWordsAndRows) {
  test::for_each_simd_target([] {
    // 150 columns take 38 counters, so the second row starts at 2^64.
    const Words both = random_words(2, 150, {{5, 6}, {~0U - 37, ~0U, 0, 0}, 10});
    EXPECT_EQ(Words(both.begin() + 150, both.end()), random_words(1, 150, {{5, 6}, {0, 0, 1, 0}, 10}));
    EXPECT_EQ(Words(both.begin() + 148, both.begin() + 150), random_words(1, 2, {{5, 6}, {~0U, ~0U, 0, 0}, 10}));
  });
}

TEST(Generate, IntegerSequencesWrap) {
  test::for_each_simd_target([] {
    std::vector<std::uint16_t> values(101, 9);
    fill_sequence(View::dense(values.data(), DType::kU16, 100), 40, -1);
    for (int k = 0; k < 100; ++k) ASSERT_EQ(values[k], static_cast<std::uint16_t>(40 - k));
    EXPECT_EQ(values[100], 9);
  });
}

}  // namespace
}  // namespace tilehost::engine
