// Every pair of types in every mode, on every SIMD target, against the scalar definition that MPFR vouches for.
#include <gtest/gtest.h>

#include "support/number_samples.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::testing {
namespace {

using engine::View;

class ConvertFrom : public ::testing::TestWithParam<DType> {};

TEST_P(ConvertFrom, MatchesTheScalarDefinition) {
  const DType from = GetParam();
  const std::vector<std::uint64_t> samples = samples_of(from);
  const std::vector<std::uint8_t> input = pack_values(from, samples);
  const auto dense = [](const std::vector<std::uint8_t>& bytes, DType type) {
    return View::dense(bytes.data(), type, static_cast<std::int64_t>(bytes.size()) / size_of(type));
  };
  std::mt19937 generator(2);
  std::vector<std::uint32_t> words;
  std::vector<numeric::Exact> exact;
  for (const std::uint64_t bits : samples) {
    words.push_back(generator() >> bits % 3 * 14);
    exact.push_back(exact_of(from, bits));
  }
  const View random = View::dense(words.data(), DType::kU32, static_cast<std::int64_t>(words.size()));

  std::vector<std::uint64_t> wanted(samples.size());
  for (const DType to : all_dtypes()) {
    for (const numeric::Rounding mode : kAllRoundings) {
      for (const auto overflow :
           {is_integer(to) ? numeric::Overflow::kWrap : numeric::Overflow::kNatural, numeric::Overflow::kSaturate}) {
        for (std::size_t at = 0; at < samples.size(); ++at) {
          wanted[at] = rounded_to(to, exact[at], {mode, overflow, words[at]});
        }
        const std::vector<std::uint8_t> expected = pack_values(to, wanted);
        test::for_each_simd_target([&] {
          std::vector<std::uint8_t> output(expected.size());
          engine::convert(dense(output, to), dense(input, from),
                          {.rounding = mode, .random = random, .overflow = overflow});
          if (output == expected) return;
          for (std::size_t at = 0; at < samples.size(); ++at) {
            // A signalling NaN stays one where no arithmetic touches it.
            const bool quiet = to == DType::kF32 && exact[at].kind == numeric::Exact::kNaN;
            ASSERT_EQ(value_at(to, output.data(), at) | (quiet ? 0x400000 : 0), wanted[at])
                << "0x" << std::hex << samples[at] << " to " << name_of(to) << ", rounding " << static_cast<int>(mode)
                << ", overflow " << static_cast<int>(overflow);
          }
        });
        if (HasFailure()) return;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Types, ConvertFrom, ::testing::ValuesIn(all_dtypes()),
                         [](const auto& info) { return name_of(info.param); });

}  // namespace
}  // namespace tilehost::testing
