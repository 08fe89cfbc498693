// Turns the calls that -fsanitize=thread puts before each dereference into tests of a pass, or calls of our hooks.
#pragma once

#include <string>
#include <string_view>

namespace tilehost::driver {

// C++ that tells GCC how few registers those tests change, so that a loop keeps its values in the others. It holds only
// for a whole program whose assembly then has_only_sse().
std::string hook_stand_ins();
bool has_only_sse(std::string_view assembly);

class HookCalls {
 public:
  // Assembly that must come before the first line.
  static std::string definitions();

  // Appends the next line of the compiler's assembly.
  void append(std::string_view line, std::string& out);

 private:
  bool has_counted_ = false;  // To notice a loop that polls, one read in each straight stretch of code is enough.
};

}  // namespace tilehost::driver
