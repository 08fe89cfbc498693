#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tilehost/driver/dialects/tpc.hpp"

namespace tilehost::driver {
namespace {

bool is_double_literal(std::string_view number) {
  const bool hexadecimal = number.starts_with("0x") || number.starts_with("0X");
  const bool floating = number.find_first_of(hexadecimal ? "pP" : ".eE") != number.npos;
  return floating && (number.back() == '.' || std::isdigit(static_cast<unsigned char>(number.back())) != 0);
}

// The coordinates that a name such as "zx" or "s20" picks, if it picks more than one.
std::vector<std::size_t> swizzle_of(std::string_view name) {
  const std::string_view letters = name.starts_with('s') ? "01234" : "xyzwq";
  std::vector<std::size_t> dims;
  for (const char letter : name.substr(name.starts_with('s') ? 1 : 0)) dims.push_back(letters.find(letter));
  if (dims.size() < 2 || dims.size() > 5 || std::count(dims.begin(), dims.end(), letters.npos) != 0) dims.clear();
  return dims;
}

// An array in local memory is counted against it, which takes a symbol. TPC-C has no recursion to notice the change.
bool declares_local_array(const Tokens& tokens, std::size_t keyword) {
  if (!tokens.in_body(keyword) || !tokens[keyword - 1].is_any({";", "{", "}"})) return false;
  bool array = false;
  for (std::size_t at = keyword; at < tokens.size() && tokens[at] != ";"; at = tokens.next(at)) {
    if (tokens[at].is_any({"=", "*", "static"})) return false;
    array |= tokens[at] == "[";
  }
  return array;
}

void rewrite_name(const Tokens& tokens, std::size_t at, Edits& edits) {
  const Token token = tokens[at];
  if (token == "double" || (token == "long" && tokens[at + 1] == "long")) {
    throw source_error(tokens, at, "TPC-C has no 64-bit scalars");
  }
  if (token == "long") {
    const bool says_int = tokens[at - 1] == "int" || tokens[at + 1] == "int" ||
                          (tokens[at + 1].is_any({"signed", "unsigned"}) && tokens[at + 2] == "int");
    edits.replace(at, says_int ? "" : "int");
  } else if (token.is_any({"__local__", "__local"})) {
    edits.replace(at, declares_local_array(tokens, at) ? "static" : "");
  } else if (token.is_any({"__global__", "__global", "register", "restrict"})) {
    edits.replace(at, "");
  } else if (token.is_any({"_Bool", "_BFloat16", "_Static_assert"})) {
    edits.replace(at, token == "_Bool" ? "bool" : token == "_BFloat16" ? "bf16" : "static_assert");
  } else if (token.is_any({"new",       "delete", "class",    "this",      "template", "private", "public",
                           "protected", "friend", "operator", "namespace", "using",    "virtual", "export",
                           "try",       "catch",  "throw",    "mutable",   "explicit", "concept", "requires",
                           "and",       "or",     "xor",      "not",       "compl",    "bitand",  "bitor"})) {
    edits.insert_after(at, "_");
  }
}

}  // namespace

std::vector<KernelDefinition> rewrite_tpc(const Tokens& tokens, Edits& edits) {
  std::size_t first = 0;
  while (first < tokens.size() && tokens[first] != "tilehost_tpc_prelude_end") ++first;
  while (first < tokens.size() && tokens[first++] != ";") {
  }
  edits.insert_after(first - 1, " namespace kernel {");

  // A name that the file uses on its own may be a member of one of its structs.
  std::set<std::string_view> declared;
  for (std::size_t at = first; at < tokens.size(); ++at) {
    if (tokens[at - 1] != ".") declared.insert(tokens[at].text);
  }
  for (std::size_t at = first; at < tokens.size(); ++at) {
    const Token token = tokens[at];
    if (token.kind == TokenKind::kNumber && is_double_literal(token.text)) edits.insert_after(at, "f");
    if (token.kind != TokenKind::kName) continue;
    if (const auto dims = swizzle_of(token.text); !dims.empty() && !declared.contains(token.text)) {
      edits.replace(at, fmt::format("swizzle<{}>()", fmt::join(dims, ", ")));
    } else {
      rewrite_name(tokens, at, edits);
    }
  }
  if (!declared.contains("main"))
    throw source_error(tokens, tokens.size() - 1, "a TPC-C kernel needs a function `void main(...)`");
  return {};
}

}  // namespace tilehost::driver
