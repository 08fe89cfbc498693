// Compiling a file that may hold kernels. It is compiled once for the host, without the kernels' bodies, and once for
// each kind of core, without what only the host uses. The passes run at the same time, and each device pass becomes
// a shared object that the host object embeds.
#pragma once

#include <string>

#include "tilehost/driver/dialect.hpp"
#include "tilehost/driver/toolchain.hpp"

namespace tilehost::driver {

// With these, a frame that is larger than the stack touches its guard, and does not land in another core's.
Words stack_probe_flags();

struct KernelFile {
  const Toolchain& toolchain;
  const Dialect& dialect;
  Target target;
  Path source;
  Words flags;             // Ours and the user's.
  Words dependency_flags;  // With an explicit -MF, if any.

  // The target's, or the dialect's default. Throws if it is another dialect's.
  std::string arch() const;

  // Runs the preprocessor alone, for the host pass.
  Words preprocess_command() const;

  // Each returns the compiler's warnings.
  std::string check_syntax(const Path& scratch) const;
  std::string compile(const Path& scratch, const Path& object) const;
};

}  // namespace tilehost::driver
