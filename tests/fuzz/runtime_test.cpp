// What the library reads while a program runs.
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "fuzz/fuzz.hpp"
#include "support/device_test.hpp"
#include "tilehost/check/report/suppressions.hpp"
#include "tilehost/dialects/ascend/cce.hpp"
#include "tilehost/dialects/ascendc/debug/print.hpp"
#include "tilehost/driver/files.hpp"
#include "tilehost/driver/process.hpp"
#include "tilehost/tpc.hpp"

namespace tilehost::testing {
namespace {

TEST(Fuzz, Suppressions) {
  const device::Finding finding = {.kind = device::FindingKind::kRace, .text = "", .site = device::current_site()};
  fuzz({{"\xEF\xBB\xBF# Known.\nrace: k*.cpp:12\r\n*:f[a-z]?\n"}, {":", "#", "*", "[", "\\", "\n", "\r", "race"}},
       [&](std::string_view text) {
         std::istringstream lines{std::string(text)};
         try {
           const bool covered = check::Suppressions(lines, "known").covers(finding);
           EXPECT_TRUE(!covered || text.find(':') != text.npos);
         } catch (const std::runtime_error& error) {
           EXPECT_THAT(error.what(), ::testing::StartsWith("known:"));
         }
       });
}

// As in C, a width of millions prints that many spaces.
bool may_be_very_wide(std::string_view format) {
  return std::ranges::count_if(format, [](unsigned char c) { return std::isdigit(c) != 0 || c == '*'; }) > 5;
}

TEST(Fuzz, PrintfFormats) {
  fuzz({{"%d %-8.3f %lu %% %s %c", "%*d %#x %p %.*g", "%hhd%lld%e%a"}, split_at_spaces("% * . - $ 0 l n s {}")},
       [](std::string_view text) {
         if (may_be_very_wide(text)) return;
         const Findings findings;
         const std::string format(text);
         ::testing::internal::CaptureStdout();
         const int count = ascendc::print_values(format.c_str(), -3, 2.5F, 7UL, static_cast<const char*>(nullptr), 'c');
         EXPECT_EQ(std::ssize(::testing::internal::GetCapturedStdout()), count);
         EXPECT_THAT(findings.errors(), ::testing::IsEmpty());
       });
}

TEST(Fuzz, TpcKernelObjects) {
  const driver::Scratch scratch;
  const std::string source = TILEHOST_SOURCE "/examples/stochastic_quantize.c";
  const std::string compiler = TILEHOST_BUILD "/bin/tilehost-c++";
  driver::run_tool({compiler, "-c", source, "-o", scratch / "o"});
  const std::vector<float> input(256, 2);
  fuzz({{driver::read_file(scratch / "o")}, {}, 1000}, [&](std::string_view bytes) {
    std::vector<std::int8_t> output(256);
    try {
      tpc::Kernel::from_object(bytes.data(), bytes.size())
          .launch({1}, {{input.data(), {256}}, {output.data(), {256}}}, tpc::words_of(3.0F));
      EXPECT_THAT(output, ::testing::Each(6));
    } catch (const std::invalid_argument& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("not a whole TPC-C kernel"));
    }
  });
}

}  // namespace
}  // namespace tilehost::testing
