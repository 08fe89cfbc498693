#include "tilehost/driver/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMebibyte = 1 << 20;
constexpr std::uintmax_t kDefaultLimit = 1024 * kMebibyte;
constexpr std::size_t kDigestSize = 32;
constexpr std::string_view kProgramSuffix = ".program";
constexpr std::string_view kLockSuffix = ".lock";

// After the executable: the fingerprint, the label, this, and the digest.
struct Sizes {
  std::uint32_t fingerprint;
  std::uint32_t label;
};

struct Trailer {
  std::string_view fingerprint;
  std::string_view label;
};

std::optional<Trailer> read_trailer(std::string_view file) {
  if (file.size() < sizeof(Sizes) + kDigestSize) return std::nullopt;
  const std::string_view body = file.substr(0, file.size() - kDigestSize);
  if (!file.ends_with(digest(body))) return std::nullopt;
  Sizes sizes{};
  std::memcpy(&sizes, body.data() + body.size() - sizeof sizes, sizeof sizes);
  const std::size_t label = body.size() - sizeof sizes - sizes.label;
  return Trailer{body.substr(label - sizes.fingerprint, sizes.fingerprint), body.substr(label, sizes.label)};
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Path default_folder() {
  if (const Path base = variable("XDG_CACHE_HOME"); base.is_absolute()) return base / "tilehost";
  const Path home = variable("HOME");
  return home.empty() ? Path() : home / ".cache" / "tilehost";
}

bool is_named(const Path& file, std::string_view suffix) {
  return file.extension() == suffix && file.stem().native().size() == kDigestSize;
}

std::vector<Path> list(const Path& folder) {
  std::error_code none;
  return {fs::directory_iterator(folder, none), fs::directory_iterator()};
}

// Scratch folders and lock files that no process holds.
void remove_if_abandoned(const Path& path) {
  std::error_code ignored;
  const bool scratch = path.filename().native().starts_with(Scratch::kPrefix);
  if (!scratch && !is_named(path, kLockSuffix)) return;
  // An empty new folder may be one that its maker is about to lock.
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(path, ignored);
  if (scratch && fs::is_empty(path, ignored) && age < std::chrono::minutes(1)) return;
  const Descriptor lock = open_for_reading(path);
  if (lock && flock(lock.number(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(path, ignored);
}

}  // namespace

Cache Cache::from_environment() {
  const Path chosen = variable("TILEHOST_CACHE");
  std::uintmax_t limit = kDefaultLimit;
  if (const std::string_view text = variable("TILEHOST_CACHE_LIMIT"); !text.empty()) {
    std::uint32_t mebibytes = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), mebibytes);
    if (error != std::errc() || end != text.end()) {
      throw Error(kWrongUsage, fmt::format("TILEHOST_CACHE_LIMIT is '{}', but must be a whole number of MiB", text));
    }
    limit = mebibytes * kMebibyte;
  }
  return {chosen.empty() ? default_folder() : chosen, limit};
}

Descriptor Cache::find(const std::string& key) const {
  if (folder_.empty()) return Descriptor();
  const Path path = (folder_ / key) += kProgramSuffix;
  Descriptor program = open_for_reading(path);
  const std::string bytes = read_to_end(program).value_or("");
  const auto trailer = read_trailer(bytes);
  if (!trailer || access(path.c_str(), X_OK) != 0 ||
      !Fingerprint::from_text(std::string(trailer->fingerprint)).holds()) {
    return Descriptor();
  }
  futimens(program.number(), nullptr);
  return program;
}

Descriptor Cache::lock(const std::string& key) const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  if (access(folder_.c_str(), W_OK | X_OK) != 0) return Descriptor();
  const Path path = (folder_ / key) += kLockSuffix;
  for (;;) {
    Descriptor file(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
    // The lock only saves work, so a file system without locks does no harm. One that was swept is taken again.
    struct stat status {};
    if (!file || flock(file.number(), LOCK_EX) != 0 || fstat(file.number(), &status) != 0 || status.st_nlink > 0)
      return file;
  }
}

void Cache::store(const std::string& key, const Path& program, const Fingerprint& fingerprint,
                  const std::string& label) const {
  const Sizes sizes = {static_cast<std::uint32_t>(fingerprint.text().size()), static_cast<std::uint32_t>(label.size())};
  std::string trailer = fingerprint.text() + label;
  trailer.append(reinterpret_cast<const char*>(&sizes), sizeof sizes);
  append_file(program, trailer + digest(read_file(program) + trailer));
  const Path entry = (folder_ / key) += kProgramSuffix;
  fs::rename(program, entry);
  trim(limit_, entry);
}

std::vector<Cache::Entry> Cache::entries() const {
  std::vector<Entry> all;
  for (const Path& file : list(folder_)) {
    if (!is_named(file, kProgramSuffix)) continue;
    std::error_code gone;
    const Entry entry = {file, fs::file_size(file, gone), fs::last_write_time(file, gone)};
    if (!gone) all.push_back(entry);
  }
  std::sort(all.begin(), all.end(), [](const Entry& a, const Entry& b) { return a.last_used > b.last_used; });
  return all;
}

std::string Cache::label_of(const Entry& entry) {
  const std::string bytes = try_read_file(entry.file).value_or("");
  const auto trailer = read_trailer(bytes);
  return std::string(trailer ? trailer->label : "(damaged)");
}

void Cache::trim(std::uintmax_t limit, const Path& keep) const {
  for (const Path& path : list(folder_)) remove_if_abandoned(path);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries()) {
    std::error_code ignored;
    total += entry.bytes;
    if ((total > limit || limit == 0) && entry.file != keep) fs::remove(entry.file, ignored);
  }
}

}  // namespace tilehost::driver
