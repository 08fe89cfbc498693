// Feeds a parser damaged copies of good input. The sequence is always the same, so a crash comes again in a debugger.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tilehost::testing {

struct Corpus {
  std::vector<std::string> samples;
  std::vector<std::string> words = {};  // What the parser looks for.
  int rounds = 1500;                    // Unless TILEHOST_FUZZ_SECONDS gives a time instead.
};

// Stops at the first failure, and shows its input.
void fuzz(const Corpus& corpus, const std::function<void(std::string_view)>& check);

std::vector<std::string> split_at_spaces(std::string_view text);

}  // namespace tilehost::testing
