#include <gmock/gmock.h>

#include <cstdio>
#include <fstream>
#include <string>

namespace {

// What the compiler says of C++17 source, which is a file or comes from an option.
std::string diagnostics_of(const std::string& arguments) {
  const std::string command = "'" COMPILER "' -std=c++17 -fsyntax-only -fno-diagnostics-show-caret -I'" INCLUDES
                              "' -I'" INCLUDES "/tilehost/dialects/pto/include' " +
                              arguments + " 2>&1";
  FILE* output = popen(command.c_str(), "r");
  std::string text;
  for (int next = 0; (next = std::fgetc(output)) != EOF;) text += static_cast<char>(next);
  pclose(output);
  return text;
}

void expect_marked_errors(const std::string& file, const std::string& options) {
  const std::string diagnostics = diagnostics_of(options + " '" + file + "'");
  const std::string marker = "// error: ";
  std::ifstream source(file);
  int rules = 0;
  for (std::string line; std::getline(source, line);) {
    const std::size_t at = line.find(marker);
    if (at == std::string::npos) continue;
    ++rules;
    EXPECT_NE(diagnostics.find(line.substr(at + marker.size())), std::string::npos) << line;
  }
  EXPECT_GT(rules, 0);
}

TEST(Rules, EachMisuseGetsItsWordedError) {
  expect_marked_errors(FIXTURES "/misuse.cpp", "");
  expect_marked_errors(FIXTURES "/misuse_a5.cpp", "-D__NPU_ARCH__=3101");
}

TEST(Rules, TheHeadersAreCleanCxx17OnBothChips) {
  for (const std::string chip : {"2201", "3101"}) {
    EXPECT_EQ(diagnostics_of("-Wall -Wextra -D__NPU_ARCH__=" + chip +
                             " -include pto/common/type.hpp -include pto/pto-inst.hpp -xc++ /dev/null"),
              "");
  }
}

TEST(Rules, AutoModeAndOtherChipsAreRefusedByName) {
  const std::string include = " -include pto/pto-inst.hpp -xc++ /dev/null";
  EXPECT_THAT(diagnostics_of("-D__PTO_AUTO__" + include), ::testing::HasSubstr("does not implement PTO auto mode"));
  EXPECT_THAT(diagnostics_of("-D__NPU_ARCH__=1" + include), ::testing::HasSubstr("2201 (A2/A3)"));
}

}  // namespace
