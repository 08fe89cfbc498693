// How findings reach the user: the text, the JSON report, suppressions and the exit status.
#include <nlohmann/json.hpp>

#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

// With a byte-order mark, CRLF and a Chinese comment. Every block of both launches makes both faults.
constexpr std::string_view kProgram =
    "\xEF\xBB\xBF#include <cstdio>\r\n"
    "#include \"corpus.hpp\"\r\n"
    "template <typename T> AICORE inline void twice(T& x) {\r\n"
    "  pto::TADD(x, x, x);  // \xE5\x8A\xA0\xE5\x80\x8D\r\n"
    "}\r\n"
    "__global__ AICORE void kernel(bool stuck) {\r\n"
    "  auto x = at(0);\r\n"
    "  pto::TEXPANDS(x, 1.0f);\r\n"
    "  twice(x);\r\n"
    "  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);\r\n"
    "  if (stuck) wait_flag(PIPE_V, PIPE_S, EVENT_ID0);\r\n"
    "}\r\n"
    "int main(int count, char**) {\r\n"
    "  kernel<<<4, nullptr, nullptr>>>(count > 1);\r\n"
    "  kernel<<<4, nullptr, nullptr>>>(false);\r\n"
    "  std::printf(\"done\");\r\n"
    "  return 3;\r\n"
    "}\r\n";

constexpr std::string_view kReport =
    "k.cpp:4: error: TADD reads bytes [0, 2048) of UB while TEXPANDS may still be writing them [race]\n"
    "     4 |   pto::TADD(x, x, x);  // \xE5\x8A\xA0\xE5\x80\x8D\n"
    "    in twice at k.cpp:4\n"
    "    in kernel at k.cpp:9\n"
    "    on core 0 (block 0), PIPE_V\n"
    "k.cpp:8: note: TEXPANDS writes them here, on core 0 (block 0), PIPE_V\n"
    "     8 |   pto::TEXPANDS(x, 1.0f);\n"
    "    fix: add pipe_barrier(PIPE_V) after line 8 and before line 9\n"
    "k.cpp:10: warning: the flag of set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0) is still set when the kernel ends [flag]\n"
    "    10 |   set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);\n"
    "    on core 0 (block 0)\n"
    "    fix: add wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0) before the end\n"
    "tilehost: 1 error, 1 warning\n";

// One test, as each workspace compiles afresh.
class Report : public Workspace {
 protected:
  Report() {
    write("k.cpp", kProgram);
    output("cp '" TILEHOST_FIXTURES "/corpus.hpp' .");
  }

  Outcome run(const std::string& options, const std::string& arguments = "") const {
    return shell("tilehost run --threads 1 " + options + " k.cpp -- " + arguments);
  }

  Outcome suppress(const std::string& rules, const std::string& arguments = "") const {
    write("known", rules);
    return run("--suppressions known", arguments);
  }

  void expect_text() const {
    const Outcome outcome = run("");
    EXPECT_EQ(outcome.err, kReport);
    EXPECT_EQ(outcome.out, "done");
    EXPECT_EQ(outcome.status, 66);
    EXPECT_EQ(run("--no-check").status, 3);
    const std::string on_terminal = "script -qc 'tilehost run k.cpp' /dev/null";
    EXPECT_THAT(shell("TERM=xterm NO_COLOR= " + on_terminal).out, HasSubstr("\033[1;31merror:"));
    EXPECT_THAT(shell("TERM=xterm NO_COLOR=1 " + on_terminal).out, Not(HasSubstr("\033[")));
  }

  void expect_halt() const {
    const Outcome outcome = run("--halt-on-error");
    EXPECT_THAT(outcome.err, EndsWith("tilehost: 1 error, 0 warnings\n"));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(outcome.status, 66);
  }

  void expect_json() const {
    run("--report 'the report.json'");
    const auto findings = nlohmann::json::parse(output("cat 'the report.json'")).at("findings");
    ASSERT_EQ(findings.size(), 2);
    EXPECT_EQ(findings[0].at("kind"), "race");
    EXPECT_EQ(findings[0].at("file"), "k.cpp");
    EXPECT_EQ(findings[0].at("line"), 4);
    EXPECT_EQ(findings[0].at("stack")[1].at("function"), "kernel");
    EXPECT_EQ(findings[0].at("notes")[0].at("line"), 8);
    EXPECT_EQ(findings[1].at("severity"), "warning");
    run("--no-check --report 'the report.json'");
    EXPECT_TRUE(nlohmann::json::parse(output("cat 'the report.json'")).at("findings").empty());
    EXPECT_EQ(run("--report missing/report.json").status, 2);
  }

  void expect_suppressions() const {
    for (const char* rules : {"race:twice", "race:k.cpp:8", "\xEF\xBB\xBF# known\r\n race : k.c* \r\n", "*:k.cpp:9"}) {
      const Outcome outcome = suppress(rules);
      EXPECT_THAT(outcome.err, EndsWith("tilehost: 0 errors, 1 warning\n")) << rules;
      EXPECT_EQ(outcome.status, 3) << rules;
    }
    EXPECT_EQ(suppress("race:k.cpp:10\noverlap:*").err, kReport);
    const Outcome stuck = suppress("*:*", "stuck");
    EXPECT_THAT(stuck.err, ::testing::StartsWith("k.cpp:11: error:"));
    EXPECT_EQ(stuck.status, 66);
    const Outcome misspelled = suppress("\nraces:k.cpp");
    EXPECT_THAT(misspelled.err, HasSubstr("known:2: 'races' is not a kind of finding"));
    EXPECT_EQ(misspelled.status, 2);
    EXPECT_THAT(run("--suppressions missing").err, HasSubstr("missing"));
  }
};

TEST_F(Report, ReachesTheUserInEveryForm) {
  expect_text();
  expect_halt();
  expect_json();
  expect_suppressions();
}

TEST_F(Report, IsTheSameWithoutOptimizationAndFailsAPassingTestSuite) {
  write("suite.cpp",
        "#include <gtest/gtest.h>\n"
        "int launch(int, char**);\n"
        "TEST(Kernel, Runs) { EXPECT_EQ(launch(1, nullptr), 3); }\n");
  output("tilehost-c++ -O0 -Dmain=launch -c k.cpp && tilehost-c++ suite.cpp k.o -lgtest_main -lgtest -o suite");
  const Outcome outcome = shell("TILEHOST_THREADS=1 ./suite");
  EXPECT_EQ(outcome.err, kReport);
  EXPECT_THAT(outcome.out, HasSubstr("[  PASSED  ] 1 test."));
  EXPECT_EQ(outcome.status, 66);
}

}  // namespace
}  // namespace tilehost::driver
