// Kernels call `ReduceSum<float>(x, ...)` with no namespace, and the vendor's compiler finds it from the arguments.
// Before C++20, GCC does so only if some template of that name is in sight.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "tilehost/driver/dialects/ascend.hpp"

namespace tilehost::driver {
namespace {

bool opens_api(const Tokens& tokens, std::size_t at) {
  return tokens[at] == "namespace" && tokens[at + 1] == "AscendC" && tokens[at + 2] == "{" &&
         tokens.partner(at + 2) != Tokens::kNone;
}

bool is_template_call(const Tokens& tokens, std::size_t name) {
  if (tokens[name + 1] != "<") return false;
  const std::size_t close = tokens.angle_partner(name + 1);
  return close != Tokens::kNone && tokens[close + 1] == "(";
}

}  // namespace

void reveal_api_templates(const Tokens& tokens, Edits& edits) {
  std::size_t first_block = Tokens::kNone;
  std::unordered_set<std::string_view> functions;
  std::set<std::string_view> wanted;
  std::unordered_set<std::string_view> taken;  // By a type or a variable, which a function would clash with.
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (opens_api(tokens, at)) {
      first_block = std::min(first_block, at);
      const std::size_t end = tokens.partner(at + 2);
      for (at += 3; at < end; at = tokens.next(at)) {
        if (tokens[at] == "void" && tokens[at + 2] == "(") functions.insert(tokens[at + 1].text);
      }
    } else if (tokens[at].kind != TokenKind::kName || tokens[at - 1].is_any({"::", ".", "->"})) {
      continue;
    } else if (tokens[at - 1].is_any({"struct", "class", "using"})) {
      taken.insert(tokens[at].text);
    } else if (functions.contains(tokens[at].text) && tokens[at + 1] != "(") {
      if (is_template_call(tokens, at)) {
        wanted.insert(tokens[at].text);
      } else {
        taken.insert(tokens[at].text);
      }
    }
  }
  std::string declarations;
  for (const std::string_view name : wanted) {
    if (!taken.contains(name)) declarations += fmt::format("template <void***> void {}(); ", name);
  }
  if (!declarations.empty()) edits.insert_before(first_block, declarations);
}

}  // namespace tilehost::driver
