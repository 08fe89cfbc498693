// The cache never serves a stale or broken program, and compiles only when it must.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using testing::HasSubstr;

class Caching : public Workspace {
 protected:
  Caching() {
    // A compiler that counts links, and runs the file `hook` before each.
    write("cxx", R"(#!/bin/bash
case "$*" in *-ltilehost*) echo >>links; [ ! -f hook ] || source hook;; esac
exec g++ "$@")");
    write("late/value.h", "#define VALUE 1\n");
    write("main.cpp", R"(#include "value.h"
#if __has_include("extra.h")
#define EXTRA 100
#else
#define EXTRA 0
#endif
extern "C" int printf(const char*, ...);
int main() { printf("%d\n", VALUE + EXTRA); })");
    output("chmod +x cxx");
  }

  static std::string script(const std::string& text) {
    return "export TILEHOST_CXX=./cxx\nrun() { tilehost run -I early -I late main.cpp \"$@\"; }\n" + text;
  }
  int links() const { return std::stoi(output("wc -l <links")); }
};

TEST_F(Caching, ContentDecidesAndTimeStampsDoNot) {
  EXPECT_EQ(output(script("run; touch main.cpp late/value.h; run --no-check --threads 1 -- argument")), "1\n1\n");
  EXPECT_EQ(links(), 1);
  EXPECT_EQ(output(script("cp -p late/value.h old; sed -i s/1/2/ late/value.h; touch -r old late/value.h; run")),
            "2\n");
}

TEST_F(Caching, NewFilesThatTheCompilerWouldNowFindAreNoticed) {
  EXPECT_EQ(output(script(R"(run
    mkdir early; echo '#define VALUE 2' >early/value.h; run
    echo '#define VALUE 3' >value.h; run
    touch late/extra.h; run
    rm late/extra.h value.h; run)")),
            "1\n2\n3\n103\n2\n");
}

TEST_F(Caching, FlagsArchivesAndCubeOnlyHeadersCount) {
  write("part.cpp", "int part() { return PART; }");
  write("late/value.h", "int part();\n#define VALUE (part() + SHIFT)\n");
  EXPECT_EQ(output(script(R"(
    archive() { g++ -c -DPART=$1 part.cpp; ar rcs 'my libs/libpart.a' part.o; }
    mkdir 'my libs'; archive 1; run -L 'my libs' -lpart -DSHIFT=0; run -L 'my libs' -lpart -DSHIFT=10
    archive 2; run -L 'my libs' -lpart -DSHIFT=10)")),
            "1\n11\n12\n");

  write("k.cpp", R"(extern "C" int puts(const char*);
__global__ void k() {
#ifdef __DAV_CUBE__
#include "cube.inc"
#endif
}
int main() { k<<<1>>>(); })");
  EXPECT_EQ(output(R"(for word in a b; do echo "puts(\"$word\");" >cube.inc; tilehost run k.cpp; done)"), "a\nb\n");
}

TEST_F(Caching, AnEditDuringTheCompileIsNotRemembered) {
  write("hook", "echo '#define VALUE 2' >late/value.h; rm hook");
  EXPECT_EQ(output(script("run; run")), "1\n2\n");
}

TEST_F(Caching, ConcurrentRunsCompileOnce) {
  EXPECT_EQ(output(script("for i in 1 2 3 4 5 6 7 8; do run & done; wait")), "1\n1\n1\n1\n1\n1\n1\n1\n");
  EXPECT_EQ(links(), 1);
}

TEST_F(Caching, AKilledCompileLeavesNothingBehindForLong) {
  write("hook", "rm hook; kill -KILL $PPID; exit 1");
  EXPECT_EQ(shell(script("run")).status, 128 + SIGKILL);
  EXPECT_EQ(output(script("run; ls cache | grep -c scratch || true")), "1\n0\n");

  write("hook", "rm hook; kill -TERM $PPID");
  EXPECT_EQ(shell(script("run -DAGAIN")).status, 128 + SIGTERM);
  EXPECT_EQ(output("ls cache | grep -c scratch || true"), "0\n");
}

TEST_F(Caching, ADamagedEntryIsCompiledAgain) {
  EXPECT_EQ(output(script(R"(run
    printf damage | dd of=$(echo cache/*.program) bs=1 seek=4200 conv=notrunc status=none; run
    truncate -s 10 cache/*.program; run)")),
            "1\n1\n1\n");
  EXPECT_EQ(links(), 3);
}

TEST_F(Caching, AnUnusableFolderCostsOnlyTime) {
  const Outcome outcome = shell(script("TILEHOST_CACHE=main.cpp/cache run"));
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_THAT(outcome.err, HasSubstr("cannot write to the cache 'main.cpp/cache'"));
}

TEST_F(Caching, ItIsListedLimitedAndCleared) {
  EXPECT_THAT(output(script("run; run -DA; tilehost cache list")),
              testing::ContainsRegex("2 programs.*my kernels/main.cpp"));
  EXPECT_THAT(output(script("TILEHOST_CACHE_LIMIT=0 run -DB; tilehost cache")), HasSubstr("(1 program,"));
  EXPECT_EQ(output("touch cache/notes.txt; tilehost cache clear >log; ls cache"), "notes.txt\n");
}

}  // namespace
}  // namespace tilehost::driver
