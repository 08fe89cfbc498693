#include "workspace.hpp"

namespace tilehost::driver {
namespace {

using LongLaunch = Workspace;

TEST_F(LongLaunch, ShowsProgressOnATerminalOnly) {
  write("k.cpp",
        "__global__ __aicore__ void spin() { for (volatile int forever = 1; forever;) {} }\n"
        "int main() { spin<<<3>>>(); }");
  EXPECT_THAT(shell("TERM=xterm tilehost run --timeout 1.5 k.cpp").err, testing::Not(testing::HasSubstr("running")));
  // The line is erased before the finding.
  EXPECT_THAT(shell("TERM=xterm script -qec 'tilehost run --timeout 2.5 k.cpp' /dev/null").out,
              testing::ContainsRegex("running spin \\(0 of 3 blocks, [0-9]+ s\\)\r\033\\[K[^\r]*has not finished"));
}

}  // namespace
}  // namespace tilehost::driver
