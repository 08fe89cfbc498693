// Findings that the user already knows of: one KIND:PATTERN on each line of a file.
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "tilehost/device/finding.hpp"

namespace tilehost::check {

class Suppressions {
 public:
  Suppressions() = default;
  // Throws std::runtime_error, naming the line, if one is malformed.
  Suppressions(std::istream& lines, const std::string& file_name);

  // Whether a pattern matches a function, a file or a FILE:LINE in any of the finding's stacks.
  bool covers(const device::Finding& finding) const;

 private:
  struct Rule {
    std::optional<device::FindingKind> kind;  // Empty for every kind.
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace tilehost::check
