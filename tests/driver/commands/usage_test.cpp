// Options, messages and exit statuses.
#include <algorithm>

#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using testing::HasSubstr;

using Usage = Workspace;

TEST_F(Usage, EachMistakeGetsOneLine) {
  write("k.cpp", "int main() {}");
  const std::tuple<const char*, int, const char*> cases[] = {
      {"tilehost run none.cpp", 2, "cannot read 'none.cpp': No such file"},
      {"tilehost run .", 2, "Is a directory"},
      {"tilehost run", 2, "no file to run"},
      {"tilehost walk", 2, "unknown command 'walk'"},
      {"tilehost run --fast k.cpp", 2, "unknown option '--fast'"},
      {"tilehost run --arch z80 k.cpp", 2, "unknown architecture 'z80'"},
      {"tilehost run --core big k.cpp", 2, "unknown kind of core 'big'"},
      {"tilehost run --threads 0 k.cpp", 2, "--threads"},
      {"tilehost run --timeout soon k.cpp", 2, "--timeout"},
      {"tilehost run --suppressions none k.cpp", 2, "cannot read 'none'"},
      {"TILEHOST_CACHE_LIMIT=big tilehost run k.cpp", 2, "TILEHOST_CACHE_LIMIT"},
      {"TILEHOST_CXX=no-such-g++ tilehost run k.cpp", 1, "cannot find the compiler 'no-such-g++'"},
      {"tilehost-c++", 2, "no input files"},
      {"tilehost-c++ -c none.cpp", 2, "cannot read 'none.cpp'"},
      {"tilehost-c++ k.cpp -o", 2, "'-o' needs a value"},
      {"tilehost-c++ -fno-such-flag k.cpp", 2, "-fno-such-flag"},
      {"tilehost-c++ --cce-aicore-arch=dav-m200 k.cpp", 2, "unknown architecture 'dav-m200'"},
      {"tilehost-c++ --cce-pto-auto-enable k.cpp", 2, "'--cce-pto-auto-enable' is not implemented"},
  };
  for (const auto& [command, status, message] : cases) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  }
}

TEST_F(Usage, TheProgramGetsItsOptionsArgumentsInputAndStatus) {
  write("k.cpp", R"(#include <stdio.h>
#include <stdlib.h>
int main(int count, char** words) {
  const char* names[] = {"TILEHOST_CHECK", "TILEHOST_THREADS", "TILEHOST_TIMEOUT", "TILEHOST_HALT_ON_ERROR",
                         "TILEHOST_SUPPRESSIONS", "TILEHOST_REPORT"};
  for (const char* name : names) printf("%s ", getenv(name));
  for (int i = 1; i < count; ++i) printf("[%s]", words[i]);
  putchar(getchar());
  return STATUS;
})");
  const Outcome outcome = shell(
      "touch known; echo x | TILEHOST_THREADS=9 tilehost run --no-check --threads 3 --timeout=1.5 --halt-on-error "
      "--suppressions known --report r.json -D STATUS=42 k.cpp -- 'a b' --help --");
  EXPECT_EQ(outcome.out, "0 3 1.5 1 known r.json [a b][--help][--]x");
  EXPECT_EQ(outcome.status, 42);
}

TEST_F(Usage, TheCommandsDescribeThemselves) {
  EXPECT_THAT(output("tilehost --version; tilehost-c++ --version"),
              testing::ContainsRegex("^tilehost [0-9.]+\ntilehost-c\\+\\+ [0-9]"));
  EXPECT_THAT(output("tilehost run --help"), HasSubstr("TILEHOST_CHECK=0"));
  EXPECT_THAT(output("tilehost-c++ --help"), HasSubstr("--cce-aicore-arch"));
  EXPECT_THAT(output("TILEHOST_THREADS=5 tilehost info"),
              testing::ContainsRegex("simd: .*threads: +5\n.*a2a3.*a5.*gaudi3.*compiler: "));
}

TEST_F(Usage, OnlyATerminalShowsProgress) {
  write("k.cpp", "int main() {}");
  write("slow", "#!/bin/bash\ncase \"$*\" in *-ltilehost*) sleep 1.2;; esac\nexec g++ \"$@\"");
  EXPECT_EQ(output("chmod +x slow; TERM=xterm TILEHOST_CXX=./slow tilehost run k.cpp"), "");
  EXPECT_THAT(output("TERM=xterm TILEHOST_CXX=./slow script -qec 'tilehost run -DAGAIN k.cpp' /dev/null"),
              HasSubstr("compiling k.cpp (1 s)"));
}

}  // namespace
}  // namespace tilehost::driver
