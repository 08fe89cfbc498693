// Everything that the driver knows about a vendor's language. A dialect is one file in dialects/ and one row in
// dialect.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilehost/device/units.hpp"
#include "tilehost/driver/edits.hpp"
#include "tilehost/driver/files.hpp"
#include "tilehost/driver/kernels.hpp"
#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

// What the command line says about the chip.
struct Target {
  std::string arch = {};            // Empty for the dialect's default.
  std::optional<Cores> cores = {};  // Nothing to infer it from the source.
  bool relocatable = false;         // Device code may use other files', so images are made when the program is linked.
  Words macros = {};                // What a vendor's flags mean to the dialect's headers.
  // From --module: the one function to export to Python, or empty for all of them.
  std::optional<std::string> exported = {};
};

struct KernelFile;

struct Dialect {
  using Names = std::vector<std::string_view>;

  Names arches;  // The first is the default.

  // A file is in the dialect if `-x` names one of its languages; or, with no `-x`, if it has one of its extensions,
  // or if it or a header of its own has one of its keywords.
  Names languages;
  Names extensions;
  Names keywords;
  // For a dialect whose files are named as host files are. Its keywords count only in these files, where they come
  // before other dialects'; so does choosing one of its arches.
  Names shared_extensions = {};

  Names include_folders;  // Under include/. Plain host files get them too.
  Words kernel_flags;     // For every pass over a file in the dialect.

  // Only a file that has this text can differ between kinds of core.
  std::string_view kind_macro_prefix;
  Words (*macros)(std::string_view arch, device::CoreKind kind);

  // Takes a flag of the vendor's compiler from the front of `words`. Returns how many words it took: 0 if the flag
  // is not the vendor's.
  std::size_t (*take_flag)(std::span<const std::string> words, Target& target);

  // Turns the language's extensions into C++, and returns the kernels that the text defines.
  std::vector<KernelDefinition> (*rewrite)(const Tokens& tokens, Edits& edits);

  // Null for the usual host and device passes. Otherwise it compiles the file instead, and returns the warnings. An
  // empty `object` asks only for a check of the syntax.
  std::string (*build)(const KernelFile& file, const Path& scratch, const Path& object) = nullptr;
};

// One column of a table of chips.
template <typename Table, typename Name>
Dialect::Names names_in(const Table& chips, Name name) {
  Dialect::Names names;
  for (const auto& chip : chips) names.push_back(chip.*name);
  return names;
}

std::span<const Dialect* const> dialects();

// Each gives null for plain host code.
const Dialect* dialect_of_language(std::string_view language);
// Headers found in `our_folders` serve host code too, so their keywords prove nothing.
const Dialect* dialect_of_file(const Path& source, const Target& target, const std::vector<Path>& include_folders,
                               const std::vector<Path>& our_folders);

// These throw for a name that is unknown or not implemented.
std::string checked_arch(std::string_view name);
Cores cores_named(std::string_view name);

}  // namespace tilehost::driver
