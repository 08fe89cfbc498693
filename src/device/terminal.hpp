// What a progress line needs to know of standard error.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace tilehost::device {

inline constexpr const char* kEraseLine = "\r\033[K";

inline bool errors_go_to_terminal() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb";
}

}  // namespace tilehost::device
