#include "tilehost/driver/launches.hpp"

#include <fmt/core.h>

namespace tilehost::driver {
namespace {

constexpr std::size_t kNone = Tokens::kNone;

// The first token of the postfix expression that ends at `last`: `ns::kernel<T>`, `table[i]`, `(*pointer)`.
std::size_t start_of_callee(const Tokens& tokens, std::size_t last) {
  for (std::size_t at = last; at < tokens.size();) {
    if (tokens[at].is_any({")", "]"})) {
      const std::size_t open = tokens.partner(at);
      if (open == kNone) return kNone;
      const bool postfix = tokens[at] == "]" || tokens[open - 1].is_identifier() || tokens[open - 1].is_any({"]", ">"});
      if (!postfix) return open;
      at = open - 1;
      continue;
    }
    if (tokens[at] == ">") at = tokens.angle_partner(at) - 1;
    if (!tokens[at].is_identifier()) return kNone;
    if (tokens[at - 1] == "template") --at;
    if (!tokens[at - 1].is_any({"::", ".", "->"})) return at;
    const bool scoped = tokens[at - 2].is_identifier() || tokens[at - 2] == ">" ||
                        (tokens[at - 2] == ")" && tokens[tokens.partner(at - 2) - 1] == "decltype");
    if (tokens[at - 1] == "::" && !scoped) return at - 1;
    at -= 2;
  }
  return kNone;
}

// The first '>' of the ">>>(" that ends the grid.
std::size_t end_of_grid(const Tokens& tokens, std::size_t first) {
  for (std::size_t at = first; at < tokens.size() && tokens[at] != ";" && !tokens.closes(at); at = tokens.next(at)) {
    if (tokens[at] == ">" && tokens[at + 1] == ">" && tokens[at + 2] == ">" && tokens[at + 3] == "(") return at;
  }
  return kNone;
}

}  // namespace

bool starts_launch(const Tokens& tokens, std::size_t index) {
  return tokens[index] == "<<" && tokens[index + 1] == "<" && tokens[index - 1] != "operator";
}

void rewrite_launches(const Tokens& tokens, std::string_view make_pending, Edits& edits) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!starts_launch(tokens, at)) continue;
    const std::size_t callee = start_of_callee(tokens, at - 1);
    const std::size_t grid_end = end_of_grid(tokens, at + 2);
    if (callee == kNone || grid_end == kNone || grid_end == at + 2 || tokens.partner(grid_end + 3) == kNone) {
      throw source_error(tokens, at, "a launch has the form kernel<<<blocks, ...>>>(arguments)");
    }
    edits.insert_before(callee, fmt::format("({}({}), ", make_pending, tokens.spell(at + 2, grid_end)));
    edits.replace(at, grid_end + 2, "");
    edits.insert_after(tokens.partner(grid_end + 3), ")");
  }
}

}  // namespace tilehost::driver
