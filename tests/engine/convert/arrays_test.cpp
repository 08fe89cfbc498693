#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tilehost/engine/convert.hpp"

namespace tilehost::engine {
namespace {

// More kinds come than a thread keeps plans for, and most come twice.
TEST(Arrays, GiveTheBytesOfAConversionOfViews) {
  constexpr DType kTypes[] = {DType::kF32, DType::kF16, DType::kBF16, DType::kF8E4M3, DType::kF8E5M2,
                              DType::kI8,  DType::kU8,  DType::kI16,  DType::kI32,    DType::kU32};
  std::mt19937 random(1);
  std::vector<std::uint32_t> source(2500), words(source.size());
  std::vector<ArrayConversion> kinds;
  for (int trial = 0; trial < 2000; ++trial) {
    if (trial % 3 == 0) {
      kinds.push_back({kTypes[random() % std::size(kTypes)], kTypes[random() % std::size(kTypes)],
                       static_cast<Rounding>(random() % 7), static_cast<Overflow>(random() % 3), random() % 4 == 0});
    }
    const ArrayConversion kind = kinds[kinds.size() - 1 - random() % std::min<std::size_t>(kinds.size(), 10)];
    const auto count = static_cast<std::int64_t>(random() % source.size());
    std::generate(source.begin(), source.end(), std::ref(random));
    std::generate(words.begin(), words.end(), std::ref(random));

    std::vector<std::uint32_t> expected(source.size(), 7), actual = expected;
    const View draws = View::dense(words.data(), DType::kU32, count);
    convert(View::dense(expected.data(), kind.to, count), View::dense(source.data(), kind.from, count),
            {.rounding = kind.rounding, .random = draws, .integral = kind.integral, .overflow = kind.overflow});
    convert_arrays(kind, actual.data(), source.data(), count, words.data());
    ASSERT_TRUE(actual == expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace tilehost::engine
