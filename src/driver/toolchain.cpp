#include "tilehost/driver/toolchain.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

constexpr const char* kThisProgram = "/proc/self/exe";

bool is_this_program(const Path& path) {
  std::error_code ignored;
  return std::filesystem::equivalent(path, kThisProgram, ignored);
}

// A build may put tilehost-c++ on the PATH under the compiler's name; that is not the one to run.
bool is_tool(const Path& path) {
  std::error_code ignored;
  return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, ignored) && !is_this_program(path);
}

}  // namespace

Installation Installation::of_this_program() {
  return {std::filesystem::read_symlink(kThisProgram).parent_path().parent_path()};
}

Words Toolchain::quick_linker_flags() const {
  return is_tool(compiler.parent_path() / "ld.gold") ? Words{"-fuse-ld=gold"} : Words{};
}

Path find_compiler(const Path& chosen) {
  const char* variable = std::getenv("TILEHOST_CXX");
  Path name = !chosen.empty() && !is_this_program(chosen) ? chosen
              : variable != nullptr && *variable != 0     ? variable
                                                          : "g++";
  if (name.has_parent_path()) {
    if (is_tool(name)) return name;
  } else {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (is_tool(folder / name)) return folder / name;
    }
  }
  throw Error(kCompileFailed, fmt::format("cannot find the compiler '{}': install g++ 12 or later, or set TILEHOST_CXX",
                                          name.string()));
}

}  // namespace tilehost::driver
