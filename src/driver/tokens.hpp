// C++ text as tokens: enough of the grammar to rewrite a few constructs and leave every other byte alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {

enum class TokenKind : std::uint8_t { kEnd, kName, kNumber, kLiteral, kPunctuation };

struct Token {
  std::string_view text;
  TokenKind kind = TokenKind::kEnd;

  bool operator==(std::string_view other) const { return text == other; }
  bool is_any(std::initializer_list<std::string_view> choices) const;
  // A name that is not a keyword.
  bool is_identifier() const;
};

struct Place {
  std::string file;
  std::size_t line;
};

// `# LINE "FILE"` in preprocessed text says where the next line came from.
std::optional<Place> parse_line_marker(std::string_view line);
// With a line break on each side.
std::string line_marker(const Place& place);

// Lines that start with '#' are no tokens in preprocessed text. In raw source they may hide a kernel in a macro.
enum class Directives : std::uint8_t { kSkip, kLex };

// Comments are skipped. Each '>' is a token of its own, so that ">>" can close two template argument lists.
class Tokens {
 public:
  static constexpr std::size_t kNone = SIZE_MAX;

  // `text` must outlive this.
  explicit Tokens(std::string_view text, Directives directives = Directives::kSkip);

  std::string_view text() const { return text_; }
  std::size_t size() const { return tokens_.size(); }
  // An empty token for any index out of range, so patterns need no bounds checks.
  Token operator[](std::size_t index) const { return index < tokens_.size() ? tokens_[index] : Token{}; }
  std::size_t begin_of(std::size_t index) const { return tokens_[index].text.data() - text_.data(); }
  std::size_t end_of(std::size_t index) const { return begin_of(index) + tokens_[index].text.size(); }

  bool opens(std::size_t index) const { return (*this)[index].is_any({"(", "[", "{"}); }
  bool closes(std::size_t index) const { return (*this)[index].is_any({")", "]", "}"}); }
  // The other end of a (), [] or {} pair, or kNone.
  std::size_t partner(std::size_t index) const { return index < partners_.size() ? partners_[index] : kNone; }
  // The next token at the same depth, or `size()`.
  std::size_t next(std::size_t index) const;
  // The other end of a template argument list, given either end; or kNone.
  std::size_t angle_partner(std::size_t index) const;
  // Whether a function or class body encloses the token.
  bool in_body(std::size_t index) const { return in_body_[index]; }

  // The tokens in [first, last), on one line.
  std::string spell(std::size_t first, std::size_t last) const;
  // From the preprocessor's line markers. An index out of range is at the end of the text.
  Place place(std::size_t index) const;

 private:
  void pair_brackets();
  bool opens_namespace(std::size_t brace) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<std::size_t> partners_;
  std::vector<bool> in_body_;
};

// A fault that the rewriter found at this token, worded as the compiler would.
ToolError source_error(const Tokens& tokens, std::size_t index, std::string_view text);

// Takes a prefix off, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace tilehost::driver
