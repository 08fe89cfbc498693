// Where the host compiler, our headers and our library are.
#pragma once

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

struct Installation {
  // The tree that holds the running command, built or installed.
  static Installation of_this_program();

  Path include() const { return prefix / "include"; }
  Path lib() const { return prefix / "lib"; }
  Path library() const { return lib() / "libtilehost.so"; }
  // Changes whenever programs must be compiled again to run with the library.
  Path interface() const { return lib() / "tilehost" / "interface.map"; }
  // The stand-in for the directory that ASCEND_HOME_PATH names.
  Path ascend_home() const { return lib() / "tilehost" / "ascend"; }

  Path prefix;
};

// `chosen`, or else TILEHOST_CXX, or else g++; a bare name is looked up on the PATH. Throws if it is missing.
Path find_compiler(const Path& chosen = {});

struct Toolchain {
  // For links that are wholly ours to choose: gold, where it is installed, takes half the time of the default linker.
  Words quick_linker_flags() const;

  Installation installation = Installation::of_this_program();
  Path compiler = find_compiler();
};

}  // namespace tilehost::driver
