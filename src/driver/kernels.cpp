#include "tilehost/driver/kernels.hpp"

#include <fmt/format.h>

namespace tilehost::driver {
namespace {

constexpr std::string_view kDefineId =
    "constexpr ::std::uint64_t tilehost_id = ::tilehost::device::kernel_id(__PRETTY_FUNCTION__);";

// Whether the '(' belongs to a specifier, and not to a declarator.
bool is_specifier_group(const Tokens& tokens, std::size_t open) {
  return tokens[open - 1].is_any({"__attribute__", "__attribute", "alignas", "decltype", "__typeof__", "typeof"});
}

// The next token outside brackets and template arguments.
std::size_t next_outside(const Tokens& tokens, std::size_t at) {
  const std::size_t close = tokens[at] == "<" ? tokens.angle_partner(at) : Tokens::kNone;
  return close != Tokens::kNone ? close + 1 : tokens.next(at);
}

struct Parameter {
  std::string name;
  bool pack = false;
};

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

std::string stub_body(const std::vector<Parameter>& parameters, Cores cores) {
  std::vector<std::string> types;
  std::string arguments;
  for (const auto& [name, pack] : parameters) {
    types.push_back(fmt::format("decltype({}){}", name, pack ? "..." : ""));
    arguments += fmt::format(", {}{}", name, pack ? "..." : "");
  }
  return fmt::format("{{ {} ::tilehost::device::launch_kernel<{}>({{&::{}, tilehost_id, __func__, {}, {}}}{}); }}",
                     kDefineId, fmt::join(types, ", "), kImagesLabel, cores.cube, cores.vector, arguments);
}

}  // namespace

std::optional<KernelDefinition> kernel_at(const Tokens& tokens, std::size_t keyword) {
  std::size_t parameters = Tokens::kNone;
  for (std::size_t at = keyword; at < tokens.size() && !tokens.closes(at); at = next_outside(tokens, at)) {
    if (tokens[at] == ";") return std::nullopt;
    if (tokens[at] == "(" && !is_specifier_group(tokens, at) && tokens[at - 1] != "noexcept") parameters = at;
    if (tokens[at] != "{") continue;
    if (parameters == Tokens::kNone) throw source_error(tokens, keyword, "only a function can be a kernel");
    if (tokens.partner(at) != Tokens::kNone) return KernelDefinition{keyword, parameters, at};
  }
  return std::nullopt;  // Unbalanced brackets, which the compiler explains better.
}

std::string host_text(const Tokens& tokens, Edits edits, const std::vector<KernelDefinition>& kernels) {
  for (const KernelDefinition& kernel : kernels) {
    const auto parameters = name_parameters(tokens, kernel.parameters, edits);
    // Findings hide frames in such a file, and so name the line of the launch.
    edits.replace(kernel.body, tokens.partner(kernel.body),
                  line_marker({"<kernel launch>", 1}) + stub_body(parameters, kernel.cores) +
                      line_marker(tokens.place(kernel.body)));
  }
  std::string text = edits.apply();
  if (!kernels.empty()) {
    text += fmt::format("\nstatic const bool tilehost_announced = ::tilehost::device::announce_images(::{});\n",
                        kImagesLabel);
  }
  return text;
}

std::string device_text(const Tokens& tokens, Edits edits, const std::vector<KernelDefinition>& kernels) {
  const std::string mark = fmt::format(
      R"( {0} __asm__ volatile("{1} %c0 %c1" : : "i"(tilehost_id >> {2}), "i"(tilehost_id % (1U << {2})));)", kDefineId,
      kKernelMarker, kIdHalfBits);
  for (const KernelDefinition& kernel : kernels) {
    edits.insert_before(kernel.keyword, "__attribute__((used, noipa)) ");
    edits.insert_after(kernel.body, mark);
  }
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "main" || tokens[at - 1] != "int" || tokens[at + 1] != "(" || tokens.in_body(at)) continue;
    const std::size_t body = tokens.next(at + 1);
    if (tokens[body] == "{") edits.insert_after(body, " return 0;");
  }
  return edits.apply();
}

}  // namespace tilehost::driver
