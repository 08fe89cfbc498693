#include "tilehost/driver/fingerprint.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tilehost/driver/includes.hpp"

namespace tilehost::driver {
namespace {

constexpr std::string_view kAbsent = "absent";
constexpr std::string_view kPresent = "present";

std::string contents_digest(const Path& file) {
  const auto bytes = try_read_file(file);
  return bytes ? digest(*bytes) : std::string(kAbsent);
}

template <typename Predicate>
bool all_records(std::string_view text, const Predicate& predicate) {
  for (std::size_t end = 0; (end = text.find('\0')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    const std::size_t space = text.find(' ');
    if (space > end || !predicate(text.substr(0, space), text.data() + space + 1)) return false;
  }
  return true;
}

// The name under which `folder` offers this file; empty if it does not.
std::string_view name_in(const Path& folder, std::string_view file) {
  if (!file.starts_with(folder.native())) return {};
  file.remove_prefix(folder.native().size());
  if (folder.native().ends_with('/')) return file;
  return file.starts_with('/') ? file.substr(1) : std::string_view();
}

}  // namespace

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string identity_of(const Path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return std::string(kAbsent);
  return fmt::format("{} {} {} {}.{}", file.string(), status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

Fingerprint Fingerprint::take(const Words& files_read, const std::vector<Path>& user_folders,
                              const std::vector<Path>& system_folders) {
  std::map<std::string, std::string> states;
  // One missing folder stands for every file under it. Most paths share their folders, so each is asked about once.
  const auto look = [&](const Path& folder, const std::string& name) {
    const std::string path = name.starts_with('/') ? name : (folder / "").native() + name;
    for (std::size_t end = path.size() - name.size(); end != std::string::npos;) {
      end = path.find('/', end + 1);
      const auto [state, added] = states.try_emplace(path.substr(0, end));
      if (added) state->second = access(state->first.c_str(), F_OK) == 0 ? kPresent : kAbsent;
      if (state->second == kAbsent) return;
    }
  };

  std::set<Path> folders(user_folders.begin(), user_folders.end());
  folders.insert(system_folders.begin(), system_folders.end());
  std::set<std::string> names;
  for (const std::string& file : std::set(files_read.begin(), files_read.end())) {
    const auto bytes = try_read_file(file);
    const std::string text = bytes.value_or("");
    states[file] = bytes ? digest(text) : std::string(kAbsent);
    for (const Path& folder : folders) names.emplace(name_in(folder, file));
    const auto offers = [&](const Path& folder) { return !name_in(folder, file).empty(); };
    const bool binary = text.find('\0') != std::string::npos;
    if (binary || std::any_of(system_folders.begin(), system_folders.end(), offers)) continue;
    for (const std::string& name : named_headers(Tokens(text, Directives::kLex))) {
      look(Path(file).parent_path(), name);
      names.insert(name);
    }
  }
  names.erase("");
  for (const Path& folder : folders) {
    for (const std::string& name : names) look(folder, name);
  }

  std::string text;
  for (const auto& [path, state] : states) (text += fmt::format("{} {}", state, path)) += '\0';
  return Fingerprint(std::move(text));
}

bool Fingerprint::holds() const {
  return all_records(text_, [](std::string_view state, const char* path) {
    if (state == kAbsent || state == kPresent) return (access(path, F_OK) == 0) == (state == kPresent);
    return contents_digest(path) == state;
  });
}

bool Fingerprint::changed_since(std::timespec moment) const {
  return !all_records(text_, [&](std::string_view state, const char* path) {
    struct stat status {};
    if (state == kAbsent || stat(path, &status) != 0) return true;
    return S_ISREG(status.st_mode)
               ? std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) < std::tie(moment.tv_sec, moment.tv_nsec)
               : S_ISDIR(status.st_mode);
  });
}

}  // namespace tilehost::driver
