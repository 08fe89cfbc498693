// Runs each faulty kernel of the corpus and its fixed twin, as a user would. fixtures/corpus.hpp gives the notation.
#include <fmt/core.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using ::testing::HasSubstr;

struct Remark {
  std::string label;
  std::string text;
  int line = 0;
};
using Cases = std::map<std::string, std::vector<Remark>>;

Cases read_cases(const Path& file) {
  Cases cases;
  std::vector<Remark>* remarks = nullptr;
  std::ifstream source(file);
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    line.erase(0, line.find_first_not_of(' '));
    if (line.starts_with("// Case ")) remarks = &cases[line.substr(8)];
    if (remarks == nullptr) continue;
    const std::string label = line.starts_with("// ") ? line.substr(3, line.find(": ") - 3) : "";
    if (std::set<std::string>{"error", "warning", "note", "fix"}.contains(label)) {
      remarks->push_back({label, line.substr(line.find(": ") + 2)});
    } else if (line.starts_with("// ") && !remarks->empty() && remarks->back().line == 0) {
      remarks->back().text += line.substr(2);
    } else {
      for (Remark& remark : *remarks) remark.line = remark.line == 0 ? number : remark.line;
    }
  }
  return cases;
}

std::string replaced(std::string text, const std::string& name, const std::string& value) {
  const std::size_t at = text.find(name);
  return at == std::string::npos ? text : text.replace(at, name.size(), value);
}

std::set<std::string> first_lines(const std::string& report) {
  std::set<std::string> lines;
  std::istringstream stream(report);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(' ') || (line.find(": error: ") == line.npos && line.find(": warning: ") == line.npos))
      continue;
    if (const std::size_t at = line.find("0x"); at != line.npos) line.replace(at, line.find(',', at) - at, "{address}");
    lines.insert(line);
  }
  return lines;
}

void expect_report(const Outcome& outcome, const std::string& file, const std::vector<Remark>& remarks) {
  std::set<std::string> expected;
  int note_line = 0;
  for (const Remark& remark : remarks) {
    const std::string line = file + ":" + std::to_string(remark.line) + ": " + remark.label + ": " + remark.text;
    if (remark.label == "fix") {
      const std::string text = replaced(remark.text, "{note}", std::to_string(note_line));
      EXPECT_THAT(outcome.err, HasSubstr("fix: " + replaced(text, "{here}", std::to_string(remark.line)) + "\n"));
    } else if (remark.label == "note") {
      EXPECT_THAT(outcome.err, HasSubstr(line + "\n"));
      note_line = remark.line;
    } else {
      expected.insert(line);
    }
  }
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(first_lines(outcome.err), expected);
  const bool has_error =
      std::any_of(remarks.begin(), remarks.end(), [](const Remark& each) { return each.label == "error"; });
  EXPECT_EQ(outcome.status, has_error ? 66 : 0);
}

class Corpus : public Workspace, public ::testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(Corpus, FaultyKernelsAreNamedAndTheirTwinsAreClean) {
  const auto [file, options] = GetParam();
  output("cp '" TILEHOST_FIXTURES "'/* .");
  const Cases cases = read_cases(Path(TILEHOST_FIXTURES) / file);
  ASSERT_FALSE(cases.empty());
  ASSERT_EQ(shell(std::string("tilehost run ") + options + " " + file + " -- none fixed").err, "");
  for (const auto& [name, remarks] : cases) {
    for (const int threads : {1, 2}) {
      const std::string command = fmt::format("tilehost run --threads {} {} {} -- {}", threads, options, file, name);
      SCOPED_TRACE(command);
      expect_report(shell(command + " faulty"), file, remarks);
      output(command + " fixed");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Files, Corpus,
                         ::testing::Values(std::pair("ordering.cpp", "--core vec"),
                                           std::pair("memory.cpp", "--core vec"),
                                           std::pair("mixed.cpp", "--core mix")));

}  // namespace
}  // namespace tilehost::driver
