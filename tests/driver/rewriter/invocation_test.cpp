#include "tilehost/driver/invocation.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tilehost/driver/includes.hpp"

namespace tilehost::driver {
namespace {

using testing::ElementsAre;

TEST(Invocation, VendorFlagsChooseTheChipAndReachNoCompiler) {
  const std::tuple<const char*, const char*, std::optional<Cores>> cases[] = {
      {"--cce-aicore-arch=dav-c220-vec", "a2a3", kVectorCores},
      {"--cce-aicore-arch=dav-c310-cube", "a5", kCubeCores},
      {"--cce-aicore-arch=dav-c220", "a2a3", kMixedCores},
      {"--npu-arch=dav-2201", "a2a3", std::nullopt},
      {"--npu-arch=dav-3101", "a5", std::nullopt},
      {"--arch=a5", "a5", std::nullopt}};
  for (const auto& [flag, arch, cores] : cases) {
    const Invocation invocation =
        parse_invocation({"-Xhost-start", "-Xhost-end", "-mllvm", "-cce-aicore-stack-size=0x8000", flag, "-O2"});
    EXPECT_EQ(invocation.target.arch, arch);
    EXPECT_EQ(invocation.target.cores, cores) << flag;
    EXPECT_THAT(invocation.flags, ElementsAre("-O2"));
  }
}

TEST(Invocation, ResponseFilesNestAndQuote) {
  const Scratch scratch;
  write_file(scratch / "inner", "-DB=\"two words\" '-DC=it\\'s'\r\n");
  write_file(scratch / "outer", "-DA\n'@" + (scratch / "inner").string() + "' -c");
  const Invocation invocation = parse_invocation({"@" + (scratch / "outer").string()});
  EXPECT_THAT(invocation.flags, ElementsAre("-DA", "-DB=two words", "-DC=it's"));
  EXPECT_EQ(invocation.stage, Stage::kObject);

  write_file(scratch / "inner", "'@" + (scratch / "outer").string() + "'");
  EXPECT_THROW(parse_invocation({"@" + (scratch / "outer").string()}), Error);
}

TEST(Dialects, AKernelInAHeaderCountsAndOneInACommentDoesNot) {
  const Scratch scratch;
  write_file(scratch / "kernel.hpp", "#define KERNEL __global__ void\n");
  write_file(scratch / "kernel.cpp", "#include \"kernel.cpp\"\n#  include \"kernel.hpp\"\n");
  write_file(scratch / "host.cpp", "// __global__\nauto text = \"k<<<1>>>()\";\n");
  EXPECT_NE(dialect_of_file(scratch / "kernel.cpp", {}, {}, {}), nullptr);
  EXPECT_EQ(dialect_of_file(scratch / "host.cpp", {}, {}, {}), nullptr);
}

TEST(Includes, PrerequisitesAreUnescaped) {
  EXPECT_THAT(prerequisites("o: a\\ b.cpp \\\n c$$.h d\\#.h\no: e.h\ne.h:\n"),
              ElementsAre("a b.cpp", "c$.h", "d#.h", "e.h"));
}

}  // namespace
}  // namespace tilehost::driver
