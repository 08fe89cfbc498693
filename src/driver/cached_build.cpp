#include "tilehost/driver/cached_build.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tilehost/driver/build.hpp"
#include "tilehost/driver/error.hpp"
#include "tilehost/driver/progress.hpp"

namespace tilehost::driver {
namespace {

// Code built with -march=native must not reach another machine through a shared cache.
std::string cpu_features() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with("flags") || line.starts_with("Features")) return line;
  }
  return "";
}

// Everything but the files that the compiler reads, which are known only once it has run.
std::string key_of(const Toolchain& toolchain, const Invocation& invocation, const Words& arguments) {
  Words parts = {identity_of("/proc/self/exe"), identity_of(toolchain.compiler), toolchain.installation.prefix,
                 std::filesystem::current_path(), cpu_features()};
  for (const char* name :
       {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"}) {
    const char* value = std::getenv(name);
    parts.emplace_back(value == nullptr ? "" : value);
  }
  // With the sources in the key, undoing an edit finds the earlier program again.
  for (const Input& input : invocation.inputs) {
    if (input.kind == Input::Kind::kSource) parts.push_back(digest(read_file(input.word)));
  }
  std::string text;
  for (const std::string& part : join({parts, arguments, invocation.flags})) (text += part) += '\0';
  return digest(text);
}

// The compiler lists them, each on a line that starts with a space, among other things that it says with -v.
std::vector<Path> system_include_folders(const Toolchain& toolchain) {
  std::istringstream lines(run_tool({"env", "-u", "CPATH", "-u", "CPLUS_INCLUDE_PATH", toolchain.compiler, "-E", "-v",
                                     "-x", "c++", "/dev/null", "-o", "/dev/null"}));
  std::vector<Path> folders;
  for (std::string line; std::getline(lines, line);) {
    std::error_code too_long;
    if (!line.starts_with(" /") || !std::filesystem::is_directory(line.substr(1), too_long)) continue;
    folders.push_back(Path(line.substr(1)).lexically_normal());
  }
  return folders;
}

std::vector<Path> user_include_folders(const Invocation& invocation) {
  std::vector<Path> folders = invocation.include_folders;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(name);
    std::istringstream list(value == nullptr ? "" : value);
    for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder.empty() ? "." : folder);
  }
  return folders;
}

// So that the program finds the shared libraries that it was linked with.
Words run_path_flags(const Invocation& invocation) {
  Words flags;
  const auto add = [&](const Path& folder) {
    flags.insert(flags.end(), {"-Xlinker", "-rpath", "-Xlinker", std::filesystem::current_path() / folder});
  };
  for (const std::string& flag : invocation.flags) {
    if (flag.starts_with("-L")) add(flag.substr(2));
  }
  for (const Input& input : invocation.inputs) {
    const Path file = input.word;
    if (input.kind == Input::Kind::kLinkerFile && file.filename().native().find(".so") != std::string::npos)
      add(file.parent_path());
  }
  return flags;
}

std::string label_of(const Invocation& invocation) {
  Words files;
  for (const Input& input : invocation.inputs) {
    if (input.kind != Input::Kind::kLinkerFlag)
      files.push_back(std::filesystem::absolute(input.word).lexically_normal());
  }
  return fmt::format("{}", fmt::join(files, " "));
}

}  // namespace

Descriptor cached_build(const Toolchain& toolchain, const Cache& cache, const Words& arguments) {
  std::timespec start{};
  std::timespec_get(&start, TIME_UTC);
  Invocation invocation = parse_invocation(arguments);
  const std::string key = key_of(toolchain, invocation, arguments);
  if (Descriptor program = cache.find(key)) return program;

  std::optional<Progress> progress(std::in_place,
                                   "compiling " + Path(invocation.inputs.at(0).word).filename().string());
  const Descriptor lock = cache.lock(key);
  if (Descriptor program = cache.find(key)) return program;

  const DeferredSignals signals;
  const Scratch scratch(lock ? cache.folder() : Path());
  invocation.output = scratch / "program";
  invocation.flags = join({toolchain.quick_linker_flags(), invocation.flags, run_path_flags(invocation)});
  BuildResult result;
  std::vector<Path> system_folders;
  run_together({[&] { result = build(toolchain, invocation, scratch, Tracking::kFilesRead); },
                [&] { system_folders = system_include_folders(toolchain); }});
  progress.reset();
  std::fputs(result.warnings.c_str(), stderr);

  Descriptor program = open_for_reading(invocation.output);
  if (!lock) {
    fmt::print(stderr, "tilehost: warning: cannot write to the cache '{}', so every run compiles; set TILEHOST_CACHE\n",
               cache.folder().string());
    return program;
  }
  const Fingerprint fingerprint =
      Fingerprint::take(result.files_read, user_include_folders(invocation), system_folders);
  try {
    if (!fingerprint.changed_since(start)) cache.store(key, invocation.output, fingerprint, label_of(invocation));
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "tilehost: warning: the program is not cached: {}\n", error.what());
  }
  return program;
}

}  // namespace tilehost::driver
