// The CCE extensions, as calls into dialects/ascend/rewritten.hpp.
#include <fmt/core.h>

#include "tilehost/driver/dialects/ascend.hpp"
#include "tilehost/driver/instantiations.hpp"
#include "tilehost/driver/launches.hpp"

namespace tilehost::driver {
namespace {

constexpr std::size_t kNone = Tokens::kNone;

bool is_qualifier(Token token) { return token.is_any({"const", "volatile", "__restrict", "__restrict__"}); }

// The token after the pointer type that `space` qualifies, or kNone if that is not a pointer to data.
std::size_t end_of_pointer_type(const Tokens& tokens, std::size_t space) {
  std::size_t at = space;
  while (tokens[at].kind == TokenKind::kName || tokens[at] == "::") {
    if (tokens[at + 1] == "<") {
      at = tokens.angle_partner(at + 1);
    } else if (tokens[at] == "decltype") {
      at = tokens.partner(at + 1);
    }
    if (at == kNone) return kNone;
    ++at;
  }
  if (tokens[at] != "*") return kNone;
  for (++at; is_qualifier(tokens[at]);) ++at;
  return at;
}

// Tells `(T*)operand` from a parameter list and from `sizeof(T*)`.
bool is_cast(const Tokens& tokens, std::size_t open, std::size_t close) {
  if (tokens[open] != "(" || tokens.partner(open) != close || tokens[open - 1].is_identifier()) return false;
  const Token operand = tokens[close + 1];
  if (operand.kind == TokenKind::kPunctuation) return operand.is_any({"(", "&", "*", "::", "+", "-", "--", "~"});
  return !is_qualifier(operand) && !operand.is_any({"", "noexcept", "override", "final", "mutable", "__attribute__"});
}

// On the device an integer cast to such a pointer is an offset, 0 included. Outside a function there is no core
// whose buffer it could mean, so there it stays an offset.
void rewrite_unified(const Tokens& tokens, std::size_t space, Edits& edits) {
  edits.replace(space, "");
  const std::size_t after = end_of_pointer_type(tokens, space);
  if (after == kNone || !tokens.in_body(space)) return;
  std::size_t before = space - 1;
  while (tokens[before].kind == TokenKind::kName || tokens[before] == "::") --before;

  if (is_cast(tokens, before, after)) {
    edits.insert_after(after, "(::tilehost::ascend::UnifiedAddress)");
  } else if (tokens[before] == "<" && tokens[before - 1] == "reinterpret_cast" && tokens[after] == ">") {
    edits.replace(before - 1, "::tilehost::ascend::unified_cast");
  } else if (tokens[after + 1] == "=" && tokens[after + 2].kind == TokenKind::kNumber && tokens[after + 3] == ";") {
    edits.insert_before(after + 2,
                        fmt::format("(decltype({}))(::tilehost::ascend::UnifiedAddress)", tokens[after].text));
  }
}

// Device assembly is known by its `l` constraint. Statements without one, such as `nop`, suit the host as well.
void rewrite_assembly(const Tokens& tokens, std::size_t keyword, Edits& edits) {
  std::size_t open = keyword + 1;
  while (tokens[open].kind == TokenKind::kName) ++open;
  const std::size_t close = tokens.partner(open);
  if (tokens[open] != "(" || close == kNone) return;
  std::size_t constraint = open + 1;
  while (constraint < close && !tokens[constraint].is_any({"\"l\"", "\"=l\"", "\"+l\"", "\"=&l\""})) ++constraint;
  if (constraint == close) return;

  std::string instruction(tokens[open + 1].text);
  for (std::size_t at = 0; (at = instruction.find("\\n")) != std::string::npos;) instruction.erase(at, 2);
  std::erase(instruction, ' ');
  const char* value = instruction == "\"MOV%0,SYS_CNT\"" ? "::get_sys_cnt()"
                      : instruction == "\"MOV%0,PC\""    ? "::tilehost::ascend::program_counter()"
                                                         : nullptr;
  const bool one_output = constraint == open + 3 && tokens[constraint + 1] == "(";
  edits.replace(keyword, close,
                value != nullptr && one_output
                    ? fmt::format("{} = {}", tokens.spell(constraint + 1, tokens.next(constraint + 1)), value)
                    : "::tilehost::ascend::device_assembly()");
}

// `[aicore]`, `[host]` and `[host, aicore]`: the older way to say where a function runs. A name follows it, and never
// follows a subscript.
bool is_location_qualifier(const Tokens& tokens, std::size_t open) {
  if (tokens[open] != "[" || !tokens[open + 1].is_any({"aicore", "host"})) return false;
  const std::size_t close =
      tokens[open + 2] == "," && tokens[open + 3].is_any({"aicore", "host"}) ? open + 4 : open + 2;
  const Token after = tokens[close + 1];
  return tokens.partner(open) == close && after.kind == TokenKind::kName &&
         !after.is_any({"and", "or", "xor", "bitand", "bitor", "not_eq", "mutable"});
}

// Removes the attribute that starts here if it says which cores run a kernel, and returns those.
std::optional<Cores> take_core_attribute(const Tokens& tokens, std::size_t at, Edits& edits) {
  if (tokens[at].is_any({"aic", "aiv"}) && tokens[at - 3] == "__attribute__") {
    edits.replace(at, "");
    return tokens[at] == "aic" ? kCubeCores : kVectorCores;
  }
  const bool is_scoped = tokens[at] == "core_ratio" && tokens[at - 2] == "bisheng";
  if ((!is_scoped && tokens[at] != "tilehost_core_ratio") || tokens.partner(at + 1) == kNone) return std::nullopt;
  std::string ratio = tokens.spell(at + 1, tokens.next(at + 1));
  std::erase(ratio, ' ');
  if (!Token{ratio}.is_any({"(1,0)", "(0,1)", "(1,1)", "(1,2)"})) {
    throw source_error(tokens, at,
                       std::string(is_scoped ? "core_ratio" : "__mix__") + " must be (1, 0), (0, 1), (1, 1) or (1, 2)");
  }
  edits.replace(is_scoped ? at - 2 : at, tokens.partner(at + 1), "");
  return Cores{ratio[1] - '0', ratio[3] - '0'};
}

}  // namespace

std::vector<KernelDefinition> rewrite_ascend(const Tokens& tokens, Edits& edits) {
  rewrite_launches(tokens, "::tilehost::ascend::pending_launch", edits);
  rewrite_ambiguous_instantiations(tokens, edits);
  reveal_api_templates(tokens, edits);
  std::vector<KernelDefinition> kernels;
  Cores cores;  // From the attributes of the declaration being read.
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token token = tokens[at];
    if (token.kind == TokenKind::kPunctuation) {
      if (!kernels.empty() && kernels.back().body == at) kernels.back().cores = cores;
      if (token == ";" || token == "{") cores = {};
      if (is_location_qualifier(tokens, at)) edits.replace(at, tokens.partner(at), "");
    } else if (token == "__global__") {
      edits.replace(at, "");
      if (const auto kernel = kernel_at(tokens, at)) kernels.push_back(*kernel);
    } else if (token == "__ubuf__") {
      rewrite_unified(tokens, at, edits);
    } else if (token.is_any({"asm", "__asm", "__asm__"})) {
      rewrite_assembly(tokens, at, edits);
    } else if (const auto declared = take_core_attribute(tokens, at, edits)) {
      cores = *declared;
    }
  }
  apply_task_types(tokens, kernels);
  return kernels;
}

}  // namespace tilehost::driver
