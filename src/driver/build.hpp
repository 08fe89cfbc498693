// Doing what a compiler command line asks: compile each source, as a kernel file or as plain host code, then link.
#pragma once

#include <string>

#include "tilehost/driver/invocation.hpp"
#include "tilehost/driver/toolchain.hpp"

namespace tilehost::driver {

struct BuildResult {
  std::string warnings;
  Words files_read;  // Only if asked for.
};

enum class Tracking : bool { kNone, kFilesRead };

// Our headers' folders. They come before the user's, which may hold the vendor's own headers.
Words include_flags(const Installation& installation);

BuildResult build(const Toolchain& toolchain, const Invocation& invocation, const Scratch& scratch,
                  Tracking tracking = Tracking::kNone);

}  // namespace tilehost::driver
