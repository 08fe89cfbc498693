// A kernel that crashes or hangs, or a request that is too large, ends with a message that names the cause.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Failure : public Workspace {
 protected:
  Failure() { output("cp '" TILEHOST_FIXTURES "'/misuse* ."); }

  void build(const std::string& arguments) const { output("tilehost-c++ -o program " + arguments); }

  void expect_stop(const std::string& script, const std::string& pattern) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 66) << script;
    EXPECT_THAT(outcome.err, ContainsRegex(pattern)) << script;
  }

  void expect_faults_at_their_lines() const {
    const std::string error = "^misuse_faults.h:[0-9]+: error: ";
    for (const std::string run : {"./program ", "TILEHOST_CHECK=0 TILEHOST_THREADS=3 ./program "}) {
      expect_stop(run + "null 4 1", error + ".* 0x0, which is in no .*letter == 'n'");
      expect_stop(run + "recursion 4 1", error + "the kernel overflowed its 8 MiB stack");
      expect_stop(run + "huge-frame 4 1", error + "the kernel overflowed its 8 MiB stack");
      expect_stop(run + "abort 4 1", error + "the kernel aborted.*letter == 'a'");
      expect_stop(run + "trap 4 1", error + "the kernel reached a trap");
#ifdef __x86_64__
      expect_stop(run + "divide 4 1", error + "integer division by zero.*letter == 'd'");
#endif
      expect_stop("TILEHOST_TIMEOUT=0.5 " + run + "loop 4 1", "has not finished after 0.5 s");
    }
    EXPECT_EQ(output("./program fine 65535 8"), "65535\n");
  }

  // 32 TiB fits the address space, and no machine's memory.
  void expect_refused_allocation() const {
    if (read_file("/proc/sys/vm/overcommit_memory") == "1\n") return;
    const Outcome outcome = shell("./program fine 1 33554432");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("this machine cannot spare 35184372088832 bytes"));
  }

  void expect_ascend_failures(const std::string& header) const {
    build("-include " + header + " misuse_ascend.cpp");
    expect_faults_at_their_lines();
    expect_stop("./program fine 65536 8", "misuse_ascend.cpp:[0-9]+: error: .*the range is 1 to 65535");
    expect_refused_allocation();
  }
};

TEST_F(Failure, Pto) { expect_ascend_failures("pto/pto-inst.hpp"); }

TEST_F(Failure, AscendC) { expect_ascend_failures("kernel_operator.h"); }

TEST_F(Failure, Xetla) {
  build("misuse_xetla.cpp");
  expect_faults_at_their_lines();
  EXPECT_EQ(output("./program fine 65536 8"), "65536\n");
  expect_refused_allocation();
}

TEST_F(Failure, Tpc) {
  build("misuse_tpc_host.cpp misuse_tpc.c");
  expect_faults_at_their_lines();
  EXPECT_EQ(output("./program fine 65536"), "65536\n");
}

TEST_F(Failure, AnAbortFromAnotherProcessIsNotTheKernels) {
  build("misuse_ascend.cpp");
  EXPECT_THAT(shell("ulimit -c 0; timeout -s ABRT 0.5 ./program loop 1 1").err, testing::Not(HasSubstr("the kernel")));
}

TEST_F(Failure, AFullDiskIsNamed) {
  // With the signal ignored, a write past the limit fails as one to a full disk does.
  const Outcome outcome = shell("trap '' XFSZ; ulimit -f 16; tilehost run misuse_ascend.cpp -- fine 2 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
  EXPECT_EQ(output("ls cache | grep -v lock || true; tilehost run misuse_ascend.cpp -- fine 2 1"), "2\n");
  for (const std::string option : {"--report", "--trace"}) {
    EXPECT_THAT(shell("tilehost run misuse_ascend.cpp " + option + " /dev/full -- fine 2 1").err,
                HasSubstr("No space left on device"));
  }
}

TEST_F(Failure, AProgramThatCannotBeStoredStillRuns) {
  write("main.cpp", "int main() { return 5; }");
  const Outcome outcome =
      shell("tilehost run main.cpp || entry=$(echo cache/*.program); rm $entry; mkdir $entry; tilehost run main.cpp");
  EXPECT_EQ(outcome.status, 5);
  EXPECT_THAT(outcome.err, HasSubstr("warning: the program is not cached"));
}

TEST_F(Failure, LinesMayEndWithCarriageReturnsAlone) {
  output(R"(for file in misuse*; do tr '\n' '\r' <$file >copy; mv copy $file; done)");
  expect_stop("tilehost run misuse_ascend.cpp -- trap 1 1", "[0-9]+ .   if .letter == 't'. __builtin_trap..;\n");
  write("known", "# Two rules.\rrace:*\rwrong:*\r");
  EXPECT_THAT(shell("tilehost run misuse_ascend.cpp --suppressions known -- fine 1 1").err,
              HasSubstr("known:3: 'wrong' is not a kind"));
}

TEST_F(Failure, AnExtensionMayBeInCapitals) {
  EXPECT_EQ(output("mv misuse_ascend.cpp KERNEL.ASC; tilehost run KERNEL.ASC -- fine 3 1"), "3\n");
}

TEST_F(Failure, AProgramCompiledWithOtherHeadersIsRefused) {
  build("misuse_ascend.cpp");
  const Outcome outcome = shell(R"(sed -i 's/\(_FOR_THIS_TILEHOST_\)./\1x/g' program; ./program fine 1 1)");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, ContainsRegex("RECOMPILE_FOR_THIS_TILEHOST_.* not found"));
}

// Sanitizers need more address space than these limits leave.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_F(Failure, ALackOfAddressSpaceOrThreadsIsNamed) {
  build("misuse_ascend.cpp");
  expect_stop("ulimit -v 2000000; ./program fine 1 1", "cannot map .* address space");
  expect_stop("ulimit -v 60000000 -s 50000000; TILEHOST_THREADS=3 ./program fine 3 1", "cannot start a thread");
}
#endif

// A program has room for only one sanitizer.
#if !defined(__SANITIZE_ADDRESS__)
TEST_F(Failure, KernelsAreStillCheckedWhenTheHostHasThreadSanitizer) {
  build("-fsanitize=thread -g misuse_ascend.cpp");
  expect_stop("TILEHOST_THREADS=1 setarch -R ./program null 1 1", "scalar code reads 4 bytes at 0x0");
}
#endif

}  // namespace
}  // namespace tilehost::driver
