// A compiler command line: GCC's flags, the vendors' and ours.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilehost/driver/dialect.hpp"
#include "tilehost/driver/files.hpp"
#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

// How far to go. kInspect is any mode that makes no object: -E, -M, -MM.
enum class Stage : std::uint8_t { kLink, kObject, kAssembly, kSyntax, kInspect };

// Files and linker flags, whose order matters.
struct Input {
  enum class Kind : std::uint8_t { kSource, kLinkerFile, kLinkerFlag };
  Kind kind;
  std::string word;
  std::string language = {};  // From `-x`.
};

struct Invocation {
  Stage stage = Stage::kLink;
  Path output;  // Empty for the compiler's default.
  std::vector<Input> inputs;
  Words flags;             // GCC's, for compiling and linking alike.
  Words dependency_flags;  // -MD and its kin.
  std::vector<Path> include_folders;
  Target target;
  Path compiler;  // Empty for the default.
};

// Throws for a missing file, or a vendor's flag that is unknown or not implemented.
Invocation parse_invocation(const Words& arguments);

}  // namespace tilehost::driver
