#include "tilehost/driver/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace tilehost::driver {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
// As for GCC, a carriage return alone ends a line too.
bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_name_part(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

class Lexer {
 public:
  Lexer(std::string_view text, Directives directives) : text_(text), directives_(directives) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  Token next() {
    skip_blanks();
    if (at_ >= text_.size()) return {};
    const std::size_t begin = at_;
    const TokenKind kind = scan();
    at_ = std::min(at_, text_.size());
    return {text_.substr(begin, at_ - begin), kind};
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void skip_past(std::string_view end, std::size_t from) {
    const std::size_t found = text_.find(end, from);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  // The C++ library is most of the text and never needs rewriting, so its lines are skipped whole.
  void skip_directive() {
    const std::size_t begin = at_;
    skip_past("\n", at_);
    const std::string_view line = text_.substr(begin, at_ - begin);
    if (const auto place = parse_line_marker(line)) {
      const bool enters_system_header = line.ends_with("\" 1 3\n");
      if (enters_system_header && place->file.find("/c++/") != std::string::npos) library_files_.insert(place->file);
      in_library_ = library_files_.contains(place->file);
    }
    if (in_library_) at_ = std::min(text_.find("\n#", at_ - 1), text_.size());
  }

  void skip_blanks() {
    for (;;) {
      const char c = peek();
      if (is_space(c)) {
        ++at_;
      } else if (c == '#' && directives_ == Directives::kSkip) {
        skip_directive();
      } else if (c == '/' && peek(1) == '/') {
        while (at_ < text_.size() && !ends_line(peek())) ++at_;
      } else if (c == '/' && peek(1) == '*') {
        skip_past("*/", at_ + 2);
      } else {
        return;
      }
    }
  }

  TokenKind scan() {
    const char c = peek();
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return scan_number();
    if (is_name_part(c)) return scan_name();
    if (c == '"' || c == '\'') return scan_quoted();
    at_ += punctuation_length();
    return TokenKind::kPunctuation;
  }

  TokenKind scan_number() {
    for (++at_;; ++at_) {
      const char c = peek();
      const char before = static_cast<char>(text_[at_ - 1] | 0x20);
      const bool exponent_sign = (c == '+' || c == '-') && (before == 'e' || before == 'p');
      if (!is_name_part(c) && c != '.' && !exponent_sign && !(c == '\'' && is_name_part(peek(1)))) break;
    }
    return TokenKind::kNumber;
  }

  TokenKind scan_name() {
    const std::size_t begin = at_;
    while (is_name_part(peek())) ++at_;
    if (peek() != '"' && peek() != '\'') return TokenKind::kName;
    const Token prefix{text_.substr(begin, at_ - begin)};
    if (prefix.is_any({"L", "u", "U", "u8"})) return scan_quoted();
    const std::size_t open = text_.find('(', at_);
    if (peek() != '"' || open == std::string_view::npos || !prefix.is_any({"R", "LR", "uR", "UR", "u8R"})) {
      return TokenKind::kName;
    }
    skip_past(fmt::format("){}\"", text_.substr(at_ + 1, open - at_ - 1)), open);
    return TokenKind::kLiteral;
  }

  // An unclosed quote, such as an apostrophe under `#if 0`, ends with its line.
  TokenKind scan_quoted() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && peek() != quote && !ends_line(peek())) at_ += peek() == '\\' ? 2 : 1;
    if (peek() == quote) ++at_;
    return TokenKind::kLiteral;
  }

  // Only the operators that a pattern could mistake for a bracket or for another operator are kept whole.
  std::size_t punctuation_length() const {
    const std::string_view rest = text_.substr(at_);
    if (std::string_view("<:-.=!&").find(rest[0]) == std::string_view::npos) return 1;
    for (const std::string_view whole : {"<=>", "<<=", "...", "<<", "<=", "::", "->", "--", "==", "!=", "&&"}) {
      if (rest.starts_with(whole)) return whole.size();
    }
    return 1;
  }

  std::string_view text_;
  Directives directives_;
  std::size_t at_ = 0;
  std::set<std::string> library_files_;
  bool in_library_ = false;
};

}  // namespace

bool Token::is_any(std::initializer_list<std::string_view> choices) const {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

bool Token::is_identifier() const {
  // The keywords that can stand next to a name, a cast or a parameter.
  return kind == TokenKind::kName &&
         !is_any({"and",      "auto",     "bool",     "case",         "char",       "char16_t", "char32_t",
                  "char8_t",  "class",    "const",    "constexpr",    "co_return",  "do",       "double",
                  "else",     "enum",     "float",    "for",          "if",         "int",      "long",
                  "not",      "or",       "register", "return",       "short",      "signed",   "struct",
                  "switch",   "template", "throw",    "typename",     "union",      "unsigned", "void",
                  "volatile", "wchar_t",  "while",    "__restrict__", "__restrict", "__int128"});
}

Tokens::Tokens(std::string_view text, Directives directives) : text_(text) {
  tokens_.reserve(text.size() / 5);
  Lexer lexer(text, directives);
  for (Token token = lexer.next(); token.kind != TokenKind::kEnd; token = lexer.next()) tokens_.push_back(token);
  pair_brackets();
}

bool Tokens::opens_namespace(std::size_t brace) const {
  if ((*this)[brace - 1].kind == TokenKind::kLiteral) return (*this)[brace - 2] == "extern";
  std::size_t at = brace - 1;
  while ((*this)[at] != "namespace") {
    if ((*this)[at] == ")" && (*this)[partner(at) - 1] == "__attribute__") at = partner(at) - 1;
    if ((*this)[at].kind != TokenKind::kName && (*this)[at] != "::") return false;
    --at;
  }
  return true;
}

void Tokens::pair_brackets() {
  partners_.assign(size(), kNone);
  in_body_.assign(size(), false);
  std::vector<std::size_t> open;
  std::size_t outermost_body = kNone;
  for (std::size_t i = 0; i < size(); ++i) {
    in_body_[i] = outermost_body != kNone;
    if (tokens_[i].kind != TokenKind::kPunctuation) continue;
    const char c = tokens_[i].text[0];
    if (c == '(' || c == '[' || c == '{') {
      open.push_back(i);
      if (c == '{' && outermost_body == kNone && !opens_namespace(i)) outermost_body = i;
    } else if ((c == ')' || c == ']' || c == '}') && !open.empty()) {
      if (tokens_[open.back()].text[0] != (c == ')' ? '(' : c == ']' ? '[' : '{')) continue;
      partners_[i] = open.back();
      partners_[open.back()] = i;
      if (open.back() == outermost_body) outermost_body = kNone;
      open.pop_back();
    }
  }
}

std::size_t Tokens::next(std::size_t index) const {
  const std::size_t last = opens(index) ? partner(index) : index;
  return last < size() ? last + 1 : size();
}

std::size_t Tokens::angle_partner(std::size_t index) const {
  const bool forward = (*this)[index] == "<";
  int depth = 0;
  for (std::size_t at = index; at < size(); forward ? ++at : --at) {
    const Token token = tokens_[at];
    if (token == ";" || (forward ? closes(at) : opens(at))) break;
    if (opens(at) || closes(at)) at = partner(at);
    if (at == kNone) break;
    // A '<' that follows no name, and a '>' that begins ">=", are comparisons.
    if (token == "<" && (*this)[at - 1].kind == TokenKind::kName) ++depth;
    if (token == ">" && text_.substr(end_of(at), 1) != "=") --depth;
    if (depth == 0) return at == index ? kNone : at;
  }
  return kNone;
}

std::string Tokens::spell(std::size_t first, std::size_t last) const {
  std::string line;
  for (std::size_t i = first; i < last; ++i) {
    if (i != first && begin_of(i) != end_of(i - 1)) line += ' ';
    line += tokens_[i].text;
  }
  return line;
}

Place Tokens::place(std::size_t index) const {
  std::string_view before = index < size() ? text_.substr(0, begin_of(index)) : text_;
  before = before.substr(0, before.rfind('\n') + 1);
  std::size_t lines = 0;
  for (; !before.empty(); ++lines) {
    before.remove_suffix(1);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    before.remove_suffix(line.size());
    if (auto marked = parse_line_marker(line)) return {std::move(marked->file), marked->line + lines};
  }
  return {"<source>", lines + 1};
}

std::optional<Place> parse_line_marker(std::string_view line) {
  if (!line.starts_with("# ")) return std::nullopt;
  Place place{"", 0};
  const auto number = std::from_chars(line.data() + 2, line.data() + line.size(), place.line);
  const std::size_t open = line.find('"');
  const std::size_t close = line.rfind('"');
  if (number.ec != std::errc() || open == close) return std::nullopt;
  for (std::size_t i = open + 1; i < close; ++i) place.file += line[i] == '\\' ? line[++i] : line[i];
  return place;
}

std::string line_marker(const Place& place) {
  std::string marker = fmt::format("\n# {} \"", place.line);
  for (const char c : place.file) (marker += c == '"' || c == '\\' ? "\\" : "") += c;
  return marker + "\"\n";
}

ToolError source_error(const Tokens& tokens, std::size_t index, std::string_view text) {
  const Place place = tokens.place(index);
  return {kCompileFailed, fmt::format("{}:{}: error: {}\n", place.file, place.line, text)};
}

}  // namespace tilehost::driver
