#include "tilehost/driver/exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tilehost/driver/parameters.hpp"

namespace tilehost::driver {
namespace {

struct Function {
  bool is_kernel = false;
  bool has_c_linkage = false;
  bool is_template = false;
  int definitions = 0;
};

// Finds the functions that are defined at namespace scope, by their qualified names.
class Survey {
 public:
  Survey(const Tokens& tokens, const std::vector<KernelDefinition>& kernels) : tokens_(tokens), kernels_(kernels) {
    visit(0, tokens.size(), "", false);
  }

  const std::map<std::string, Function>& functions() const { return functions_; }

 private:
  bool has_any(std::size_t first, std::size_t end, std::initializer_list<std::string_view> words) const {
    while (first < end && !tokens_[first].is_any(words)) first = tokens_.next(first);
    return first < end;
  }

  void visit(std::size_t first, std::size_t end, const std::string& scope, bool is_c) {
    for (std::size_t at = first; at < end; at = tokens_.next(at)) {
      if (tokens_[at] == "{" && tokens_.partner(at) != Tokens::kNone) visit_braces(first, at, scope, is_c);
      if (tokens_[at].is_any({";", "{"})) first = tokens_.next(at);
    }
  }

  // `first` starts the declaration that `brace` belongs to.
  void visit_braces(std::size_t first, std::size_t brace, std::string scope, bool is_c) {
    is_c = has_any(first, brace, {R"("C")"}) || (is_c && !has_any(first, brace, {R"("C++")"}));
    if (has_any(first, brace, {"namespace"})) {
      for (std::size_t at = first; at < brace; at = tokens_.next(at)) {
        const bool is_name = tokens_[at].kind == TokenKind::kName && !tokens_[at].is_any({"namespace", "inline"});
        if (is_name && tokens_[at + 1] != "(") (scope += tokens_[at].text) += "::";
      }
    } else if (tokens_[brace - 1].kind != TokenKind::kLiteral) {
      return add_function(first, brace, scope, is_c);
    }
    visit(brace + 1, tokens_.partner(brace), scope, is_c);
  }

  void add_function(std::size_t first, std::size_t brace, const std::string& scope, bool is_c) {
    const auto kernel = std::find_if(kernels_.begin(), kernels_.end(), [&](auto& each) { return each.body == brace; });
    std::size_t open = kernel != kernels_.end() ? kernel->parameters : first;
    while (open < brace && (tokens_[open] != "(" || is_specifier_group(tokens_, open))) open = tokens_.next(open);
    if (open >= brace || !tokens_[open - 1].is_identifier() || tokens_[open - 2] == "::") return;
    const bool is_template = has_any(first, open, {"template"});
    if (!is_template && has_any(first, open, {"="})) return;

    Function& function = functions_[scope + std::string(tokens_[open - 1].text)];
    function.is_kernel |= kernel != kernels_.end();
    function.has_c_linkage |= is_c && !has_any(first, open, {"static", "inline", "__inline", "__inline__"}) &&
                              tokens_[tokens_.partner(open) - 1] != "...";
    function.is_template |= is_template;
    ++function.definitions;
  }

  const Tokens& tokens_;
  const std::vector<KernelDefinition>& kernels_;
  std::map<std::string, Function> functions_;
};

std::string calling_of(bool is_kernel) {
  return fmt::format("::tilehost::device::Calling::{}", is_kernel ? "kOverBlocks" : "kPlain");
}

std::string row_of(std::string_view name, bool is_kernel) {
  return fmt::format(R"row(::tilehost::device::exporting::callable<&{0}>(R"name({0})name", {1}, &{0}), )row", name,
                     calling_of(is_kernel));
}

std::string table_of(std::string_view rows) {
  return line_marker({"<exports>", 1}) +
         fmt::format(R"(extern "C" [[gnu::visibility("default"), gnu::externally_visible]] )"
                     "const ::tilehost::device::ExportedFunction tilehost_exports[] = {{{}{{}}}};\n",
                     rows);
}

}  // namespace

std::string instance_of(std::string_view chosen) {
  if (chosen.empty()) return "";
  return line_marker({"<exports>", 1}) +
         fmt::format("[[maybe_unused]] static constexpr auto tilehost_instance = &{};\n", chosen);
}

std::string export_table(const Tokens& tokens, const std::vector<KernelDefinition>& kernels, std::string_view chosen) {
  const Survey survey(tokens, kernels);
  if (!chosen.empty()) {
    // A using-directive may have let it leave out namespaces.
    std::string_view name = chosen.substr(0, chosen.find_first_of("< "));
    if (name.starts_with("::")) name.remove_prefix(2);
    const auto is_its_kernel = [&](const auto& entry) {
      return entry.second.is_kernel && (entry.first == name || entry.first.ends_with("::" + std::string(name)));
    };
    return table_of(row_of(chosen, std::any_of(survey.functions().begin(), survey.functions().end(), is_its_kernel)));
  }
  std::string rows;
  for (const auto& [name, function] : survey.functions()) {
    if (!function.is_kernel && !function.has_c_linkage) continue;
    rows += function.is_template || function.definitions > 1
                ? fmt::format(R"({{"{}", {}, nullptr, 0, nullptr}}, )", name, calling_of(function.is_kernel))
                : row_of(name, function.is_kernel);
  }
  return table_of(rows);
}

void add_export_table(const Words& preprocess, std::string_view chosen, const Path& output) {
  run_tool(join({preprocess, {"-o", output}}));
  const std::string text = read_file(output);
  append_file(output, export_table(Tokens(text), {}, chosen));
}

std::string export_table_of_main(std::string_view function) {
  return table_of(fmt::format(
      R"(::tilehost::device::exporting::signature("main", ::tilehost::device::Calling::kOverIndexSpace, &{}), )",
      function));
}

}  // namespace tilehost::driver
