#include "tilehost/driver/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tilehost/driver/assembly.hpp"
#include "tilehost/driver/exports.hpp"
#include "tilehost/driver/fingerprint.hpp"
#include "tilehost/driver/hook_calls.hpp"
#include "tilehost/driver/image_link.hpp"
#include "tilehost/driver/includes.hpp"

namespace tilehost::driver {
namespace {

using device::CoreKind;

bool has_flag_starting(const Words& flags, std::string_view prefix) {
  return std::any_of(flags.begin(), flags.end(), [&](const std::string& flag) { return flag.starts_with(prefix); });
}

// Findings need a line table, whatever the build asked for.
Words debug_flags(const Words& flags) {
  const auto level = std::find_if(flags.rbegin(), flags.rend(), [](const std::string& flag) {
    return Token{flag}.is_any({"-g", "-g0", "-g1", "-g2", "-g3"}) || flag.starts_with("-ggdb") ||
           flag.starts_with("-gdwarf");
  });
  return level == flags.rend() || *level == "-g0" ? Words{"-g1"} : Words{};
}

Words device_flags(const Words& user_flags, bool relocatable) {
  const bool chosen = has_flag_starting(user_flags, "-O") || debug_flags(user_flags).empty();
  return join({chosen ? Words{} : Words{"-O2"},
               // Scalar loads and stores call hooks in libtilehost, so one binary runs checked or not.
               {"-fno-sanitize=all", "-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0",
                "--param=tsan-distinguish-volatile=1", "-Wno-tsan"},
               {"-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset"},
               // A finding's lines come from the call stack, so every call keeps its frame and its own address.
               {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-crossjumping", "-fno-tree-tail-merge",
                "-fno-ipa-icf"},
               {"-ffp-contract=off", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks"},
               // With the hooks' tests in it, a short loop is bound by how fast the host fetches its code.
               {"-falign-loops=64"},
               stack_probe_flags(),
               // Only kernels are roots, so host code is dropped before it is optimised.
               {relocatable ? "-fno-whole-program" : "-fwhole-program", "-ffunction-sections", "-fdata-sections"},
               {"-fPIC", "-fno-plt", "-fvisibility=hidden", "-fno-gnu-unique", "-fno-threadsafe-statics",
                "-fno-profile-arcs", "-fno-test-coverage"}});
}

class Compilation {
 public:
  Compilation(const KernelFile& file, Path scratch) : file_(file), scratch_(std::move(scratch)) {}

  CoreKind first_kind() const { return file_.target.cores == kCubeCores ? CoreKind::kCube : CoreKind::kVector; }

  Words preprocess_command(CoreKind kind) const {
    return join({{file_.toolchain.compiler, "-E"},
                 file_.target.exported ? Words{"-include", kExportsHeader} : Words{},
                 file_.dialect.macros(file_.arch(), kind),
                 file_.dialect.kernel_flags,
                 file_.target.macros,
                 file_.flags,
                 {"-x", "c++", file_.source}});
  }

  std::string check_syntax() {
    prepare();
    for (Pass& pass : passes_) pass.warnings += compile(pass.name, pass.device_text, {"-fsyntax-only"});
    return warnings();
  }

  std::string build(const Path& object) {
    prepare();
    std::vector<std::function<void()>> jobs;
    // A device pass sees all of the source, so its errors come first and the host pass need not warn again.
    const bool device_code = !kernels_.empty() || file_.target.relocatable;
    if (device_code) {
      for (Pass& pass : passes_) jobs.emplace_back([&] { build_device_code(pass); });
    }
    std::string host_warnings;
    // Without -fno-ipa-sra, a clone could take the place of an instance that instantiations.hpp asks for.
    const Words host_flags = join({{"-fno-ipa-sra"}, device_code ? Words{"-w"} : Words{}});
    jobs.emplace_back([&] { host_warnings = compile("host", host_text_, host_flags); });
    run_together(jobs);
    if (device_code) append_file(path("host", ".s"), embedding());
    assemble("host", object);
    return warnings() + host_warnings;
  }

 private:
  struct Pass {
    std::string name;
    std::string preprocessed;
    std::string warnings;
    std::string device_text = {};
  };

  Path path(const std::string& name, const char* extension) const { return scratch_ / (name + extension); }

  Pass preprocess(CoreKind kind, const Words& extra_flags) const {
    const std::string name = kind == CoreKind::kCube ? "cube" : "vector";
    // With -g3 the text would list the macros, and so always differ between kinds.
    std::string warnings = run_tool(join({preprocess_command(kind), extra_flags, {"-g0", "-o", path(name, ".i")}}));
    return {name, read_file(path(name, ".i")) + instance_of(file_.target.exported.value_or("")), std::move(warnings)};
  }

  bool may_depend_on_kind(const Pass& pass) const {
    const auto mentions = [&](std::string_view text) {
      return text.find(file_.dialect.kind_macro_prefix) != text.npos;
    };
    const auto files = files_read(pass.preprocessed);
    return std::any_of(file_.flags.begin(), file_.flags.end(), mentions) ||
           std::any_of(files.begin(), files.end(), [&](const auto& file) {
             return !file.starts_with("/usr/include/") && mentions(try_read_file(file).value_or(""));
           });
  }

  // The cube pass may read headers that the first did not. Make and Ninja take a second rule as more prerequisites.
  void add_cube_pass() {
    const Words& given = file_.dependency_flags;
    const auto rule_flag = std::find(given.rbegin(), given.rend(), "-MF");
    const Path rule = path("cube", ".d");
    Pass cube = preprocess(CoreKind::kCube, rule_flag == given.rend() ? given : join({given, {"-MF", rule}}));
    if (rule_flag != given.rend() && files_read(cube.preprocessed) != files_read(passes_[0].preprocessed)) {
      append_file(*rule_flag.base(), read_file(rule));
    }
    if (cube.preprocessed != passes_[0].preprocessed) rewrite(passes_.emplace_back(std::move(cube)));
  }

  void rewrite(Pass& pass) {
    const Tokens tokens(pass.preprocessed);
    Edits edits(tokens);
    const auto kernels = file_.dialect.rewrite(tokens, edits);
    pass.device_text = device_text(tokens, edits, kernels);
    if (&pass != passes_.data()) return;
    host_text_ = host_text(tokens, edits, kernels);
    if (file_.target.exported) host_text_ += export_table(tokens, kernels, *file_.target.exported);
    kernels_ = kernels;
    table_ = std::string(kTablePrefix) + digest(host_text_);
  }

  bool may_run_on_cube() const {
    const auto is_vector = [](const KernelDefinition& kernel) { return kernel.cores == kVectorCores; };
    return file_.target.relocatable || kernels_.empty() || !std::all_of(kernels_.begin(), kernels_.end(), is_vector);
  }

  void prepare() {
    rewrite(passes_.emplace_back(preprocess(first_kind(), file_.dependency_flags)));
    if (file_.target.cores.value_or(kMixedCores) == kMixedCores && may_run_on_cube() &&
        may_depend_on_kind(passes_[0])) {
      add_cube_pass();
    }
  }

  std::string compile(const std::string& name, std::string_view text, const Words& extra_flags) const {
    write_file(path(name, ".ii"), text);
    return run_tool(join({{file_.toolchain.compiler, "-S"},
                          file_.flags,
                          debug_flags(file_.flags),
                          {"-fno-lto", "-gno-split-dwarf"},
                          extra_flags,
                          {path(name, ".ii"), "-o", path(name, ".s")}}));
  }

  void assemble(const std::string& name, const Path& object) const {
    Words flags = file_.flags;
    std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-Wa,"); });
    run_tool(join({{file_.toolchain.compiler, "-c"}, flags, {path(name, ".s"), "-o", object}}));
  }

  std::string compile_device_code(Pass& pass) const {
    const Words flags = device_flags(file_.flags, file_.target.relocatable);
    for (bool stand_ins = !file_.target.relocatable && !has_flag_starting(file_.flags, "-m");; stand_ins = false) {
      const std::string warnings = compile(pass.name, pass.device_text + (stand_ins ? hook_stand_ins() : ""), flags);
      std::string compiled = read_file(path(pass.name, ".s"));
      if (stand_ins && !has_only_sse(compiled)) continue;
      pass.warnings += warnings;
      return compiled;
    }
  }

  void build_device_code(Pass& pass) const {
    const DeviceAssembly assembly = device_assembly(compile_device_code(pass), table_);
    write_file(path(pass.name, ".s"), assembly.text);
    assemble(pass.name, path(pass.name, ".o"));
    if (file_.target.relocatable) return;
    for (const std::string& variable :
         link_image(file_.toolchain, {path(pass.name, ".o")}, path(pass.name, ".so"), assembly.constructed)) {
      pass.warnings += fmt::format(
          "{}: warning: a kernel uses '{}', whose initializer is not constant and does not run on the device\n",
          file_.source.string(), variable);
    }
  }

  std::string embedding() const {
    // A source that reads the same to both kinds of core runs on a core that has the units of both.
    const Cores cores = file_.target.cores.value_or(passes_.size() == 2 ? kMixedCores : Cores{});
    std::string text;
    const auto embed = [&](const char* kind, const Pass& pass, bool compiled_for, bool used) -> std::string {
      if (!compiled_for) return "0";
      if (file_.target.relocatable) {
        const std::string image = linked_image_label(file_.arch(), kind);
        text += deferred_object(image, path(pass.name, ".o"), used);
        return used ? image : "0";
      }
      std::string label = "tilehost_image_" + pass.name;
      if (text.find(label + ':') == std::string::npos) text += embedded_file(label, path(pass.name, ".so"));
      return label;
    };
    const auto any_kernel = [&](const auto& runs_here) {
      return std::any_of(kernels_.begin(), kernels_.end(), [&](const KernelDefinition& kernel) {
        return runs_here(kernel.cores == Cores{} ? cores : kernel.cores);
      });
    };
    const std::string cube =
        embed("cube", passes_.back(), cores != kVectorCores, any_kernel([](Cores used) { return used.cube > 0; }));
    const std::string vector = embed("vector", passes_.front(), cores != kCubeCores,
                                     any_kernel([](Cores used) { return used != kCubeCores; }));
    return text + embedded_images(file_.arch(), table_, cube, vector, cores);
  }

  std::string warnings() const {
    const bool differ = passes_.front().warnings != passes_.back().warnings;
    return passes_.front().warnings + (differ ? passes_.back().warnings : "");
  }

  const KernelFile& file_;
  Path scratch_;
  std::vector<Pass> passes_;  // The host pass shares the first one's text.
  std::string host_text_;
  std::vector<KernelDefinition> kernels_;
  std::string table_;
};

}  // namespace

Words stack_probe_flags() {
  return {"-fstack-clash-protection", "--param=stack-clash-protection-guard-size=16",
          "--param=stack-clash-protection-probe-interval=16"};
}

std::string KernelFile::arch() const {
  if (target.arch.empty()) return std::string(dialect.arches[0]);
  if (std::count(dialect.arches.begin(), dialect.arches.end(), target.arch) != 0) return target.arch;
  throw Error(kWrongUsage, fmt::format("'{}' is not written for {}; choose from {}", source.string(), target.arch,
                                       fmt::join(dialect.arches, ", ")));
}

Words KernelFile::preprocess_command() const {
  const Compilation compilation(*this, {});
  return join({compilation.preprocess_command(compilation.first_kind()), dependency_flags});
}

std::string KernelFile::check_syntax(const Path& scratch) const {
  return dialect.build != nullptr ? dialect.build(*this, scratch, {}) : Compilation(*this, scratch).check_syntax();
}

std::string KernelFile::compile(const Path& scratch, const Path& object) const {
  return dialect.build != nullptr ? dialect.build(*this, scratch, object) : Compilation(*this, scratch).build(object);
}

}  // namespace tilehost::driver
