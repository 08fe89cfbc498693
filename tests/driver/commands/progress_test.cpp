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

// A finding waits for the program's own output, which here takes several of the line's turns.
TEST_F(LongLaunch, KeepsItsLineAwayFromASlowReport) {
  write("k.cpp", R"(#include <unistd.h>
#include <cstdio>
__global__ __aicore__ void spin() { for (volatile int forever = 1; forever;) {} }
int main() {
  const auto write_slowly = [](void*, const char*, size_t size) { return usleep(600000) + ssize_t(size); };
  stdout = fopencookie(nullptr, "w", {nullptr, write_slowly, nullptr, nullptr});
  std::puts("buffered");
  spin<<<1>>>();
})");
  EXPECT_THAT(shell("TERM=xterm script -qec 'tilehost run --timeout 1 k.cpp' /dev/null").out,
              testing::AllOf(testing::HasSubstr("has not finished"),
                             testing::Not(testing::ContainsRegex("running spin[^\r]*has not finished"))));
}

}  // namespace
}  // namespace tilehost::driver
