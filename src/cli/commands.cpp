#include "tilehost/cli/commands.hpp"

#include <dlfcn.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "tilehost/driver/cached_build.hpp"
#include "tilehost/driver/dialect.hpp"
#include "tilehost/driver/error.hpp"

namespace tilehost::cli {
namespace {

using driver::Cache;
using driver::Error;

double mebibytes(std::uintmax_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

std::string describe(const Cache& cache) {
  const auto entries = cache.entries();
  std::uintmax_t total = 0;
  for (const auto& entry : entries) total += entry.bytes;
  return fmt::format("{} ({} program{}, {:.1f} of {:.0f} MiB)", cache.folder().string(), entries.size(),
                     entries.size() == 1 ? "" : "s", mebibytes(total), mebibytes(cache.limit()));
}

}  // namespace

void run(const RunRequest& request) {
  // The user's flags come later, and so override ours.
  const driver::Words arguments = driver::join({request.files, {"-O2", "-g1"}, request.compiler_flags});
  const driver::Descriptor program = driver::cached_build({}, Cache::from_environment(), arguments);
  for (const auto& [name, value] : request.environment) setenv(name.c_str(), value.c_str(), 1);
  const driver::Words command = driver::join({{driver::Path(request.files[0]).stem()}, request.arguments});
  fexecve(program.number(), driver::argv_of(command).data(), environ);
  throw Error(driver::kCompileFailed,
              fmt::format("cannot start the program: {}; is TILEHOST_CACHE on a file system that "
                          "allows programs to run?",
                          std::strerror(errno)));
}

void show_info() {
  const auto installation = driver::Installation::of_this_program();
  fmt::print("version:   {}\nprefix:    {}\ntoolkit:   {}\ncache:     {}\n", TILEHOST_VERSION,
             installation.prefix.string(), installation.ascend_home().string(), describe(Cache::from_environment()));
  // Only this command pays for loading the engine.
  void* library = dlopen(installation.library().c_str(), RTLD_LAZY);
  void* print_machine = library == nullptr ? nullptr : dlsym(library, "tilehost_print_machine");
  if (print_machine == nullptr) throw Error(driver::kCompileFailed, dlerror());
  driver::Words chips;
  for (const auto* dialect : driver::dialects()) {
    for (const std::string_view arch : dialect->arches) chips.emplace_back(arch);
  }
  reinterpret_cast<void (*)(const char* const*)>(print_machine)(driver::argv_of(chips).data());

  const driver::Path compiler = driver::find_compiler();
  fmt::print("compiler:  {}, version {}", compiler.string(), driver::ask_tool({compiler, "-dumpfullversion"}));
}

void list_cache() {
  const Cache cache = Cache::from_environment();
  fmt::print("{}\n", describe(cache));
  for (const auto& entry : cache.entries()) {
    const std::time_t used = std::chrono::system_clock::to_time_t(std::chrono::file_clock::to_sys(entry.last_used));
    fmt::print("{:%F %R} {:6.1f} MiB  {}\n", fmt::localtime(used), mebibytes(entry.bytes), Cache::label_of(entry));
  }
}

void clear_cache() {
  const Cache cache = Cache::from_environment();
  cache.clear();
  if (!cache.entries().empty()) throw Error(1, fmt::format("cannot remove everything from {}", describe(cache)));
  fmt::print("{}\n", describe(cache));
}

}  // namespace tilehost::cli
