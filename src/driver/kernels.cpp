#include "tilehost/driver/kernels.hpp"

#include <fmt/format.h>

#include "tilehost/driver/parameters.hpp"

namespace tilehost::driver {
namespace {

constexpr std::string_view kDefineId =
    "constexpr ::std::uint64_t tilehost_id = ::tilehost::device::kernel_id(__PRETTY_FUNCTION__);";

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
