#include "fuzz/fuzz.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <random>
#include <sstream>

namespace tilehost::testing {
namespace {

class Mutator {
 public:
  explicit Mutator(const Corpus& corpus) : corpus_(corpus) {}

  std::string next() {
    std::string text = any_of(corpus_.samples);
    for (std::size_t edits = 1 + below(1 << below(5)); edits > 0; --edits) edit(text);
    return text;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  const std::string& any_of(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }

  void edit(std::string& text) {
    const std::size_t at = below(text.size() + 1);
    const std::size_t length = 1 + below(1 << below(7));
    const std::string& other = any_of(corpus_.samples);
    const std::size_t kind = below(corpus_.words.empty() ? 7 : 12);
    if (kind == 0) {
      text.erase(at, length);
    } else if (kind == 1) {
      text = below(2) == 0 ? text.substr(at) : text.substr(0, at);
    } else if (kind == 2) {
      text.insert(at, other.substr(below(other.size()), length));
    } else if (kind < 7) {
      text.replace(at, below(2), 1, kind < 5 ? static_cast<char>(random_()) : other[below(other.size())]);
    } else {
      const std::string gap(below(2), ' ');
      text.replace(at, kind == 7 ? length : 0, gap + any_of(corpus_.words) + gap);
    }
  }

  const Corpus& corpus_;
  std::mt19937 random_;
};

}  // namespace

void fuzz(const Corpus& corpus, const std::function<void(std::string_view)>& check) {
  using Clock = std::chrono::steady_clock;
  const char* seconds = std::getenv("TILEHOST_FUZZ_SECONDS");
  const auto end = Clock::now() + std::chrono::seconds(seconds == nullptr ? 0 : std::stoi(seconds));
  Mutator mutator(corpus);
  int round = 0;
  for (; round < corpus.rounds || Clock::now() < end; ++round) {
    const std::string text = mutator.next();
    // With nothing after it, so that a sanitizer sees a read past the end.
    const std::vector<char> exact(text.begin(), text.end());
    EXPECT_NO_THROW(check({exact.data(), exact.size()}));
    ASSERT_FALSE(::testing::Test::HasFailure()) << "on " << ::testing::PrintToString(text.substr(0, 4096));
  }
  if (seconds != nullptr) std::printf("%d inputs\n", round);
}

std::vector<std::string> split_at_spaces(std::string_view text) {
  std::istringstream words{std::string(text)};
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace tilehost::testing
