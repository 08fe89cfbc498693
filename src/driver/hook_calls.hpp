// Turns the calls that -fsanitize=thread puts before each dereference into calls of our hooks.
#pragma once

#include <string>
#include <string_view>

namespace tilehost::driver {

// Assembly that must come before the first line.
std::string hook_definitions();

// Appends a line of the compiler's assembly.
void append_with_our_hooks(std::string_view line, std::string& out);

}  // namespace tilehost::driver
