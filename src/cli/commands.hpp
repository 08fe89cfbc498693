// The subcommands of `tilehost`, once their options are parsed.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace tilehost::cli {

struct RunRequest {
  std::vector<std::string> files;
  std::vector<std::string> compiler_flags;
  std::map<std::string, std::string> environment;  // Run-time options.
  std::vector<std::string> arguments;
};

// Becomes the program, so its exit status and signals are the command's own.
[[noreturn]] void run(const RunRequest& request);

void show_info();
void list_cache();
void clear_cache();

}  // namespace tilehost::cli
