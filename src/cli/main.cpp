// tilehost: the options of each subcommand.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "tilehost/cli/commands.hpp"
#include "tilehost/driver/error.hpp"
#include "tilehost/driver/process.hpp"

namespace {

using tilehost::cli::RunRequest;
using tilehost::driver::Error;
using tilehost::driver::kWrongUsage;

constexpr const char* kRunFooter = R"(Arguments after '--' go to the program.

Exit status: the program's own; 66 if the checker found an error; 2 for wrong usage;
1 if compilation failed.

Example: tilehost run --arch a5 -DSIZE=256 kernel.cpp main.cpp -- input.bin)";

std::string unless_positive(const std::string& text, const char* digits, const char* expected) {
  char* end = nullptr;
  const bool good =
      text.find_first_not_of(digits) == std::string::npos && std::strtod(text.c_str(), &end) > 0 && *end == 0;
  return good ? "" : "'" + text + "' is not " + expected;
}

void add_compiler_options(CLI::App& command, RunRequest& request) {
  const auto add = [&](const char* names, const std::string& flag, const char* value, const char* help) {
    const auto keep = [&request, flag](const std::string& text) { request.compiler_flags.push_back(flag + text); };
    command.add_option_function<std::string>(names, keep, help)
        ->type_name(value)
        ->trigger_on_parse()
        ->group("Compiling");
  };
  add("--arch", "--arch=", "CHIP", "a2a3 (default) or a5; for TPC-C, gaudi (default), gaudi2 or gaudi3; for XeTLA, xe");
  add("--core", "--core=", "vec|cube|mix", "The cores that run a block (default: inferred)");
  add("-I", "-I", "FOLDER", "Look for headers here");
  add("-D", "-D", "NAME[=VALUE]", "Define a macro");
  add("-L", "-L", "FOLDER", "Look for libraries here");
  add("-l", "-l", "NAME", "Link a library");
  add("-O", "-O", "LEVEL", "Optimisation level (default: 2)");
  add("--std", "-std=", "c++NN", "Language standard (default: the compiler's)");
  add("--cce-auto-sync", "--cce-auto-sync=", "on|off",
      "Ascend C: the ordering that the vendor's compiler adds (default: on)");
  const auto relocatable = [&] { request.compiler_flags.emplace_back("--rdc"); };
  command.add_flag_callback("--rdc", relocatable, "Let kernels use device code from other files")->group("Compiling");
  const auto debug = [&] { request.compiler_flags.insert(request.compiler_flags.end(), {"-O0", "-g"}); };
  command.add_flag_callback("-g", debug, "Compile for a debugger: -O0, with variables")
      ->trigger_on_parse()
      ->group("Compiling");
}

void add_run_time_options(CLI::App& command, RunRequest& request) {
  constexpr const char* kGroup = "Running (or set the variable in brackets)";
  const auto add = [&](const char* name, const std::string& variable, const char* value, const std::string& help) {
    const auto keep = [&request, variable](const std::string& text) { request.environment[variable] = text; };
    return command.add_option_function<std::string>(name, keep, help + " [" + variable + "]")
        ->type_name(value)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group(kGroup);
  };
  const auto add_switch = [&](const char* name, const std::string& variable, const char* value,
                              const std::string& help) {
    const auto keep = [&request, variable, value] { request.environment[variable] = value; };
    command.add_flag_callback(name, keep, help + " [" + variable + "=" + value + "]")->group(kGroup);
  };
  add("--threads", "TILEHOST_THREADS", "N", "Host threads (default: every CPU)")->check([](const std::string& text) {
    return unless_positive(text, "0123456789", "a whole number above 0");
  });
  add("--timeout", "TILEHOST_TIMEOUT", "SECONDS", "Stop a launch that takes longer")
      ->check([](const std::string& text) {
        return text == "0" ? "" : unless_positive(text, "0123456789.e-", "a number of seconds");
      });
  add_switch("--no-check", "TILEHOST_CHECK", "0", "Run at full speed, checking only bounds");
  add_switch("--halt-on-error", "TILEHOST_HALT_ON_ERROR", "1", "Stop at the first error");
  add("--suppressions", "TILEHOST_SUPPRESSIONS", "FILE", "Findings to ignore")->check([](const std::string& file) {
    return CLI::ExistingFile(file).empty() ? "" : "cannot read '" + file + "'";
  });
  add("--report", "TILEHOST_REPORT", "FILE.json", "Also write the findings as JSON");
  add("--trace", "TILEHOST_TRACE", "FILE.json", "Write a timeline for ui.perfetto.dev");
}

int run_command(std::vector<std::string> words) {
  RunRequest request;
  const auto separator = std::find(words.begin(), words.end(), "--");
  if (separator != words.end()) request.arguments.assign(separator + 1, words.end());
  words.erase(separator, words.end());
  for (std::string& word : words) {
    if (word.starts_with("-std=")) word.insert(0, "-");  // As compilers spell it.
  }

  CLI::App app("Runs accelerator kernels on this CPU, and names the bugs that only hardware would show.", "tilehost");
  app.set_version_flag("--version", "tilehost " TILEHOST_VERSION);
  app.require_subcommand(0, 1)->allow_extras()->footer("To build with Make or CMake, see 'tilehost-c++ --help'.");
  CLI::App* run = app.add_subcommand("run", "Compile a program, or take it from the cache, and run it");
  run->add_option("FILE", request.files, "Sources, objects and libraries")->type_name("");
  run->footer(kRunFooter);
  add_compiler_options(*run, request);
  add_run_time_options(*run, request);
  const CLI::App* info = app.add_subcommand("info", "Show the compiler, SIMD target, threads and chips")->footer("");
  CLI::App* cache = app.add_subcommand("cache", "See or clear the compiled programs")->require_subcommand(0, 1);
  cache->footer("TILEHOST_CACHE names the folder, and TILEHOST_CACHE_LIMIT its size in MiB.");
  cache->add_subcommand("list", "List them, most recently used first (the default)");
  const CLI::App* clear = cache->add_subcommand("clear", "Remove them all");
  app.get_formatter()->column_width(28);

  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw Error(kWrongUsage, error.what());
  }
  const std::string see_help = run->parsed() ? "; see 'tilehost run --help'" : "; see 'tilehost --help'";
  if (const auto extra = app.remaining(true); !extra.empty()) {
    throw Error(kWrongUsage,
                (extra[0].starts_with('-') ? "unknown option '" : "unknown command '") + extra[0] + "'" + see_help);
  }

  if (run->parsed()) {
    if (request.files.empty()) throw Error(kWrongUsage, "no file to run" + see_help);
    tilehost::cli::run(request);
  } else if (info->parsed()) {
    tilehost::cli::show_info();
  } else if (clear->parsed()) {
    tilehost::cli::clear_cache();
  } else if (cache->parsed()) {
    tilehost::cli::list_cache();
  } else {
    std::fputs(app.help().c_str(), stderr);
    return kWrongUsage;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return tilehost::driver::report_errors("tilehost", [&] { return run_command({argv + 1, argv + argc}); });
}
