#include "tilehost/check/report/suppressions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

#include "tilehost/check/report/format.hpp"
#include "tilehost/check/report/lines.hpp"
#include "tilehost/check/report/stack.hpp"

namespace tilehost::check {
namespace {

std::string trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kBlanks) + 1 - first));
}

bool matches(const std::string& pattern, device::Site site) {
  const auto is = [](const std::string& glob, const std::string& text) {
    return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
  };
  const auto ends_path = [&](const std::string& path) { return is(pattern, path) || is("*/" + pattern, path); };
  const std::vector<Frame>& frames = user_frames(site);
  return pattern == "*" || std::any_of(frames.begin(), frames.end(), [&](const Frame& frame) {
           return is(pattern, frame.function) || ends_path(frame.file) ||
                  ends_path(fmt::format("{}:{}", frame.file, frame.line));
         });
}

}  // namespace

Suppressions::Suppressions(std::istream& lines, const std::string& file_name) {
  std::string line;
  for (int number = 1; read_line(lines, line); ++number) {
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::size_t colon = line.find(':');
    const std::string kind = trim(line.substr(0, colon));
    Rule rule = {find_kind(kind), colon == std::string::npos ? "" : trim(line.substr(colon + 1))};
    if (rule.pattern.empty()) {
      throw std::runtime_error(fmt::format("{}:{}: expected KIND:PATTERN, such as race:kernel.cpp", file_name, number));
    }
    if (!rule.kind && kind != "*") {
      throw std::runtime_error(fmt::format("{}:{}: '{}' is not a kind of finding", file_name, number, kind));
    }
    rules_.push_back(std::move(rule));
  }
}

bool Suppressions::covers(const device::Finding& finding) const {
  return std::any_of(rules_.begin(), rules_.end(), [&](const Rule& rule) {
    if (rule.kind && *rule.kind != finding.kind) return false;
    return matches(rule.pattern, finding.site) ||
           std::any_of(finding.notes.begin(), finding.notes.end(),
                       [&](const device::Note& note) { return matches(rule.pattern, note.site); });
  });
}

}  // namespace tilehost::check
