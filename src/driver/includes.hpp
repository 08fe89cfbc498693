// Which headers a file asks for, and which files the preprocessor then read.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "tilehost/driver/process.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

// The names in `#include` and `__has_include`, whatever conditions surround them. `tokens` is raw source.
Words named_headers(const Tokens& tokens);

// Every name in a line marker.
std::set<std::string> files_read(std::string_view preprocessed);

// The files after the colon in each rule that the compiler wrote for Make.
Words prerequisites(std::string_view rules);

}  // namespace tilehost::driver
