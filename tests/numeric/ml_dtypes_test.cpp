// The bit layout of each narrow format against the Python packages that machine-learning code uses for them.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "support/number_samples.hpp"

namespace tilehost::testing {
namespace {

struct Format {
  DType type;
  const char* python_name;
  numeric::Rounding rounding = numeric::Rounding::kNearestEven;
};

class AgainstPython : public ::testing::TestWithParam<Format> {};

TEST_P(AgainstPython, DecodesAndEncodesAlike) {
  const DType type = GetParam().type;
  const std::string command =
      std::string("python3 '" TABLE_SCRIPT "' ") + GetParam().python_name + " " + std::to_string(value_bits(type));
  FILE* pipe = popen(command.c_str(), "r");
  ASSERT_NE(pipe, nullptr);
  std::vector<std::uint32_t> table;
  for (std::uint32_t word = 0; std::fscanf(pipe, "%u", &word) == 1;) table.push_back(word);
  const int status = WEXITSTATUS(pclose(pipe));
  if (status == 3 || status == 127) GTEST_SKIP() << "python3 cannot import " << GetParam().python_name;
  const std::size_t codes = value_mask(type) + 1;
  ASSERT_EQ(table.size(), codes + 65536);

  const auto canonical = [](float value) { return numeric::bits_of(std::isnan(value) ? NAN : value); };
  for (std::uint32_t code = 0; code < codes; ++code) {
    ASSERT_EQ(canonical(numeric::decode(type, code)), canonical(numeric::float_of(table[code]))) << code;
  }
  for (std::uint32_t pattern = 0; pattern < 65536; ++pattern) {
    const float value = numeric::float_of(pattern << 16);
    // Where a format has nothing for the value, the choice is each library's own.
    if (is_packed_pair(type) && std::isnan(value)) continue;
    if (type == DType::kF8E8M0 && !(value >= 0x1p-126F)) continue;
    const std::uint32_t ours = numeric::encode(type, numeric::exact(value), {GetParam().rounding});
    ASSERT_EQ(canonical(numeric::decode(type, ours)), canonical(numeric::decode(type, table[codes + pattern])))
        << value;
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, AgainstPython,
                         ::testing::Values(Format{DType::kF16, "numpy float16"},
                                           Format{DType::kBF16, "ml_dtypes bfloat16"},
                                           Format{DType::kF8E4M3, "ml_dtypes float8_e4m3fn"},
                                           Format{DType::kF8E5M2, "ml_dtypes float8_e5m2"},
                                           Format{DType::kF8E8M0, "ml_dtypes float8_e8m0fnu"},
                                           Format{DType::kF4E2M1x2, "ml_dtypes float4_e2m1fn"},
                                           Format{DType::kF4E1M2x2, "en_dtypes float4_e1m2"},
                                           Format{DType::kHiF8, "en_dtypes hifloat8", numeric::Rounding::kHalfAway}),
                         [](const auto& info) { return name_of(info.param.type); });

}  // namespace
}  // namespace tilehost::testing
