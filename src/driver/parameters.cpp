#include "tilehost/driver/parameters.hpp"

#include <fmt/core.h>

namespace tilehost::driver {
namespace {

// Reads the declaration in [first, last), and gives it `spare_name` if it has none.
Parameter name_parameter(const Tokens& tokens, std::size_t first, std::size_t last, const std::string& spare_name,
                         Edits& edits) {
  Parameter parameter;
  bool has_type = false;
  std::size_t at = first;
  while (at < last && tokens[at] != "=" && (tokens[at] != "[" || tokens[at + 1] == "[")) {
    const Token token = tokens[at];
    if (token == "(" && !is_specifier_group(tokens, at)) {
      last = tokens.partner(at++);  // As in `float (*rows)[16]`.
      continue;
    }
    parameter.pack |= token == "...";
    // Reserved words such as address spaces qualify a type, and never name a parameter.
    const bool qualifier = (token.text.starts_with("__") && token.text.ends_with("__") && token != "__typeof__") ||
                           token.is_any({"const", "volatile", "struct", "class", "enum", "typename", "alignas"});
    if (token.kind == TokenKind::kName && !qualifier) {
      if (has_type && token.is_identifier() && !tokens[at - 1].is_any({"::", "template"}) && tokens[at + 1] != "::") {
        parameter.name = token.text;
        return parameter;
      }
      has_type = true;
    }
    at = next_outside(tokens, at);
  }
  parameter.name = spare_name;
  edits.insert_before(at, " " + spare_name);
  return parameter;
}

}  // namespace

bool is_specifier_group(const Tokens& tokens, std::size_t open) {
  return tokens[open - 1].is_any({"__attribute__", "__attribute", "alignas", "decltype", "__typeof__", "typeof"});
}

std::size_t next_outside(const Tokens& tokens, std::size_t at) {
  const std::size_t close = tokens[at] == "<" ? tokens.angle_partner(at) : Tokens::kNone;
  return close != Tokens::kNone ? close + 1 : tokens.next(at);
}

std::vector<Parameter> name_parameters(const Tokens& tokens, std::size_t open, Edits& edits) {
  std::vector<Parameter> parameters;
  const std::size_t close = tokens.partner(open);
  if (tokens[open + 1] == "void" && open + 2 == close) return parameters;
  for (std::size_t first = open + 1; first < close;) {
    std::size_t last = first;
    while (last < close && tokens[last] != ",") last = next_outside(tokens, last);
    const std::string spare_name = fmt::format("tilehost_parameter{}", parameters.size());
    parameters.push_back(name_parameter(tokens, first, last, spare_name, edits));
    first = last + 1;
  }
  return parameters;
}

}  // namespace tilehost::driver
