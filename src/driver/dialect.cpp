#include "tilehost/driver/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "tilehost/driver/dialects/ascend.hpp"
#include "tilehost/driver/dialects/tpc.hpp"
#include "tilehost/driver/dialects/xetla.hpp"
#include "tilehost/driver/error.hpp"
#include "tilehost/driver/includes.hpp"
#include "tilehost/driver/launches.hpp"

namespace tilehost::driver {
namespace {

bool lists(const Dialect::Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

const Dialect* dialect_listing(Dialect::Names Dialect::*list, std::string_view name) {
  for (const Dialect* dialect : dialects()) {
    if (lists(dialect->*list, name)) return dialect;
  }
  return nullptr;
}

bool has_keyword(const Tokens& tokens, const Dialect& dialect) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (lists(dialect.keywords, starts_launch(tokens, at) ? "<<<" : tokens[at].text)) return true;
  }
  return false;
}

// Reading the user's own files costs far less than running the preprocessor only to learn how to run it.
bool uses_keyword(const Path& source, const Dialect& dialect, const std::vector<Path>& include_folders,
                  const std::vector<Path>& our_folders) {
  std::set<Path> seen;
  for (std::vector<Path> pending = {source}; !pending.empty();) {
    const Path file = pending.back();
    pending.pop_back();
    std::error_code missing;
    if (!seen.insert(std::filesystem::canonical(file, missing)).second || missing) continue;
    const std::string text = try_read_file(file).value_or("");
    const Tokens tokens(text, Directives::kLex);
    if (has_keyword(tokens, dialect)) return true;
    for (const std::string& name : named_headers(tokens)) {
      const auto has = [&](const Path& folder) { return std::filesystem::is_regular_file(folder / name, missing); };
      if (std::any_of(our_folders.begin(), our_folders.end(), has)) continue;
      if (has(file.parent_path())) {
        pending.push_back(file.parent_path() / name);
      } else if (auto found = std::find_if(include_folders.begin(), include_folders.end(), has);
                 found != include_folders.end()) {
        pending.push_back(*found / name);
      }
    }
  }
  return false;
}

}  // namespace

std::span<const Dialect* const> dialects() {
  static const std::array all = {&ascend_dialect(), &tpc_dialect(), &xetla_dialect()};
  return all;
}

const Dialect* dialect_of_language(std::string_view language) { return dialect_listing(&Dialect::languages, language); }

const Dialect* dialect_of_file(const Path& source, const Target& target, const std::vector<Path>& include_folders,
                               const std::vector<Path>& our_folders) {
  const std::string extension = source.extension();
  if (const Dialect* dialect = dialect_listing(&Dialect::extensions, extension)) return dialect;
  const auto used = [&](const Dialect* dialect) {
    return uses_keyword(source, *dialect, include_folders, our_folders);
  };
  for (const Dialect* dialect : dialects()) {
    if (lists(dialect->shared_extensions, extension) && (lists(dialect->arches, target.arch) || used(dialect)))
      return dialect;
  }
  for (const Dialect* dialect : dialects()) {
    if (dialect->shared_extensions.empty() && used(dialect)) return dialect;
  }
  return nullptr;
}

std::string checked_arch(std::string_view name) {
  if (dialect_listing(&Dialect::arches, name) != nullptr) return std::string(name);
  Dialect::Names known;
  for (const Dialect* dialect : dialects()) known.insert(known.end(), dialect->arches.begin(), dialect->arches.end());
  throw Error(kWrongUsage, fmt::format("unknown architecture '{}'; choose from {}", name, fmt::join(known, ", ")));
}

Cores cores_named(std::string_view name) {
  if (name == "vec") return kVectorCores;
  if (name == "cube") return kCubeCores;
  if (name == "mix") return kMixedCores;
  throw Error(kWrongUsage, fmt::format("unknown kind of core '{}'; choose from vec, cube, mix", name));
}

}  // namespace tilehost::driver
