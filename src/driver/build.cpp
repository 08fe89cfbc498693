#include "tilehost/driver/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "tilehost/driver/error.hpp"
#include "tilehost/driver/image_link.hpp"
#include "tilehost/driver/includes.hpp"
#include "tilehost/driver/kernel_file.hpp"
#include "tilehost/driver/progress.hpp"

namespace tilehost::driver {
namespace {

// A host function that ends with a copy or a launch must stay on the stack, for findings to name its line.
constexpr const char* kKeepCallers = "-fno-optimize-sibling-calls";
// Those that libtilehost was built with.
constexpr std::string_view kSanitizers = TILEHOST_SANITIZE;  // NOLINT(readability-redundant-string-init)

bool contains(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::vector<Path> dialect_include_folders(const Installation& installation) {
  std::vector<Path> folders;
  for (const Dialect* dialect : dialects()) {
    for (const std::string_view folder : dialect->include_folders) folders.push_back(installation.include() / folder);
  }
  return folders;
}

Words colour_flags() { return errors_go_to_terminal() ? Words{"-fdiagnostics-color=always"} : Words{}; }

class Build {
 public:
  Build(const Toolchain& toolchain, const Invocation& invocation, const Scratch& scratch, Tracking tracking)
      : toolchain_(toolchain),
        invocation_(invocation),
        scratch_(scratch),
        tracking_(tracking),
        flags_(join({colour_flags(), {kKeepCallers}, include_flags(toolchain.installation), invocation.flags})) {
    for (const Input& input : invocation.inputs) {
      if (input.kind == Input::Kind::kSource) units_.push_back({input, scratch / std::to_string(units_.size())});
    }
  }

  BuildResult run() {
    if (invocation_.stage != Stage::kLink && units_.size() > 1 && !invocation_.output.empty()) {
      throw Error(kWrongUsage, "-o names one file, but -c, -S and -E make one for each source");
    }
    std::vector<std::function<void()>> jobs;
    for (Unit& unit : units_) {
      jobs.emplace_back([&] { unit.warnings = compile(unit); });
      // These write to standard output.
      if (invocation_.stage == Stage::kInspect) run_together(std::exchange(jobs, {}));
    }
    run_together(jobs);

    BuildResult result;
    for (const Unit& unit : units_) result.warnings += unit.warnings;
    if (invocation_.stage == Stage::kLink || units_.empty()) result.warnings += link();
    if (tracking_ == Tracking::kFilesRead) result.files_read = tracked_files();
    return result;
  }

 private:
  struct Unit {
    Input input;
    Path folder;
    std::string warnings = {};
  };

  const Dialect* dialect_of(const Input& input) const {
    if (!input.language.empty()) return dialect_of_language(input.language);
    const std::string extension = Path(input.word).extension();
    if (Token{extension}.is_any({".s", ".S", ".i", ".ii"})) return nullptr;
    return dialect_of_file(input.word, invocation_.target, invocation_.include_folders,
                           dialect_include_folders(toolchain_.installation));
  }

  // Where the user expects the result of a stage short of linking.
  Path named_output(const Unit& unit, const char* extension) const {
    return invocation_.output.empty() ? Path(unit.input.word).filename().replace_extension(extension)
                                      : invocation_.output;
  }

  Path object_of(const Unit& unit) const {
    return invocation_.stage == Stage::kLink ? unit.folder / "unit.o" : named_output(unit, ".o");
  }

  // The compiler would name the rule and its file after our scratch files.
  Words dependency_flags(const Unit& unit) const {
    if (tracking_ == Tracking::kFilesRead) return {"-MD", "-MT", "unit", "-MF", unit.folder / "unit.d"};
    Words flags = invocation_.dependency_flags;
    if (!contains(flags, "-MD") && !contains(flags, "-MMD")) return flags;
    Path output = named_output(unit, ".o");
    if (!contains(flags, "-MT") && !contains(flags, "-MQ")) flags = join({flags, {"-MQ", output}});
    if (!contains(flags, "-MF")) flags = join({flags, {"-MF", output.replace_extension(".d")}});
    return flags;
  }

  Words output_flags() const { return invocation_.output.empty() ? Words{} : Words{"-o", invocation_.output}; }

  std::string compile(const Unit& unit) const {
    std::filesystem::create_directory(unit.folder);
    const Dialect* dialect = dialect_of(unit.input);
    Target target = invocation_.target;
    if (&unit != units_.data()) target.exported.reset();
    // The host code that launches kernels may show no sign of them, and the first dialect takes any C++.
    if (dialect == nullptr && target.exported) dialect = dialects().front();
    if (dialect == nullptr) return compile_host(unit);
    const KernelFile file{toolchain_, *dialect, target, unit.input.word, flags_, dependency_flags(unit)};
    switch (invocation_.stage) {
      case Stage::kInspect:
        return run_tool(join({file.preprocess_command(), output_flags()}));
      case Stage::kSyntax:
        return file.check_syntax(unit.folder);
      case Stage::kAssembly:
        throw Error(kWrongUsage, fmt::format("-S is not implemented for a kernel file such as '{}'", unit.input.word));
      default:
        return file.compile(unit.folder, object_of(unit));
    }
  }

  std::string compile_host(const Unit& unit) const {
    // Builds name one vendor compiler for both languages, and g++ would read C as C++.
    const std::string language =
        unit.input.language.empty() && unit.input.word.ends_with(".c") ? "c" : unit.input.language;
    const Stage stage = invocation_.stage;
    const Words mode = stage == Stage::kInspect    ? join({{"-E"}, output_flags()})
                       : stage == Stage::kSyntax   ? Words{"-fsyntax-only"}
                       : stage == Stage::kAssembly ? Words{"-S", "-o", named_output(unit, ".s")}
                                                   : Words{"-c", "-o", object_of(unit)};
    return run_tool(join({{toolchain_.compiler},
                          flags_,
                          dependency_flags(unit),
                          mode,
                          {"-x", language.empty() ? "none" : language, unit.input.word}}));
  }

  std::string link() const {
    Words command = join({{toolchain_.compiler}, invocation_.flags, output_flags()});
    auto unit = units_.begin();
    for (const Input& input : invocation_.inputs) {
      command.push_back(input.kind == Input::Kind::kSource ? object_of(*unit++).string() : input.word);
    }
    // With no file, this is a question such as -dumpversion.
    const auto is_file = [](const Input& input) { return input.kind != Input::Kind::kLinkerFlag; };
    if (std::none_of(invocation_.inputs.begin(), invocation_.inputs.end(), is_file)) return run_tool(command);
    if (invocation_.stage != Stage::kLink) throw Error(kWrongUsage, "no source file to compile");
    if (contains(invocation_.flags, "-r")) return run_tool(command);
    if (contains(invocation_.flags, "-static"))
      throw Error(kWrongUsage, "-static is not possible: kernels are loaded at run time");

    const Installation& ours = toolchain_.installation;
    if (tracking_ == Tracking::kFilesRead) {
      command = join({command, {"-Xlinker", "--dependency-file=" + (scratch_ / "link.d").string()}});
    }
    command = join(
        {command,
         {"-L" + (ours.ascend_home() / "lib64").string(), "-L" + ours.lib().string(), "-Wl,--push-state,--as-needed",
          "-ltilehost", "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", ours.lib(), "-pthread"}});
    // A sanitizer's library must be the first that a program loads.
    if (!kSanitizers.empty()) command.push_back(fmt::format("-fsanitize={}", kSanitizers));
    return link_program(toolchain_, command, invocation_.output.empty() ? "a.out" : invocation_.output, scratch_);
  }

  Words tracked_files() const {
    Words files = {toolchain_.installation.interface()};
    for (const Unit& unit : units_) {
      files.push_back(unit.input.word);
      files = join({files, prerequisites(try_read_file(unit.folder / "unit.d").value_or(""))});
    }
    for (const Input& input : invocation_.inputs) {
      if (input.kind == Input::Kind::kLinkerFile) files.push_back(input.word);
    }
    // Archives that -l found are part of the program. The toolchain's own are covered by the compiler's identity.
    // The linker escapes nothing, but gives each file an empty rule on a line of its own.
    std::istringstream rules(read_file(scratch_ / "link.d"));
    for (std::string file; std::getline(rules, file);) {
      if (!file.ends_with(':')) continue;
      file.pop_back();
      const std::string name = Path(file).filename();
      if (name.ends_with(".a") && !Token{name}.is_any({"libgcc.a", "libc_nonshared.a"})) files.push_back(file);
    }
    return files;
  }

  const Toolchain& toolchain_;
  const Invocation& invocation_;
  const Scratch& scratch_;
  Tracking tracking_;
  Words flags_;
  std::vector<Unit> units_;
};

}  // namespace

Words include_flags(const Installation& installation) {
  Words flags = {"-I" + installation.include().string()};
  for (const Path& folder : dialect_include_folders(installation)) flags.push_back("-I" + folder.string());
  return flags;
}

BuildResult build(const Toolchain& toolchain, const Invocation& invocation, const Scratch& scratch, Tracking tracking) {
  return Build(toolchain, invocation, scratch, tracking).run();
}

}  // namespace tilehost::driver
